package dsa

import (
	"crypto"
	"crypto/dsa"
	"crypto/rand"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func der(r, s *big.Int) []byte {
	sig, _ := asn1.Marshal(struct{ R, S *big.Int }{r, s})
	return sig
}

func keyOf(v Case) *dsa.PrivateKey {
	return &dsa.PrivateKey{PublicKey: dsa.PublicKey{Parameters: dsa.Parameters{P: v.Int("P"), Q: v.Int("Q"), G: v.Int("G")}, Y: v.Int("Y")}, X: v.Int("X")}
}

// sampled leaves a software adapter a few cases of the smallest size.
func sampled(dev *device.Device, n int, cases []Case) []Case {
	return Sample(dev, n, slices.DeleteFunc(slices.Clone(cases), func(v Case) bool { return !Full(dev) && v.Int("P").BitLen() > 1024 }))
}

func TestNISTVectors(t *testing.T) {
	pairs, signings, verifications := Cases(t, "dsa/KeyPair.rsp", "Y", 27), Cases(t, "dsa/SigGen.txt", "S", 200), Cases(t, "dsa/SigVer.rsp", "Result", 200)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		ctx, out := t.Context(), Batch()
		for _, v := range sampled(dev, 3, pairs) {
			require.NoError(t, field.Exp(ctx, dev, out, Batch(v.Bytes("G")), Batch(v.Bytes("X")), Batch(v.Bytes("P"))))
			require.Equal(t, v.Bytes("Y"), out.At(0))
		}
		for _, v := range sampled(dev, 5, signings) {
			key, err := NewKey(dev, keyOf(v))
			require.NoError(t, err)
			h, digest := v.Hash("section", v.Bytes("Msg"))
			o := &signOperation{key: key, nonces: dss.Nonces{Given: func(_ int, dst []byte) { program.Align(dst, v.Bytes("K")) }}}
			require.NoError(t, o.run(ctx, out, Batch(digest), &Options{Hash: h, Deterministic: true}))
			require.Equal(t, der(v.Int("R"), v.Int("S")), out.At(0))
		}
		cases, digests, sigs := sampled(dev, 20, verifications), Batch(), Batch()
		var keys []*dsa.PublicKey
		for _, v := range cases {
			_, digest := v.Hash("section", v.Bytes("Msg"))
			keys = append(keys, &keyOf(v).PublicKey)
			digests.Append(digest)
			sigs.Append(der(v.Int("R"), v.Int("S")))
		}
		err := Verify(ctx, dev, keys, digests, sigs, nil)
		for i, v := range cases {
			require.Equal(t, v.Passes(), device.ItemErr(err, i) == nil, "%s: %v", v["Result"], err)
		}
	})
}

func TestRFC6979(t *testing.T) {
	cases := Cases(t, "dsa/evppkey_dsa_rfc6979.txt", "Output", 26)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for i, v := range cases {
			file, err := keyfile.Parse([]byte(v[v["PrivateKey"]]))
			require.NoError(t, err)
			if i%2 == 1 || !Full(dev) && file.DSA.P.BitLen() > 1024 { // signing verifies too
				continue
			}
			key, err := NewKey(dev, file.DSA)
			require.NoError(t, err)
			h, digest := v.Hash("DigestSign", []byte(strings.Trim(v["Input"], `"`)))
			sig, err := key.Sign(nil, digest, &Options{Hash: h, Deterministic: true})
			require.NoError(t, err)
			require.Equal(t, v.Bytes("Output"), sig)
		}
	})
}

func TestAgreesWithGo(t *testing.T) {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", "dsa-1024.pem"))
	require.NoError(t, err)
	private, q := file.DSA, file.DSA.Q
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		key, err := NewKey(dev, private)
		require.NoError(t, err)
		long := append([]byte{0, 0}, NewRandom(t).Bytes(30)...)
		sigs := Batch()
		err = key.SignBatch(t.Context(), sigs, Batch(long, nil, long), &Options{P1363: true})
		require.ErrorContains(t, device.ItemErr(err, 1), "digest is empty")
		assert.NotEqual(t, sigs.At(0), sigs.At(2), "hedged nonces differ")
		assert.True(t, dsa.Verify(&private.PublicKey, long[:20], new(big.Int).SetBytes(sigs.At(2)[:20]), new(big.Int).SetBytes(sigs.At(2)[20:])))

		r, s, err := dsa.Sign(rand.Reader, private, long[:20])
		require.NoError(t, err)
		zero := new(big.Int)
		sigs = Batch(der(r, s), der(zero, s), der(r, zero), der(q, s), der(r, new(big.Int).Add(s, q)), der(s, r), append(der(r, s), 0))
		err = Verify(t.Context(), dev, []*dsa.PublicKey{&private.PublicKey}, device.Repeat(long, sigs.Len()), sigs, crypto.SHA256)
		for i := range sigs.Len() {
			assert.Equal(t, i > 0, errors.Is(device.ItemErr(err, i), ErrSignature), i)
		}
		assert.NoError(t, device.ItemErr(err, 0))
		assert.ErrorContains(t, Verify(t.Context(), dev, []*dsa.PublicKey{nil}, Batch(long), Batch(der(r, s)), nil), "nil")
	})
	private.X = Int(private.X, 1)
	_, err = NewKey(CPU(t), private)
	assert.ErrorContains(t, err, "do not belong together")
}

func TestAFaultOnTheHostReleasesNoDeterministicSignature(t *testing.T) {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", "dsa-1024.pem"))
	require.NoError(t, err)
	for _, fallback := range []bool{false, true} {
		key, err := NewKey(call.DeviceOf(engine.New(engine.Config{Fallback: fallback})), file.DSA)
		require.NoError(t, err)
		digests, sigs, opts := Batch(make([]byte, 32)), Batch(), &Options{Hash: crypto.SHA256, Deterministic: true}
		require.NoError(t, key.SignBatch(t.Context(), sigs, digests, opts))
		o := &signOperation{key: key, options: *opts, digests: call.Contents(digests)}
		require.True(t, o.ConfirmsOnCPU(0, sigs.At(0)))

		key.x.Reveal()[3] ^= 1
		require.ErrorIs(t, key.SignBatch(t.Context(), sigs, digests, opts), device.ErrFault)
		require.Empty(t, sigs.At(0))
	}
}

// With one copy of the nonce, its damage would give a valid signature, and with the usual one the key.
func TestADamagedNonceGivesNoSecondSignature(t *testing.T) {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", "dsa-1024.pem"))
	require.NoError(t, err)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		key, err := NewKey(dev, file.DSA)
		require.NoError(t, err)
		for damaged := range 2 {
			derived := 0
			nonces := dss.Nonces{Given: func(_ int, dst []byte) {
				program.Align(dst, []byte{0x10})
				if derived == damaged {
					dst[len(dst)-1] ^= 1
				}
				derived++
			}}
			sigs, o := Batch(), &signOperation{key: key, nonces: nonces}
			err := o.run(t.Context(), sigs, Batch(make([]byte, 32)), &Options{Hash: crypto.SHA256, Deterministic: true})
			require.ErrorIs(t, err, device.ErrFault)
			require.Empty(t, sigs.At(0))
		}
	})
}
