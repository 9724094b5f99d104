package schnorr

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	btcschnorr "github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

var params = btcec.S256()

// eachMethod is Each with every method, but for SwiftShader, which is slow to compile them.
func eachMethod(t *testing.T, f func(t *testing.T, dev *device.Device)) {
	Each(t, slices.Concat(Auto, program.CurveMethods), func(t *testing.T, dev *device.Device) {
		if !Full(dev) && IsSwiftShader(dev) && path.Base(t.Name()) != "auto" {
			t.Skip("sampled; set PKGPU_TEST_FULL")
		}
		f(t, dev)
	})
}

func fixed(x *big.Int) []byte { return x.FillBytes(make([]byte, size)) }

func taggedHash(name string, parts ...[]byte) []byte {
	half := sha256.Sum256([]byte("BIP0340/" + name))
	sum := sha256.Sum256(slices.Concat(half[:], half[:], slices.Concat(parts...)))
	return sum[:]
}

// reference is BIP-340's signing on math/big, since btcec takes only messages of 32 bytes.
func reference(private, aux, message []byte) []byte {
	even := func(scalar []byte) (*big.Int, []byte) {
		k := new(big.Int).SetBytes(scalar)
		x, y := params.ScalarBaseMult(scalar)
		if y.Bit(0) == 1 {
			k.Sub(params.N, k)
		}
		return k, fixed(x)
	}
	d, public := even(private)
	t := new(big.Int).SetBytes(taggedHash("aux", aux))
	k, r := even(taggedHash("nonce", fixed(t.Xor(t, d)), public, message))
	s := new(big.Int).SetBytes(taggedHash("challenge", r, public, message))
	return append(r, fixed(s.Mul(s, d).Add(s, k).Mod(s, params.N))...)
}

func btcecAccepts(public, message, sig []byte) bool {
	key, keyErr := btcschnorr.ParsePubKey(public)
	parsed, sigErr := btcschnorr.ParseSignature(sig)
	return keyErr == nil && sigErr == nil && parsed.Verify(message, key)
}

func TestBIP340Vectors(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(Vectors(t, "bip340/test-vectors.csv"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+19)
	eachMethod(t, func(t *testing.T, dev *device.Device) {
		for _, row := range rows[1:] {
			v := Case{}
			for k, name := range rows[0] {
				v[name] = row[k]
			}
			public, messages, sigs := Batch(v.Bytes("public key")), Batch(v.Bytes("message")), Batch(v.Bytes("signature"))
			switch err := Verify(t.Context(), dev, public, messages, sigs); {
			case v["verification result"] == "TRUE":
				require.NoError(t, err, v["index"])
			case strings.HasPrefix(v["comment"], "public key"):
				require.ErrorIs(t, err, curve.ErrPoint, v["index"])
			default:
				require.ErrorIs(t, err, curve.ErrSignature, v["index"])
			}
			if v["secret key"] != "" {
				private, out := Batch(v.Bytes("secret key")), Batch()
				require.NoError(t, PublicKeys(t.Context(), dev, out, private))
				require.Equal(t, public.At(0), out.At(0), v["index"])
				require.NoError(t, Sign(t.Context(), dev, out, private, messages, &Options{Aux: Batch(v.Bytes("aux_rand"))}))
				require.Equal(t, sigs.At(0), out.At(0), v["index"])
			}
		}
	})
}

func TestSignaturesAgreeWithBtcec(t *testing.T) {
	eachMethod(t, func(t *testing.T, dev *device.Device) {
		ctx, random, half := t.Context(), NewRandom(t), new(big.Int).Rsh(params.N, 1)
		ds := []*big.Int{big.NewInt(1), big.NewInt(6), Int(params.N, -1), Int(params.N, -6), half, Int(half, 1), Power(255, 0), random.Runs(255)}
		for range 8 {
			ds = append(ds, random.Exact(256))
		}
		private, public, aux, messages, theirs := Batch(), Batch(), Batch(), Batch(), Batch()
		for i, d := range ds {
			key, point := btcec.PrivKeyFromBytes(d.Bytes())
			private.Append(append(make([]byte, i%3), d.Bytes()...))
			public.Append(btcschnorr.SerializePubKey(point))
			aux.Append(random.Bytes(size))
			messages.Append(random.Bytes(size))
			sig, err := btcschnorr.Sign(key, messages.At(i), btcschnorr.CustomNonce([size]byte(aux.At(i))))
			require.NoError(t, err)
			theirs.Append(sig.Serialize())
		}
		ours := Batch()
		require.NoError(t, PublicKeys(ctx, dev, ours, private))
		require.Equal(t, public.Bytes(), ours.Bytes())
		require.NoError(t, Verify(ctx, dev, public, messages, theirs))
		require.NoError(t, Sign(ctx, dev, ours, private, messages, &Options{Aux: aux, Hash: crypto.SHA256}))
		require.Equal(t, theirs.Bytes(), ours.Bytes())
		require.NoError(t, Sign(ctx, dev, ours, private, messages, nil))
		for i := range ours.Len() {
			require.True(t, btcecAccepts(public.At(i), messages.At(i), ours.At(i)), i)
		}

		for i := range ours.Len() { // a bit of the key, the message, r or s
			[][]byte{public.At(i), messages.At(i), ours.At(i), ours.At(i)[size:]}[i%4][2*i] ^= 1 << (i % 8)
		}
		err := Verify(ctx, dev, public, messages, ours)
		for i := range ours.Len() {
			want := curve.ErrSignature
			if _, err := btcschnorr.ParsePubKey(public.At(i)); err != nil {
				want = curve.ErrPoint
			}
			require.ErrorIs(t, device.ItemErr(err, i), want, i)
		}
	})
}

func TestMessagesOfEveryLength(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		random, messages, sigs := NewRandom(t), Batch(), Batch()
		private, aux := random.Bytes(size), random.Bytes(size)
		for length := range 3*sha256.BlockSize + 1 {
			messages.Append(random.Bytes(length))
		}
		messages.Append(random.Bytes(1 << 20))
		messages.Append(random.Bytes(2<<20 + 1))
		key, err := NewKey(dev, private)
		require.NoError(t, err)
		require.NoError(t, key.SignBatch(t.Context(), sigs, messages, &Options{Aux: device.Repeat(aux, messages.Len())}))
		for i := range messages.Len() {
			require.Equal(t, reference(private, aux, messages.At(i)), sigs.At(i), len(messages.At(i)))
		}

		messages.At(messages.Len() - 1)[2<<20] ^= 1
		err = Verify(t.Context(), dev, device.Repeat(key.Public().(PublicKey), sigs.Len()), messages, sigs)
		require.Equal(t, []device.ItemError{{Index: sigs.Len() - 1, Err: curve.ErrSignature}}, err.(*device.BatchError).Items) //nolint:errorlint // it is not wrapped
	})
}

