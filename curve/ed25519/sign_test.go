package ed25519

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// The two hashes reach the edge of their padding at 79 and at 47 bytes, modulo 128.
func TestEveryMessageLength(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r, out := NewRandom(t), Batch()
		private := randomKey(r)
		var s signed
		for length := range longestOnDevice + 3 {
			s.addGos(t, private, r.Bytes(length), &ed25519.Options{})
		}
		s.addGos(t, private, r.Bytes(2<<20+1), &ed25519.Options{})
		require.NoError(t, mustKey(t, dev, private).SignBatch(t.Context(), out, &s.messages, nil))
		requireSame(t, &s.sigs, out)
		require.NoError(t, mustKey(t, dev, private).SignBatch(t.Context(), out, Batch(nil, nil), crypto.Hash(0)))
		assert.Equal(t, s.sigs.At(0), out.At(1))
	})
}

func TestEveryDomainAgreesWithGo(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r, longest := NewRandom(t), strings.Repeat("c", 255)
		for _, opts := range []*ed25519.Options{{}, {Context: "c"}, {Context: longest}, {Hash: crypto.SHA512}, {Hash: crypto.SHA512, Context: longest}} {
			var s signed
			for _, length := range []int{0, 64, 1000} {
				s.addGos(t, randomKey(r), r.Bytes(length), opts)
			}
			s.reproduce(t, dev, opts)
			err := VerifyEach(t.Context(), dev, &s.public, &s.messages, &s.sigs, &ed25519.Options{Hash: opts.Hash, Context: "other"})
			assert.Len(t, err.(*device.BatchError).Items, 3) //nolint:errorlint // a call returns it unwrapped
		}
	})
}

// Pools, and so the sums that confirm them, change with the size of the batch.
func TestEveryBatchSizeGivesTheSameBytes(t *testing.T) {
	r := NewRandom(t)
	private := randomKey(r)
	messages := r.Bytes(65 * size)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		out := Batch()
		for _, n := range []int{0, 1, 9, 63, 64, 65} {
			require.NoError(t, SignEach(t.Context(), dev, out, device.Repeat(private, n), device.Wrap(messages[:n*size], size), nil))
			require.Equal(t, n, out.Len())
			for i := range n {
				require.Equal(t, ed25519.Sign(private, messages[i*size:][:size]), out.At(i))
			}
		}
	})
}

func TestAKeyWithAWrongPublicHalfIsRefused(t *testing.T) {
	r := NewRandom(t)
	good, other := randomKey(r), randomKey(r)
	bad := [][]byte{append(good.Seed(), other[size:]...), flipped(good, 8*size), flipped(good, 16*size-1), flipped(good, 0),
		append(good.Seed(), make([]byte, size)...), good[:63], append(bytes.Clone(good), 0), nil}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		keys, out := Batch(append(bad, good)...), Batch()
		requireOnlyTheLast := func(err error, want []byte) {
			for i := range bad {
				require.Equal(t, ErrPrivateKey, device.ItemErr(err, i), i)
				require.Empty(t, out.At(i))
			}
			require.Equal(t, want, out.At(len(bad)))
		}
		requireOnlyTheLast(PublicKeys(t.Context(), dev, out, keys), good[size:])
		for _, message := range [][]byte{r.Bytes(1), r.Bytes(longestOnDevice + 1)} {
			requireOnlyTheLast(SignEach(t.Context(), dev, out, keys, device.Repeat(message, keys.Len()), nil), ed25519.Sign(good, message))
		}
		for _, key := range append(bad, good.Seed()) {
			_, err := NewKey(dev, key)
			assert.Equal(t, ErrPrivateKey, err)
			err = SignEach(t.Context(), dev, out, device.Repeat(key, 2), Batch(nil, []byte{1}), nil)
			assert.Equal(t, ErrPrivateKey, device.ItemErr(err, 1))
		}
	})
}

