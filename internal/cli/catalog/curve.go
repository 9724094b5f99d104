package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	dcrd "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
)

const curvePrefix = `(?P<curve>p224|p256|p384|p521|secp256k1)-`

var curveScheme = scheme{
	isCurve: true,
	entries: []entry{
		{pattern: curvePrefix + "sign(-der|-lows|-recoverable)?", prepare: withKeyPairs(ecdsaSign)},
		{pattern: curvePrefix + "sign-deterministic" + otherHash, prepare: withKeyPairs(ecdsaSign)},
		{pattern: curvePrefix + "sign-each", prepare: withKeyPairs(ecdsaSignEach)},
		{pattern: curvePrefix + "verify(-der|-lows|-recoverable|-compressed)?", prepare: withKeyPairs(ecdsaVerify)},
		{pattern: curvePrefix + "verify-invalid", prepare: withKeyPairs(ecdsaVerifyInvalid)},
		{pattern: curvePrefix + "verify-shared", prepare: withKeyPairs(ecdsaVerifyShared)},
		{pattern: curvePrefix + "recover", prepare: withKeyPairs(ecdsaRecover)},
	},
}

var (
	ecdsaOptions       = &curve.Options{P1363: true}
	recoverableOptions = &curve.Options{Recoverable: true}
)

// ecdsaOptionsOf returns the options that the end of a name asks for.
func ecdsaOptionsOf(r request) *curve.Options {
	if r.has("deterministic") {
		return &curve.Options{P1363: true, Deterministic: true, Hash: r.hash()}
	}
	return cmp.Or(map[string]*curve.Options{
		"der":         {},
		"lows":        {P1363: true, LowS: true},
		"recoverable": recoverableOptions,
	}[r.lastWord()], ecdsaOptions)
}

// keyPairs holds a key pair for each item.
type keyPairs struct{ private, public *device.Batch }

func generateKeyPairs(ctx context.Context, r request) (keyPairs, error) {
	keys := keyPairs{private: new(device.Batch), public: new(device.Batch)}
	return keys, r.curve.GenerateKeys(ctx, r.dev, keys.private, keys.public, r.items)
}

// withKeyPairs passes prepare a fresh key pair for each item. The public keys are compressed if the name says so.
func withKeyPairs(prepare func(context.Context, request, keyPairs) (*Workload, error)) prepareFunc {
	return func(ctx context.Context, r request) (*Workload, error) {
		keys, err := generateKeyPairs(ctx, r)
		if err == nil && r.has("compressed") {
			err = r.curve.Compress(keys.public, keys.public)
		}
		if err != nil {
			return nil, err
		}
		return prepare(ctx, r, keys)
	}
}

// first gives every item the first item's pair.
func (k keyPairs) first() keyPairs {
	n := k.private.Len()
	return keyPairs{private: device.Repeat(k.private.At(0), n), public: device.Repeat(k.public.At(0), n)}
}

// ecdsaSign signs with one key. The digests are SHA-256's unless the options name a hash.
func ecdsaSign(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	bind := func(dev *device.Device) (*curve.Key, error) { return r.curve.NewKey(dev, keys.private.At(0)) }
	key, err := bind(r.dev)
	if err != nil {
		return nil, err
	}
	options := ecdsaOptionsOf(r)
	theirs := goSigner(r.curve, key.ECDSA(), keys.private.At(0), options)
	sigs, digests := new(device.Batch), RandomBatch(r.items, cmp.Or(options.Hash, crypto.SHA256).Size())
	return &Workload{
		Run:   WithKey(bind, func(ctx context.Context, key *curve.Key) error { return key.SignBatch(ctx, sigs, digests, options) }),
		Check: func(i int) error { return checkerOf(options)(r.curve, keys.public.At(0), digests.At(i), sigs.At(i)) },
		Go:    func(i int) { theirs(digests.At(i)) },
	}, nil
}

// ecdsaSignEach has a key for each item. Go is timed with the first, since it cannot take one without deriving its public key.
func ecdsaSignEach(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	withOneKey, err := ecdsaSign(ctx, r, keys)
	if err != nil {
		return nil, err
	}
	w := ecdsaSigning(r, keys, new(device.Batch), RandomBatch(r.items, sha256.Size))
	w.Go = withOneKey.Go
	return w, nil
}

func ecdsaSigning(r request, keys keyPairs, sigs, digests *device.Batch) *Workload {
	options := ecdsaOptionsOf(r)
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			return r.curve.Sign(ctx, dev, sigs, keys.private, digests, options)
		},
		Check: func(i int) error { return checkerOf(options)(r.curve, keys.public.At(i), digests.At(i), sigs.At(i)) },
	}
}

