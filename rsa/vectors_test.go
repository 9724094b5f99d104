package rsa

import (
	"crypto"
	"crypto/rsa"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// factored finds a key's primes from n, e and d, through a square root of one.
func factored(n, e, d *big.Int) *rsa.PrivateKey {
	k := Int(new(big.Int).Mul(e, d), -1)
	for g := int64(2); ; g++ {
		x := new(big.Int).Exp(big.NewInt(g), new(big.Int).Rsh(k, k.TrailingZeroBits()), n)
		for ; x.BitLen() > 1; x.Mul(x, x).Mod(x, n) {
			if p := new(big.Int).GCD(nil, nil, Int(x, -1), n); p.BitLen() > 1 && p.Cmp(n) < 0 {
				return &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: n, E: int(e.Int64())}, D: d, Primes: []*big.Int{p, new(big.Int).Div(n, p)}}
			}
		}
	}
}

// eachVector runs f on the cases, with their keys. A software adapter takes a few of the small ones.
func eachVector(t *testing.T, cases []Case, n, e, d string, f func(t *testing.T, dev *device.Device, key *Key, c Case)) {
	privates := map[string]*rsa.PrivateKey{}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		keys := map[string]*Key{}
		small := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !Full(dev) && c.Int(n).BitLen() > 2048 })
		for _, c := range Sample(dev, 4, small) {
			if privates[c[n]] == nil {
				privates[c[n]] = factored(c.Int(n), c.Int(e), c.Int(d))
			}
			if keys[c[n]] == nil {
				keys[c[n]] = bind(t, dev, privates[c[n]])
			}
			f(t, dev, keys[c[n]], c)
		}
	})
}

func requireSignature(t *testing.T, key *Key, opts crypto.SignerOpts, digest, salt, want []byte) {
	sigs := Batch()
	require.NoError(t, sign(t.Context(), []*Key{key}, sigs, Batch(digest), opts, func(_ int, dst []byte) { copy(dst, salt) }))
	require.Equal(t, want, sigs.At(0))
	require.NoError(t, Verify(t.Context(), key.dev, []*rsa.PublicKey{&key.public}, Batch(digest), sigs, opts))
}

func TestNISTSigning(t *testing.T) {
	for _, file := range []string{"SigGen15_186-2.txt", "SigGenPSS_186-2.txt"} {
		eachVector(t, Cases(t, "rsa/"+file, "S", 167), "n", "e", "d", func(t *testing.T, _ *device.Device, key *Key, c Case) {
			h, digest := c.Hash("SHAAlg", c.Bytes("Msg"))
			var opts crypto.SignerOpts = h
			if c["SaltVal"] != "" {
				opts = &rsa.PSSOptions{Hash: h, SaltLength: 20}
			}
			requireSignature(t, key, opts, digest, c.Bytes("SaltVal"), c.Padded("S", key.n.Size()))
		})
	}
}

func TestNISTVerification(t *testing.T) {
	for _, file := range []string{"SigVer15_186-3.rsp", "SigVerPSS_186-3.rsp"} {
		cases := Cases(t, "rsa/"+file, "Result", 180)
		Each(t, Auto, func(t *testing.T, dev *device.Device) {
			for _, c := range Sample(dev, 30, cases) {
				key := &rsa.PublicKey{N: c.Int("n"), E: int(c.Int("e").Int64())}
				h, digest := c.Hash("SHAAlg", c.Padded("Msg", 128))
				var opts crypto.SignerOpts = h
				if strings.Contains(file, "PSS") {
					opts = &rsa.PSSOptions{Hash: h}
				}
				err := Verify(t.Context(), dev, []*rsa.PublicKey{key}, Batch(digest), Batch(c.Padded("S", key.Size())), opts)
				if c.Passes() {
					require.NoError(t, err)
				} else {
					require.ErrorIs(t, err, rsa.ErrVerification, c["Result"])
				}
			}
		})
	}
}