func TestGenerateKeys(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		const n = 20
		private, public, seen := Batch(), Batch(), map[string]bool{}
		require.NoError(t, GenerateKeys(t.Context(), dev, private, public, n))
		for i := range n {
			require.EqualValues(t, ed25519.NewKeyFromSeed(private.At(i)[:size]), private.At(i))
			require.Equal(t, private.At(i)[size:], public.At(i))
			seen[string(public.At(i))] = true
		}
		assert.Len(t, seen, n)
		require.NoError(t, PublicKeys(t.Context(), dev, public, Batch(private.At(3)[:size], private.At(4))))
		requireSame(t, Batch(private.At(3)[size:], private.At(4)[size:]), public)

		assert.ErrorContains(t, GenerateKeys(t.Context(), dev, private, public, -1), "out of range")
		assert.Zero(t, private.Len()+public.Len())
	})
}

func TestKeyIsASignerForManyGoroutines(t *testing.T) {
	private := randomKey(NewRandom(t))
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		var signer crypto.Signer = mustKey(t, dev, private)
		assert.Equal(t, private.Public(), signer.Public())
		var group sync.WaitGroup
		for i := range 24 {
			group.Go(func() {
				message := bytes.Repeat([]byte{byte(i)}, 64)
				opts := []crypto.SignerOpts{crypto.Hash(0), crypto.SHA512, &ed25519.Options{Context: fmt.Sprint(i % 2)}}[i%3]
				want, _ := private.Sign(nil, message, opts)
				got, err := signer.Sign(nil, message, opts)
				assert.NoError(t, err)
				assert.Equal(t, want, got)
			})
		}
		group.Wait()
	})
}

func TestBadOptionsAndKeysAreRefused(t *testing.T) {
	dev, private := CPU(t), randomKey(NewRandom(t))
	key, one := mustKey(t, dev, private), Batch(make([]byte, size))
	for why, opts := range map[string]crypto.SignerOpts{
		"SHA-256":     crypto.SHA256,
		"unknown":     &ed25519.Options{Hash: 999},
		"at most 255": &ed25519.Options{Context: strings.Repeat("c", 256)},
		"PSS":         &rsa.PSSOptions{},
		"LowS":        &curve.Options{LowS: true},
		"gives 64":    crypto.SHA512,
	} {
		_, err := key.Sign(nil, one.At(0), opts)
		assert.ErrorContains(t, err, why)
		assert.ErrorContains(t, SignEach(t.Context(), dev, Batch(), Batch(private), one, opts), why)
		assert.ErrorContains(t, VerifyEach(t.Context(), dev, one, one, Batch(private), opts), why)
	}
	assert.NoError(t, key.SignBatch(t.Context(), Batch(), one, (*ed25519.Options)(nil)))
	assert.ErrorContains(t, key.SignBatch(t.Context(), Batch(), nil, nil), "messages is nil")
	assert.ErrorContains(t, SignEach(t.Context(), dev, Batch(), nil, one, nil), "private keys is nil")
	for _, key := range []*Key{nil, {}} {
		_, err := key.Sign(nil, nil, nil)
		assert.Equal(t, errNilKey, err)
		assert.Equal(t, errNilKey, key.SignBatch(t.Context(), Batch(), one, nil))
		assert.Nil(t, key.Public())
	}
	_, err := NewKey(nil, private)
	assert.Error(t, err)
}

func TestHashingALongMessageEndsWithItsCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	h := domain{}.hasher(ctx)
	assert.ErrorIs(t, h.hash(new(digest), nil, nil, make([]byte, 2<<20)), context.Canceled)
}

func TestNoVerbPrintsAKey(t *testing.T) {
	key := mustKey(t, CPU(t), randomKey(NewRandom(t)))
	private := key.private.Reveal()[0]
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x"} {
		printed := fmt.Sprintf(verb, []any{key, reflect.ValueOf(key).Elem().Interface(), struct{ key *Key }{key}})
		for _, part := range [][size]byte{private.scalar, private.prefix} {
			for _, form := range []string{"%v", "%x", "%s", "%#v"} {
				assert.NotContains(t, printed, fmt.Sprintf(form, part), verb)
			}
		}
	}
}
