package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"math"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/rsa"
)

const (
	rsaPrefix  = `rsa-(?P<bits>\d{4})-`
	minRSABits = 1024 // crypto/rsa generates no shorter key
)

var rsaScheme = scheme{
	allowsBits: func(bits int) bool { return minRSABits <= bits && bits <= modexp.MaxBits },
	entries: []entry{
		{pattern: rsaPrefix + "sign(-e31|-unhashed|(-pss)?" + otherHash + ")", prepare: withRSAKey(rsaSign)},
		{pattern: rsaPrefix + "sign-each", prepare: withRSAKey(rsaSignEach)},
		{pattern: rsaPrefix + "verify(-e31|-unhashed|(-pss|-pss-auto)?" + otherHash + ")", prepare: withRSAKey(rsaVerify)},
		{pattern: rsaPrefix + "encrypt" + otherHash + "(-label)?", prepare: withRSAKey(rsaEncrypt)},
		{pattern: rsaPrefix + "decrypt" + otherHash + "(-label)?", prepare: withRSAKey(rsaDecrypt)},
		{pattern: rsaPrefix + "raw-public", prepare: withRSAKey(rsaRawPublic)},
		{pattern: rsaPrefix + "raw-private", prepare: withRSAKey(rsaRawPrivate)},
		{pattern: "rsa-mixed-sign", prepare: rsaSignMixed},
		{pattern: "rsa-mixed-encrypt", prepare: rsaEncryptMixed},
		{pattern: "rsa-mixed-verify", prepare: rsaVerifyMixed},
	},
}

var rsaKeys keyCache[*stdrsa.PrivateKey]

// RSAKey returns the key of a size that every operation in this process uses.
func RSAKey(bits int) (*stdrsa.PrivateKey, error) { return rsaKeys.get(bits, rsaKeyByGo) }

func rsaKeyByGo(bits int) (*stdrsa.PrivateKey, error) { return stdrsa.GenerateKey(rand.Reader, bits) }

// newRSAKey has a GPU find a long key, since Go may take minutes.
func newRSAKey(ctx context.Context, dev *device.Device, bits int) (*stdrsa.PrivateKey, error) {
	const longestByGo = 4096
	if bits <= longestByGo || bits%2 == 1 || dev.Info().Kind != device.Hardware {
		return rsaKeyByGo(bits)
	}
	keys, err := rsa.GenerateKeys(ctx, dev, bits, 1)
	if err != nil {
		return nil, err
	}
	return keys[0], nil
}

// withRSAKey passes prepare the process's key of the request's size. Under -e31 its exponent is 2^31 - 1.
func withRSAKey(prepare func(context.Context, request, *stdrsa.PrivateKey) (*Workload, error)) prepareFunc {
	return func(ctx context.Context, r request) (*Workload, error) {
		private, err := rsaKeys.get(r.bits, func(bits int) (*stdrsa.PrivateKey, error) { return newRSAKey(ctx, r.dev, bits) })
		if err != nil {
			return nil, err
		}
		if r.has("e31") {
			private = rsaKeyOf(private.Primes[0], private.Primes[1], math.MaxInt32)
		}
		return prepare(ctx, r, private)
	}
}

func publicKeysOf(private ...*stdrsa.PrivateKey) []*stdrsa.PublicKey {
	public := make([]*stdrsa.PublicKey, len(private))
	for i, key := range private {
		public[i] = &key.PublicKey
	}
	return public
}

func withBoundRSAKey(private *stdrsa.PrivateKey, use func(context.Context, *rsa.Key) error) RunFunc {
	return WithKey(func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) }, use)
}

// rsaSignerOpts asks for PKCS #1 v1.5 or PSS. A salt is as long as a digest, or left open.
func rsaSignerOpts(r request) crypto.SignerOpts {
	switch {
	case r.has("auto"):
		return &stdrsa.PSSOptions{Hash: r.hash()}
	case r.has("pss"):
		return &stdrsa.PSSOptions{Hash: r.hash(), SaltLength: stdrsa.PSSSaltLengthEqualsHash}
	case r.has("unhashed"):
		return crypto.Hash(0)
	}
	return r.hash()
}

func rsaSign(_ context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	return rsaSigning(private, new(device.Batch), RandomBatch(r.items, r.hash().Size()), rsaSignerOpts(r)), nil
}

// rsaSignEach gives the key for each item, so that the call takes it for many keys with one exponent.
func rsaSignEach(_ context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	sigs, digests := new(device.Batch), RandomBatch(r.items, sha256.Size)
	w := rsaSigning(private, sigs, digests, crypto.SHA256)
	w.Run = withBoundRSAKey(private, func(ctx context.Context, key *rsa.Key) error {
		return rsa.SignEach(ctx, slices.Repeat([]*rsa.Key{key}, r.items), sigs, digests, crypto.SHA256)
	})
	return w, nil
}