// goSigner signs with the fastest Go library for a curve. dcrd is always deterministic.
func goSigner(c *curve.Curve, key *ecdsa.PrivateKey, scalar []byte, options *curve.Options) func(digest []byte) {
	switch {
	case c == curve.Secp256k1():
		private := secp256k1.PrivKeyFromBytes(scalar)
		return func(digest []byte) { dcrd.Sign(private, digest) }
	case options.Deterministic:
		return func(digest []byte) { _, _ = key.Sign(nil, digest, options.Hash) }
	}
	return func(digest []byte) { _, _ = ecdsa.SignASN1(rand.Reader, key, digest) }
}

// ecdsaVerifyInvalid has a key for each item, and signatures of other digests.
func ecdsaVerifyInvalid(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	sigs, digests := new(device.Batch), RandomBatch(r.items, sha256.Size)
	if err := r.curve.Sign(ctx, r.dev, sigs, keys.private, RandomBatch(r.items, sha256.Size), ecdsaOptions); err != nil {
		return nil, err
	}
	theirs := func(i int) error { return checkECDSA(r.curve, keys.public.At(i), digests.At(i), sigs.At(i)) }
	var verdicts error
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			verdicts = r.curve.Verify(ctx, dev, keys.public, digests, sigs, ecdsaOptions)
			return call.Fatal(verdicts)
		},
		Check: func(i int) error {
			return agree(errors.Is(device.ItemErr(verdicts, i), curve.ErrSignature) && errors.Is(theirs(i), errMismatch))
		},
		Go: func(i int) { _ = theirs(i) },
	}, nil
}

// ecdsaVerifyShared has one key for all items.
func ecdsaVerifyShared(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	return ecdsaVerify(ctx, r, keys.first())
}

// ecdsaVerify has a key for each item.
func ecdsaVerify(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	sigs, digests, options := new(device.Batch), RandomBatch(r.items, sha256.Size), ecdsaOptionsOf(r)
	return verifying(ctx, r, ecdsaSigning(r, keys, sigs, digests), func(ctx context.Context, dev *device.Device) error {
		return r.curve.Verify(ctx, dev, keys.public, digests, sigs, options)
	})
}

// ecdsaRecover has a key for each item.
func ecdsaRecover(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	recovered, sigs, digests := new(device.Batch), new(device.Batch), RandomBatch(r.items, sha256.Size)
	if err := r.curve.Sign(ctx, r.dev, sigs, keys.private, digests, recoverableOptions); err != nil {
		return nil, err
	}
	theirs := func(i int) error { return checkRecoverable(r.curve, keys.public.At(i), digests.At(i), sigs.At(i)) }
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			return r.curve.Recover(ctx, dev, recovered, digests, sigs, nil)
		},
		Check: func(i int) error { return cmp.Or(agree(bytes.Equal(recovered.At(i), keys.public.At(i))), theirs(i)) },
		Go:    func(i int) { _ = theirs(i) },
	}, nil
}

// checkerOf returns Go's check of a signature in the options' encoding.
func checkerOf(options *curve.Options) func(c *curve.Curve, public, digest, sig []byte) error {
	switch {
	case options.Recoverable:
		return checkRecoverable
	case options.P1363:
		return checkECDSA
	}
	return checkDER
}

// checkRecoverable recovers the key with dcrd. Go has no recovery on the other curves, so there it
// verifies r and s, which is nearly as much work.
func checkRecoverable(c *curve.Curve, public, digest, sig []byte) error {
	const offset = 27 // dcrd's form begins with the recovery id plus this
	rs, id := sig[:len(sig)-1], sig[len(sig)-1]
	if c != curve.Secp256k1() {
		return checkECDSA(c, public, digest, rs)
	}
	key, _, err := dcrd.RecoverCompact(append([]byte{offset + id}, rs...), digest)
	if err != nil {
		return err
	}
	return agree(bytes.Equal(key.SerializeUncompressed(), public))
}

// checkECDSA verifies a signature with crypto/ecdsa, or on secp256k1 with dcrd.
func checkECDSA(c *curve.Curve, public, digest, sig []byte) error {
	if c == curve.Secp256k1() {
		key, err := secp256k1.ParsePubKey(public)
		if err != nil {
			return err
		}
		var r, s secp256k1.ModNScalar
		overflow := r.SetByteSlice(sig[:len(sig)/2]) || s.SetByteSlice(sig[len(sig)/2:])
		return agree(!overflow && dcrd.NewSignature(&r, &s).Verify(digest, key))
	}
	key, err := c.ParsePublicKey(public)
	if err != nil {
		return err
	}
	r, s := splitP1363(sig)
	return agree(ecdsa.Verify(key, digest, r, s))
}

// checkDER is checkECDSA for a signature in DER.
func checkDER(c *curve.Curve, public, digest, sig []byte) error {
	if c == curve.Secp256k1() {
		key, keyErr := secp256k1.ParsePubKey(public)
		parsed, sigErr := dcrd.ParseDERSignature(sig)
		if err := errors.Join(keyErr, sigErr); err != nil {
			return err
		}
		return agree(parsed.Verify(digest, key))
	}
	key, err := c.ParsePublicKey(public)
	if err != nil {
		return err
	}
	return agree(ecdsa.VerifyASN1(key, digest, sig))
}
