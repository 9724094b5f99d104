package catalog

import (
	"context"
	"crypto/sha256"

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
		{pattern: schnorrPrefix + "sign", prepare: withKeyPairs(schnorrSign)},
		{pattern: schnorrPrefix + "sign-each", prepare: withKeyPairs(schnorrSignEach)},
		{pattern: schnorrPrefix + "sign-aux", prepare: withKeyPairs(schnorrSignAux)},
		{pattern: schnorrPrefix + "pubkey", prepare: withKeyPairs(schnorrPublicKey)},
		{pattern: schnorrPrefix + "verify", prepare: withKeyPairs(schnorrVerify)},
	},
}

// schnorrSign signs messages of 32 bytes with one key. btcec is spared its verification of each
// signature, since hedged ones get none here either.
func schnorrSign(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	bind := func(dev *device.Device) (*schnorr.Key, error) { return schnorr.NewKey(dev, keys.private.At(0)) }
	private, public := btcec.PrivKeyFromBytes(keys.private.At(0))
	sigs, messages := new(device.Batch), RandomBatch(r.items, sha256.Size)
	return &Workload{
		Run:   WithKey(bind, func(ctx context.Context, key *schnorr.Key) error { return key.SignBatch(ctx, sigs, messages, nil) }),
		Check: func(i int) error { return checkSchnorr(btcschnorr.SerializePubKey(public), messages.At(i), sigs.At(i)) },
		Go:    func(i int) { schnorrSignInGo(private, messages.At(i)) },
	}, nil
}

func schnorrSignInGo(private *btcec.PrivateKey, message []byte) {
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

// schnorrVerify has a key for each item.
func schnorrVerify(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	public, sigs, messages := new(device.Batch), new(device.Batch), RandomBatch(r.items, sha256.Size)
	if err := schnorr.PublicKeys(ctx, r.dev, public, keys.private); err != nil {
		return nil, err
	}
	return verifying(ctx, r, schnorrSigning(keys.private, public.At, sigs, messages), func(ctx context.Context, dev *device.Device) error {
		return schnorr.Verify(ctx, dev, public, messages, sigs)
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
	return agree(parsed.Verify(message, key))
}
