package x25519_test

import (
	"bytes"
	"context"
	"crypto/ecdh"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func unhex(t *testing.T, s string) []byte {
	data, err := hex.DecodeString(s)
	require.NoError(t, err)
	return data
}

func littleEndian(x *big.Int) []byte {
	data := x.FillBytes(make([]byte, 32))
	slices.Reverse(data)
	return data
}

func goKey(t *testing.T, private []byte) *ecdh.PrivateKey {
	key, err := ecdh.X25519().NewPrivateKey(private)
	require.NoError(t, err)
	return key
}

// requireGosSecrets compares each item's outcome with that of crypto/ecdh, and returns how many failed.
func requireGosSecrets(t *testing.T, err error, out, keys, peers *device.Batch) (failed int) {
	require.NoError(t, call.Fatal(err))
	for i := range peers.Len() {
		peer, bad := ecdh.X25519().NewPublicKey(peers.At(i))
		require.NoError(t, bad)
		want, refusal := goKey(t, keys.At(i)).ECDH(peer)
		if refusal != nil {
			require.Equal(t, x25519.ErrLowOrder, device.ItemErr(err, i), "%x", peers.At(i))
			require.Empty(t, out.At(i))
			failed++
		} else {
			require.NoError(t, device.ItemErr(err, i), "%x", peers.At(i))
			require.Equal(t, want, out.At(i), "%x %x", keys.At(i), peers.At(i))
		}
	}
	return failed
}

func TestRFC7748(t *testing.T) {
	var cases []struct{ Input, Output, Scalar string }
	require.NoError(t, json.Unmarshal([]byte(Vectors(t, "x25519/rfc7748_kat_test.json")), &cases))
	require.Len(t, cases, 6)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		keys, peers, out := Batch(), Batch(), Batch()
		for _, c := range cases {
			keys.Append(unhex(t, c.Scalar))
			peers.Append(unhex(t, c.Input))
		}
		require.NoError(t, x25519.ECDH(t.Context(), dev, out, keys, peers))
		for i, c := range cases {
			assert.Equal(t, c.Output, hex.EncodeToString(out.At(i)))
		}
	})
}

// Each round waits for the last, so the million are run only on request, and only on the CPU.
func TestRFC7748Iterated(t *testing.T) {
	var cases []struct {
		Times int
		Key   string
	}
	require.NoError(t, json.Unmarshal([]byte(Vectors(t, "x25519/rfc7748_times_test.json")), &cases))
	require.Len(t, cases, 3)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		most := 1
		if Full(dev) {
			most = 1000
		}
		if *million && dev.Info().Kind == device.CPU {
			most = 1_000_000
		}
		k, u, done := Batch(littleEndian(big.NewInt(9))), Batch(littleEndian(big.NewInt(9))), 0
		for _, c := range cases {
			if c.Times > most {
				break
			}
			for ; done < c.Times; done++ {
				require.NoError(t, x25519.ECDH(t.Context(), dev, u, k, u))
				k, u = u, k
			}
			assert.Equal(t, c.Key, hex.EncodeToString(k.At(0)), c.Times)
		}
	})
}

var million = flag.Bool("million", false, "run RFC 7748's million rounds on the CPU")

// awkwardPeers returns every u of low order, all that are not reduced, and some with long runs of
// bits; each also with bit 255 set.
func awkwardPeers(t *testing.T) (peers [][]byte) {
	peers = append(peers, unhex(t, "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
		unhex(t, "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157"))
	for offset := range int64(21) {
		peers = append(peers, littleEndian(Power(255, -1-offset)))
	}
	r := NewRandom(t)
	for small := range int64(4) {
		peers = append(peers, littleEndian(big.NewInt(small)), littleEndian(r.Runs(255)))
	}
	for _, u := range peers {
		peers = append(peers, append(bytes.Clone(u[:31]), u[31]|0x80))
	}
	return peers
}

func TestAwkwardPeersHaveGosOutcome(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r, keys, peers, out := NewRandom(t), Batch(), Batch(awkwardPeers(t)...), Batch()
		for range peers.Len() {
			keys.Append(r.Bytes(32))
		}
		err := x25519.ECDH(t.Context(), dev, out, keys, peers)
		assert.Equal(t, 2*7, requireGosSecrets(t, err, out, keys, peers), "0, 1, p - 1, p, p + 1 and two of order 8")

		key, err := x25519.NewKey(dev, goKey(t, keys.At(0)))
		require.NoError(t, err)
		requireGosSecrets(t, key.ECDH(t.Context(), out, peers), out, device.Repeat(keys.At(0), peers.Len()), peers)
	})
}

