package catalog

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"crypto/sha256"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/rsa"
)

const (
	rsaPrefix  = `rsa-(?P<bits>\d{4})-`
	minRSABits = 1024 // crypto/rsa generates no shorter key
)

var rsaScheme = scheme{
	allowsBits: func(bits int) bool { return minRSABits <= bits && bits <= modexp.MaxBits },
	entries: []entry{
		{pattern: rsaPrefix + "sign", prepare: rsaSign},
		{pattern: rsaPrefix + "verify", prepare: rsaVerify},
		{pattern: rsaPrefix + "verify-pss", prepare: rsaVerifyPSS},
		{pattern: "rsa-mixed-verify", prepare: rsaVerifyMixed},
		{pattern: rsaPrefix + "decrypt", prepare: rsaDecrypt},
	},
}

var rsaKeys keyCache[*stdrsa.PrivateKey]

// RSAKey returns the key of a size that every operation in this process uses.
func RSAKey(bits int) (*stdrsa.PrivateKey, error) {
	return rsaKeys.get(bits, func(bits int) (*stdrsa.PrivateKey, error) { return stdrsa.GenerateKey(rand.Reader, bits) })
}

// rsaSign makes PKCS #1 v1.5 signatures of SHA-256 digests.
func rsaSign(_ context.Context, r request) (*Workload, error) {
	private, err := RSAKey(r.bits)
	if err != nil {
		return nil, err
	}
	return rsaSigning(private, new(device.Batch), RandomBatch(r.items, sha256.Size)), nil
}

func rsaSigning(private *stdrsa.PrivateKey, sigs, digests *device.Batch) *Workload {
	return &Workload{
		Run: WithKey(
			func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) },
			func(ctx context.Context, key *rsa.Key) error { return key.SignBatch(ctx, sigs, digests, crypto.SHA256) }),
		Check: func(i int) error {
			return stdrsa.VerifyPKCS1v15(&private.PublicKey, crypto.SHA256, digests.At(i), sigs.At(i))
		},
		Go: func(i int) { _, _ = stdrsa.SignPKCS1v15(nil, private, crypto.SHA256, digests.At(i)) },
	}
}

func rsaVerify(ctx context.Context, r request) (*Workload, error) {
	private, err := RSAKey(r.bits)
	if err != nil {
		return nil, err
	}
	public := []*stdrsa.PublicKey{&private.PublicKey}
	sigs, digests := new(device.Batch), RandomBatch(r.items, sha256.Size)
	return verifying(ctx, r, rsaSigning(private, sigs, digests), func(ctx context.Context, dev *device.Device) error {
		return rsa.Verify(ctx, dev, public, digests, sigs, crypto.SHA256)
	})
}

// rsaVerifyPSS has salts as long as the digests.
func rsaVerifyPSS(ctx context.Context, r request) (*Workload, error) {
	private, err := RSAKey(r.bits)
	if err != nil {
		return nil, err
	}
	key, err := rsa.NewKey(r.dev, private)
	if err != nil {
		return nil, err
	}
	public, pss := []*stdrsa.PublicKey{&private.PublicKey}, &stdrsa.PSSOptions{Hash: crypto.SHA256, SaltLength: stdrsa.PSSSaltLengthEqualsHash}
	sigs, digests := new(device.Batch), RandomBatch(r.items, sha256.Size)
	signing := &Workload{
		Run:   func(ctx context.Context, _ *device.Device) error { return key.SignBatch(ctx, sigs, digests, pss) },
		Check: func(i int) error { return stdrsa.VerifyPSS(public[0], crypto.SHA256, digests.At(i), sigs.At(i), pss) },
	}
	return verifying(ctx, r, signing, func(ctx context.Context, dev *device.Device) error {
		return rsa.Verify(ctx, dev, public, digests, sigs, pss)
	})
}

// rsaDecrypt decrypts OAEP with SHA-256.
func rsaDecrypt(ctx context.Context, r request) (*Workload, error) {
	const messageSize = 32 // a symmetric key
	private, err := RSAKey(r.bits)
	if err != nil {
		return nil, err
	}
	public, oaep := []*stdrsa.PublicKey{&private.PublicKey}, &stdrsa.OAEPOptions{Hash: crypto.SHA256}
	messages, ciphertexts, out := RandomBatch(r.items, messageSize), new(device.Batch), new(device.Batch)
	if err := rsa.Encrypt(ctx, r.dev, public, ciphertexts, messages, oaep); err != nil {
		return nil, err
	}
	return &Workload{
		Run: WithKey(
			func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) },
			func(ctx context.Context, key *rsa.Key) error { return key.DecryptOAEP(ctx, out, ciphertexts, oaep) }),
		Check: func(i int) error {
			want, err := private.Decrypt(nil, ciphertexts.At(i), oaep)
			return agree(err == nil && bytes.Equal(out.At(i), want) && bytes.Equal(want, messages.At(i)))
		},
		Go: func(i int) { _, _ = private.Decrypt(nil, ciphertexts.At(i), oaep) },
	}, nil
}
