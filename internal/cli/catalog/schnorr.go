package catalog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/btcsuite/btcd/btcec/v2"
	btcschnorr "github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
)

const schnorrPrefix = `(?P<curve>secp256k1)-schnorr-`

var schnorrScheme = scheme{
	isCurve: true,
	entries: []entry{
		{pattern: schnorrPrefix + "sign(-long)?", prepare: withKeyPairs(schnorrSign)},
		{pattern: schnorrPrefix + "sign-each", prepare: withKeyPairs(schnorrSignEach)},
		{pattern: schnorrPrefix + "sign-aux", prepare: withKeyPairs(schnorrSignAux)},
		{pattern: schnorrPrefix + "pubkey", prepare: withKeyPairs(schnorrPublicKey)},
		{pattern: schnorrPrefix + "verify(-shared|-long)?", prepare: withKeyPairs(schnorrVerify)},
	},
}

// schnorrMessages have 32 bytes, or 1 KiB.
func schnorrMessages(r request) *device.Batch {
	if r.has("long") {
		return RandomBatch(r.items, longMessage)
	}
	return RandomBatch(r.items, sha256.Size)
}

// schnorrSign signs with one key. btcec is spared its verification of each
// signature, since hedged ones get none here either.
func schnorrSign(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	bind := func(dev *device.Device) (*schnorr.Key, error) { return schnorr.NewKey(dev, keys.private.At(0)) }
	private, public := btcec.PrivKeyFromBytes(keys.private.At(0))
	sigs, messages := new(device.Batch), schnorrMessages(r)
	return &Workload{
		Run:   WithKey(bind, func(ctx context.Context, key *schnorr.Key) error { return key.SignBatch(ctx, sigs, messages, nil) }),
		Check: func(i int) error { return checkSchnorr(btcschnorr.SerializePubKey(public), messages.At(i), sigs.At(i)) },
		Go:    func(i int) { schnorrSignInGo(private, messages.At(i)) },
	}, nil
}

// schnorrSignInGo is only timed. btcec takes no message but of 32 bytes, so it gets the digest of a long one.
func schnorrSignInGo(private *btcec.PrivateKey, message []byte) {
	if len(message) != sha256.Size {
		message = new(sha256.Sum256(message))[:]
	}
	_, _ = btcschnorr.Sign(private, message, btcschnorr.FastSign(), btcschnorr.CustomNonce([32]byte{}))
}

// schnorrSignEach has a key for each item.
func schnorrSignEach(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	public := func(i int) []byte { return schnorrPublicInGo(keys.private.At(i)) }
	return schnorrSigning(keys.private, public, new(device.Batch), RandomBatch(r.items, sha256.Size)), nil
}

func schnorrSigning(private *device.Batch, public func(i int) []byte, sigs, messages *device.Batch) *Workload {
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			return schnorr.Sign(ctx, dev, sigs, private, messages, nil)
		},
		Check: func(i int) error { return checkSchnorr(public(i), messages.At(i), sigs.At(i)) },
		Go:    func(i int) { schnorrSignInGo(secp256k1.PrivKeyFromBytes(private.At(i)), messages.At(i)) },
	}
}

// schnorrSignAux has one key, and auxiliary data for each item. Both sides verify their signatures.
func schnorrSignAux(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	keys = keys.first()
	private := secp256k1.PrivKeyFromBytes(keys.private.At(0))
	sigs, messages, aux := new(device.Batch), RandomBatch(r.items, sha256.Size), RandomBatch(r.items, sha256.Size)
	run := func(ctx context.Context, dev *device.Device) error {
		return schnorr.Sign(ctx, dev, sigs, keys.private, messages, &schnorr.Options{Aux: aux})
	}
	return bytesWorkload(run, sigs, func(i int) ([]byte, error) {
		sig, err := btcschnorr.Sign(private, messages.At(i), btcschnorr.CustomNonce([32]byte(aux.At(i))))
		if err != nil {
			return nil, err
		}
		return sig.Serialize(), nil
	}), nil
}

func schnorrPublicKey(_ context.Context, _ request, keys keyPairs) (*Workload, error) {
	out := new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return schnorr.PublicKeys(ctx, dev, out, keys.private)
	}
	return bytesWorkload(run, out, func(i int) ([]byte, error) { return schnorrPublicInGo(keys.private.At(i)), nil }), nil
}

func schnorrPublicInGo(private []byte) []byte {
	_, public := btcec.PrivKeyFromBytes(private)
	return btcschnorr.SerializePubKey(public)
}

// schnorrVerify has a key for each item, or one for all.
func schnorrVerify(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	if err := schnorr.PublicKeys(ctx, r.dev, keys.public, keys.private); err != nil {
		return nil, err
	}
	if r.has("shared") {
		keys = keys.first()
	}
	sigs, messages := new(device.Batch), schnorrMessages(r)
	return verifying(ctx, r, schnorrSigning(keys.private, keys.public.At, sigs, messages), func(ctx context.Context, dev *device.Device) error {
		return schnorr.Verify(ctx, dev, keys.public, messages, sigs)
	})
}

// checkSchnorr verifies a signature with btcec.
func checkSchnorr(public, message, sig []byte) error {
	key, err := btcschnorr.ParsePubKey(public)
	if err != nil {
		return err
	}
	parsed, err := btcschnorr.ParseSignature(sig)
	if err != nil {
		return err
	}
	if len(message) != sha256.Size {
		return checkLongSchnorr(key, public, message, sig)
	}
	return agree(parsed.Verify(message, key))
}

// checkLongSchnorr does BIP-340's verification with dcrd's points: s·G - e·P has an even y, and r for its x.
func checkLongSchnorr(key *secp256k1.PublicKey, public, message, sig []byte) error {
	r, tag := sig[:len(sig)/2], sha256.Sum256([]byte("BIP0340/challenge"))
	var s, e secp256k1.ModNScalar
	s.SetByteSlice(sig[len(sig)/2:])
	e.SetBytes(new(sha256.Sum256(slices.Concat(tag[:], tag[:], r, public, message))))

	var P, sG, eP, R secp256k1.JacobianPoint
	key.AsJacobian(&P)
	secp256k1.ScalarBaseMultNonConst(&s, &sG)
	secp256k1.ScalarMultNonConst(e.Negate(), &P, &eP)
	secp256k1.AddNonConst(&sG, &eP, &R)
	R.ToAffine()
	return agree(!R.Y.IsOdd() && bytes.Equal(R.X.Bytes()[:], r))
}