func awkwardKeys(t *testing.T, dev *device.Device) *device.Batch {
	var powers [][]byte
	for bit := range 256 {
		powers = append(powers, littleEndian(Power(bit, 0)), littleEndian(Power(bit+1, -1)))
	}
	keys, r := Batch(Sample(dev, 40, powers)...), NewRandom(t)
	for range 12 {
		keys.Append(r.Bytes(32))
		keys.Append(littleEndian(r.Runs(256)))
	}
	keys.Append(make([]byte, 32))
	return keys
}

func TestAwkwardKeysHaveGosOutcome(t *testing.T) {
	Each(t, []string{"auto", "ladder"}, func(t *testing.T, dev *device.Device) {
		keys, public, out := awkwardKeys(t, dev), Batch(), Batch()
		require.NoError(t, x25519.PublicKeys(t.Context(), dev, public, keys))
		for i := range keys.Len() {
			require.Equal(t, goKey(t, keys.At(i)).PublicKey().Bytes(), public.At(i), "%x", keys.At(i))
		}
		peers := device.Repeat(public.At(1), keys.Len())
		assert.Zero(t, requireGosSecrets(t, x25519.ECDH(t.Context(), dev, out, keys, peers), out, keys, peers))
	})
}

func TestGenerateKeys(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		const n = 65
		private, public, seen := Batch(), Batch(), map[string]bool{}
		require.NoError(t, x25519.GenerateKeys(t.Context(), dev, private, public, n))
		for i := range n {
			require.Equal(t, goKey(t, private.At(i)).PublicKey().Bytes(), public.At(i))
			seen[string(public.At(i))] = true
		}
		assert.Len(t, seen, n)

		assert.ErrorContains(t, x25519.GenerateKeys(t.Context(), dev, private, public, -1), "out of range")
		assert.Zero(t, private.Len()+public.Len())
		assert.ErrorContains(t, x25519.GenerateKeys(t.Context(), dev, private, private, 1), "one batch")
		assert.ErrorContains(t, x25519.GenerateKeys(t.Context(), dev, private, nil, 1), "nil")
		assert.Zero(t, private.Len())
		assert.ErrorContains(t, x25519.GenerateKeys(t.Context(), dev, nil, public, 1), "nil")
		require.NoError(t, x25519.GenerateKeys(t.Context(), dev, private, public, 0))
	})
}

func TestBadInput(t *testing.T) {
	good := bytes.Repeat([]byte{9}, 32)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		out := Batch()
		err := x25519.ECDH(t.Context(), dev, out, Batch(good[:31], nil, good, good, good), Batch(good, good, append(good[:32:32], 0), nil, good))
		for i, want := range []error{x25519.ErrPrivateKey, x25519.ErrPrivateKey, x25519.ErrPublicKey, x25519.ErrPublicKey, nil} {
			assert.Equal(t, want, device.ItemErr(err, i), i)
		}
		assert.ErrorIs(t, x25519.PublicKeys(t.Context(), dev, out, device.Repeat(make([]byte, 33), 2)), x25519.ErrPrivateKey)
		assert.ErrorContains(t, x25519.ECDH(t.Context(), dev, out, Batch(good), Batch(good, good)), "1 private keys but 2")

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, x25519.ECDH(ctx, dev, out, Batch(good), Batch(good)), context.Canceled)
	})

	p256, err := ecdh.P256().NewPrivateKey(good)
	require.NoError(t, err)
	for key, why := range map[*ecdh.PrivateKey]string{nil: "nil", {}: "empty", p256: "P-256"} {
		_, err = x25519.NewKey(CPU(t), key)
		assert.ErrorContains(t, err, why)
	}
	for _, key := range []*x25519.Key{nil, {}} {
		assert.ErrorContains(t, key.ECDH(t.Context(), Batch(), Batch(good)), "NewKey")
		assert.Nil(t, key.Public())
	}
	forced, err := Adapter(t).WithMethod("jacobian")
	require.NoError(t, err)
	assert.ErrorIs(t, x25519.ECDH(t.Context(), forced, Batch(), Batch(good), Batch(good)), device.ErrMethod)
}

func TestNoVerbPrintsAKey(t *testing.T) {
	private := goKey(t, bytes.Repeat([]byte{0xab}, 32))
	key, err := x25519.NewKey(CPU(t), private)
	require.NoError(t, err)
	assert.True(t, private.PublicKey().Equal(key.Public()))
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x"} {
		printed := fmt.Sprintf(verb, []any{key, *key, struct{ key x25519.Key }{*key}, struct{ key *x25519.Key }{key}})
		assert.NotRegexp(t, `171 171 171|ababab|0xab, 0xab`, printed, verb)
		assert.NotContains(t, printed, "\xab\xab\xab", verb)
	}
}