func TestNISTRawPrivate(t *testing.T) {
	eachVector(t, Cases(t, "rsa/RSASP1.fax", "S", 20), "n", "e", "d", func(t *testing.T, _ *device.Device, key *Key, c Case) {
		out := Batch()
		if err := key.RawPrivate(t.Context(), out, Batch(c.Bytes("EM"))); strings.HasPrefix(c["S"], "FAIL") {
			require.ErrorIs(t, err, errTooLarge)
		} else {
			require.Equal(t, c.Padded("S", 256), out.At(0))
		}
	})
}

func TestLabsVectors(t *testing.T) {
	each := func(file, last string, count int, f func(t *testing.T, dev *device.Device, key *Key, c Case)) {
		eachVector(t, LabsCases(t, "rsa/"+file, last, count), "Modulus", "Public exponent", "Exponent", f)
	}
	sha1 := func(message []byte) []byte { _, digest := Case{"": "SHA1"}.Hash("", message); return digest }
	each("pkcs1v15sign-vectors.txt", "Signature", 200, func(t *testing.T, _ *device.Device, key *Key, c Case) {
		requireSignature(t, key, crypto.SHA1, sha1(c.Bytes("Message to be signed")), nil, c.Bytes("Signature"))
	})
	each("pss-vect.txt", "Signature", 40, func(t *testing.T, _ *device.Device, key *Key, c Case) {
		requireSignature(t, key, &rsa.PSSOptions{Hash: crypto.SHA1, SaltLength: 20}, sha1(c.Bytes("Message to be signed")), c.Bytes("Salt"), c.Bytes("Signature"))
	})
	each("oaep-vect.txt", "Encryption", 40, func(t *testing.T, dev *device.Device, key *Key, c Case) {
		out, opts := Batch(), &rsa.OAEPOptions{Hash: crypto.SHA1}
		require.NoError(t, encrypt(t.Context(), dev, []*rsa.PublicKey{&key.public}, out, Batch(c.Bytes("Message")), opts, func(_ int, seed []byte) { copy(seed, c.Bytes("Seed")) }))
		require.Equal(t, c.Bytes("Encryption"), out.At(0))
		require.NoError(t, key.DecryptOAEP(t.Context(), out, out, opts))
		require.Equal(t, c.Bytes("Message"), out.At(0))
	})
	// pkgpu has no PKCS #1 v1.5 encryption, but these still test the raw operations.
	each("pkcs1v15crypt-vectors.txt", "Encryption", 200, func(t *testing.T, dev *device.Device, key *Key, c Case) {
		out, block := Batch(), slices.Concat([]byte{0, 2}, c.Bytes("Seed"), []byte{0}, c.Bytes("Message"))
		require.NoError(t, RawPublic(t.Context(), dev, []*rsa.PublicKey{&key.public}, out, Batch(block)))
		require.Equal(t, c.Bytes("Encryption"), out.At(0))
		require.NoError(t, key.RawPrivate(t.Context(), out, out))
		require.Equal(t, block, out.At(0))
	})
}

func TestBlindSignatures(t *testing.T) {
	var cases []Case
	require.NoError(t, json.Unmarshal([]byte(Vectors(t, "rsa/test_vectors_rfc9474.json")), &cases))
	require.Len(t, cases, 3)
	eachVector(t, cases, "n", "e", "d", func(t *testing.T, dev *device.Device, key *Key, c Case) {
		out := Batch()
		require.NoError(t, key.RawPrivate(t.Context(), out, Batch(c.Bytes("blinded_msg"))))
		require.Equal(t, c.Bytes("blind_sig"), out.At(0))
		sig := new(big.Int).SetBytes(out.At(0))
		require.Equal(t, c.Int("sig"), sig.Mul(sig, c.Int("inv")).Mod(sig, c.Int("n")))
		h, digest := Case{"": "SHA384"}.Hash("", c.Bytes("input_msg"))
		require.NoError(t, Verify(t.Context(), dev, []*rsa.PublicKey{&key.public}, Batch(digest), Batch(c.Bytes("sig")), &rsa.PSSOptions{Hash: h}))
	})
}