func rsaSigning(private *stdrsa.PrivateKey, sigs, digests *device.Batch, opts crypto.SignerOpts) *Workload {
	return &Workload{
		Run: withBoundRSAKey(private, func(ctx context.Context, key *rsa.Key) error { return key.SignBatch(ctx, sigs, digests, opts) }),
		Check: func(i int) error {
			if pss, ok := opts.(*stdrsa.PSSOptions); ok {
				return stdrsa.VerifyPSS(&private.PublicKey, pss.Hash, digests.At(i), sigs.At(i), pss)
			}
			return stdrsa.VerifyPKCS1v15(&private.PublicKey, opts.HashFunc(), digests.At(i), sigs.At(i))
		},
		Go: func(i int) { _, _ = private.Sign(rand.Reader, digests.At(i), opts) },
	}
}

func rsaVerify(ctx context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	public, opts := publicKeysOf(private), rsaSignerOpts(r)
	sigs, digests := new(device.Batch), RandomBatch(r.items, r.hash().Size())
	return verifying(ctx, r, rsaSigning(private, sigs, digests, opts), func(ctx context.Context, dev *device.Device) error {
		return rsa.Verify(ctx, dev, public, digests, sigs, opts)
	})
}

const rsaMessageSize = 32 // a symmetric key

func rsaOAEP(r request) *stdrsa.OAEPOptions {
	opts := &stdrsa.OAEPOptions{Hash: r.hash()}
	if r.has("label") {
		opts.Label = []byte(r.name)
	}
	return opts
}

func rsaEncrypt(_ context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	return rsaEncrypting(new(device.Batch), RandomBatch(r.items, rsaMessageSize), rsaOAEP(r), private), nil
}

// rsaEncrypting takes one key, or one for each item.
func rsaEncrypting(ciphertexts, messages *device.Batch, opts *stdrsa.OAEPOptions, keys ...*stdrsa.PrivateKey) *Workload {
	public := publicKeysOf(keys...)
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			return rsa.Encrypt(ctx, dev, public, ciphertexts, messages, opts)
		},
		Check: func(i int) error {
			message, err := call.KeyOf(keys, i).Decrypt(nil, ciphertexts.At(i), opts)
			return agree(err == nil && bytes.Equal(message, messages.At(i)))
		},
		Go: func(i int) {
			_, _ = stdrsa.EncryptOAEP(opts.Hash.New(), rand.Reader, call.KeyOf(public, i), messages.At(i), opts.Label)
		},
	}
}

func rsaDecrypt(ctx context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	messages, ciphertexts, out, opts := RandomBatch(r.items, rsaMessageSize), new(device.Batch), new(device.Batch), rsaOAEP(r)
	encrypting := rsaEncrypting(ciphertexts, messages, opts, private)
	return &Workload{
		Run:   withBoundRSAKey(private, func(ctx context.Context, key *rsa.Key) error { return key.DecryptOAEP(ctx, out, ciphertexts, opts) }),
		Check: func(i int) error { return cmp.Or(encrypting.Check(i), agree(bytes.Equal(out.At(i), messages.At(i)))) },
		Go:    func(i int) { _ = encrypting.Check(i) },
	}, encrypting.Run(ctx, r.dev)
}

func rsaRawPublic(_ context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	in, out, public := belowModulus(r, private), new(device.Batch), publicKeysOf(private)
	run := func(ctx context.Context, dev *device.Device) error { return rsa.RawPublic(ctx, dev, public, out, in) }
	return bytesWorkload(run, out, func(i int) ([]byte, error) { return rawPublicInGo(private, in.At(i)), nil }), nil
}

// rsaRawPrivate times Go on signatures, since crypto/rsa has no raw operation.
func rsaRawPrivate(_ context.Context, r request, private *stdrsa.PrivateKey) (*Workload, error) {
	in, out := belowModulus(r, private), new(device.Batch)
	return &Workload{
		Run: withBoundRSAKey(private, func(ctx context.Context, key *rsa.Key) error { return key.RawPrivate(ctx, out, in) }),
		Check: func(i int) error {
			reduced := len(out.At(i)) == private.Size() && integer(out.At(i)).Cmp(private.N) < 0
			return agree(reduced && bytes.Equal(rawPublicInGo(private, out.At(i)), in.At(i)))
		},
		Go: func(i int) { _, _ = private.Sign(nil, in.At(i)[:sha256.Size], crypto.SHA256) },
	}, nil
}

// belowModulus returns random numbers of the modulus's length, whose first byte is 0.
func belowModulus(r request, key *stdrsa.PrivateKey) *device.Batch {
	numbers := RandomBatch(r.items, key.Size())
	for i := range r.items {
		numbers.At(i)[0] = 0
	}
	return numbers
}

func rawPublicInGo(key *stdrsa.PrivateKey, x []byte) []byte {
	return new(big.Int).Exp(integer(x), big.NewInt(int64(key.E)), key.N).FillBytes(make([]byte, key.Size()))
}