func TestBadItems(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		ctx, seven, out := t.Context(), []byte{7}, Batch()
		private := Batch(seven, nil, fixed(new(big.Int)), params.N.Bytes(), Power(256, 7).Bytes(), seven)
		messages := device.Repeat(make([]byte, size), private.Len())
		for _, run := range []func() error{
			func() error { return PublicKeys(ctx, dev, out, private) },
			func() error { return Sign(ctx, dev, out, private, messages, nil) },
			func() error { return Sign(ctx, dev, out, private, messages, &Options{Aux: messages}) },
		} {
			err := run()
			for i := range private.Len() {
				if bytes.Equal(private.At(i), seven) {
					require.NoError(t, device.ItemErr(err, i))
				} else {
					require.ErrorIs(t, device.ItemErr(err, i), curve.ErrPrivateKey)
					require.Empty(t, out.At(i))
				}
			}
		}
		sig, key := bytes.Clone(out.At(0)), must(pairOnHost(seven))[size:]
		for _, opts := range []*Options{nil, {Aux: messages}} {
			err := Sign(ctx, dev, out, device.Repeat(nil, messages.Len()), messages, opts)
			require.ErrorIs(t, device.ItemErr(err, 3), curve.ErrPrivateKey)
		}
		assert.ErrorContains(t, Sign(ctx, dev, out, Batch(seven), Batch(nil), &Options{Aux: Batch(seven)}), "does not have 32 bytes")
		assert.ErrorContains(t, Sign(ctx, dev, out, Batch(seven), Batch(seven), crypto.SHA256), "digest has 1 bytes")

		for _, bad := range []struct {
			key, sig []byte
			want     error
		}{
			{nil, sig, errKeyLength}, {key[1:], sig, errKeyLength}, {evenPoint(key), sig, errKeyLength}, {append([]byte{0}, key...), sig, errKeyLength},
			{fixed(new(big.Int)), sig, curve.ErrPoint}, {fixed(params.P), sig, curve.ErrPoint}, {fixed(Int(params.P, 1)), sig, curve.ErrPoint},
			{key, nil, errSigLength}, {key, sig[:63], errSigLength}, {key, append(bytes.Clone(sig), 1), errSigLength},
			{key, slices.Concat(sig[:size], params.N.Bytes()), errLargeS},
			{key, slices.Concat(params.P.Bytes(), sig[size:]), curve.ErrSignature},
			{key, make([]byte, 2*size), curve.ErrSignature},
		} {
			two := device.Repeat(messages.At(0), 2)
			err := Verify(ctx, dev, Batch(key, bad.key), two, Batch(sig, bad.sig))
			require.NoError(t, device.ItemErr(err, 0))
			require.Equal(t, bad.want, device.ItemErr(err, 1))
			require.Equal(t, bad.want, device.ItemErr(Verify(ctx, dev, device.Repeat(bad.key, 2), two, Batch(sig, bad.sig)), 1))
		}
	})
}

func TestBadCalls(t *testing.T) {
	ctx, dev, one, out := t.Context(), CPU(t), Batch([]byte{1}), Batch()
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	second := func(_ any, err error) error { return err }
	key := must(NewKey(dev, []byte{1}))
	for k, c := range []struct {
		err   error
		cause string
	}{
		{Sign(ctx, dev, out, one, Batch(), nil), "0 messages but 1 private keys"},
		{Sign(ctx, dev, out, nil, one, nil), "private keys is nil"},
		{Sign(ctx, dev, out, one, nil, nil), "messages is nil"},
		{Sign(ctx, dev, nil, one, one, nil), "output batch is nil"},
		{Sign(ctx, nil, out, one, one, nil), "device"},
		{Sign(ctx, dev, out, device.Wrap([]byte{1}, 2), one, nil), "cannot be cut"},
		{Sign(cancelled, dev, out, one, one, nil), "canceled"},
		{Sign(ctx, dev, out, one, one, &Options{Aux: Batch()}), "0 items of auxiliary data"},
		{Sign(ctx, dev, out, one, one, &curve.Options{Deterministic: true}), "Deterministic"},
		{Sign(ctx, dev, out, one, one, &rsa.PSSOptions{}), "PSS"},
		{Sign(ctx, dev, out, one, one, crypto.Hash(99)), "unknown"},
		{curve.P256().Sign(ctx, dev, out, one, one, &Options{Aux: one}), "Aux"},
		{PublicKeys(ctx, dev, out, nil), "is nil"},
		{PublicKeys(ctx, dev, nil, one), "output batch is nil"},
		{Verify(ctx, dev, one, one, Batch()), "1 messages but 0 signatures"},
		{key.SignBatch(ctx, out, nil, nil), "messages is nil"},
		{new(Key).SignBatch(ctx, out, one, nil), "key is nil"},
		{second((*Key)(nil).Sign(nil, nil, nil)), "key is nil"},
		{second(key.Sign(nil, nil, &Options{Aux: Batch(nil, nil)})), "2 items of auxiliary data"},
		{second(NewKey(dev, params.N.Bytes())), "not between"},
		{second(NewKey(nil, []byte{1})), "device"},
	} {
		assert.ErrorContains(t, c.err, c.cause, k)
	}
	assert.NoError(t, Sign(ctx, dev, out, Batch(), Batch(), nil))
	assert.Nil(t, new(Key).Public())
}

func TestAKeyIsASigner(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, d := range []byte{1, 6} { // an even y, and an odd one
			var signer crypto.Signer = must(NewKey(dev, []byte{d}))
			_, point := btcec.PrivKeyFromBytes([]byte{d})
			public := PublicKey(btcschnorr.SerializePubKey(point))
			require.True(t, public.Equal(signer.Public()))
			require.False(t, public.Equal([]byte(public)))

			var group errgroup.Group
			for i := range 12 {
				group.Go(func() error {
					message := program.SampleBytes(i, size)
					sig, err := signer.Sign(nil, message, []crypto.SignerOpts{nil, crypto.SHA256, &Options{Aux: Batch(message)}}[i%3])
					assert.True(t, btcecAccepts(public, message, sig))
					assert.Equal(t, i%3 == 2, bytes.Equal(reference([]byte{d}, message, message), sig))
					return err
				})
			}
			require.NoError(t, group.Wait())
		}
	})
}

func TestProgressIsReportedOnce(t *testing.T) {
	var finished int
	ctx := device.WithProgress(t.Context(), func(done, total int) {
		assert.Equal(t, 3, total)
		finished += done / total
	})
	three := Batch([]byte{1}, []byte{2}, []byte{3})
	require.NoError(t, Sign(ctx, CPU(t), Batch(), three, three, nil))
	assert.Equal(t, 1, finished)
}

func TestNoVerbPrintsAKey(t *testing.T) {
	key := must(NewKey(CPU(t), NewRandom(t).Bytes(size)))
	secret := key.pair.Reveal()[8:16]
	for _, format := range []string{"%v", "%+v", "%#v", "%s", "%d", "%x", "%q", "%e"} {
		trace := fmt.Sprintf(format, secret)
		trace = trace[len(trace)/2 : len(trace)-1]
		require.Contains(t, fmt.Sprintf(format, struct{ hidden []byte }{secret}), trace, "the search does find what is printed")
		for _, holder := range []any{key, struct{ hidden *Key }{key}, &struct{ hidden Key }{Key{pair: key.pair}}} {
			assert.NotContains(t, fmt.Sprintf(format, holder), trace)
		}
	}
}
