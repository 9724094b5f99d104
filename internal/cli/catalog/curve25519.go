package catalog

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdh"
	stded25519 "crypto/ed25519"
	"errors"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
)

var curve25519Scheme = scheme{
	isCurve: true,
	entries: []entry{
		{pattern: "x25519-ecdh", prepare: x25519ECDH},
		{pattern: "x25519-pubkey", prepare: x25519PublicKey},
		{pattern: "ed25519-pubkey", prepare: withEd25519Pairs(ed25519PublicKey)},
		{pattern: "ed25519-sign", prepare: withEd25519Pairs(ed25519Sign)},
		{pattern: "ed25519-sign-each", prepare: withEd25519Pairs(ed25519SignEach)},
		{pattern: "ed25519-verify", prepare: withEd25519Pairs(ed25519Verify(ed25519.VerifyEach))},
		{pattern: "ed25519-verify-zip215", prepare: withEd25519Pairs(ed25519Verify(ed25519.VerifyZIP215))},
		{pattern: "ed25519-verify-shared", prepare: withEd25519Pairs(ed25519VerifyShared)},
	},
}

const x25519Size, ed25519MessageSize = 32, 32

// bytesWorkload expects run to set out[i] to what theirs returns.
func bytesWorkload(run RunFunc, out *device.Batch, theirs func(i int) ([]byte, error)) *Workload {
	return &Workload{
		Run: run,
		Check: func(i int) error {
			want, err := theirs(i)
			if err != nil {
				return err
			}
			return agree(bytes.Equal(out.At(i), want))
		},
		Go: func(i int) { _, _ = theirs(i) },
	}
}

// x25519ECDH has a private key and a peer for each item. Go's time is that of two ladders, since
// crypto/ecdh derives the public key of every private key that it is given.
func x25519ECDH(ctx context.Context, r request) (*Workload, error) {
	own, peers, out := RandomBatch(r.items, x25519Size), new(device.Batch), new(device.Batch)
	if err := x25519.GenerateKeys(ctx, r.dev, out, peers, r.items); err != nil {
		return nil, err
	}
	run := func(ctx context.Context, dev *device.Device) error { return x25519.ECDH(ctx, dev, out, own, peers) }
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		key, keyErr := ecdh.X25519().NewPrivateKey(own.At(i))
		peer, peerErr := ecdh.X25519().NewPublicKey(peers.At(i))
		if err := errors.Join(keyErr, peerErr); err != nil {
			return nil, err
		}
		return key.ECDH(peer)
	}), nil
}

func x25519PublicKey(_ context.Context, r request) (*Workload, error) {
	private, out := RandomBatch(r.items, x25519Size), new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error { return x25519.PublicKeys(ctx, dev, out, private) }
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		key, err := ecdh.X25519().NewPrivateKey(private.At(i))
		if err != nil {
			return nil, err
		}
		return key.PublicKey().Bytes(), nil
	}), nil
}

type pairsFunc func(context.Context, request, keyPairs) (*Workload, error)

// withEd25519Pairs passes prepare a fresh key pair for each item.
func withEd25519Pairs(prepare pairsFunc) prepareFunc {
	return func(ctx context.Context, r request) (*Workload, error) {
		keys := keyPairs{private: new(device.Batch), public: new(device.Batch)}
		if err := ed25519.GenerateKeys(ctx, r.dev, keys.private, keys.public, r.items); err != nil {
			return nil, err
		}
		return prepare(ctx, r, keys)
	}
}

func ed25519PublicKey(_ context.Context, _ request, keys keyPairs) (*Workload, error) {
	out := new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return ed25519.PublicKeys(ctx, dev, out, keys.private)
	}
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		return stded25519.NewKeyFromSeed(keys.private.At(i)[:stded25519.SeedSize])[stded25519.SeedSize:], nil
	}), nil
}

// ed25519Sign has one key for all items.
func ed25519Sign(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	return ed25519SignEach(ctx, r, keys.first())
}

func ed25519SignEach(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	sigs, messages := new(device.Batch), RandomBatch(r.items, ed25519MessageSize)
	run := func(ctx context.Context, dev *device.Device) error {
		return ed25519.SignEach(ctx, dev, sigs, keys.private, messages, nil)
	}
	return bytesWorkload(run, sigs, func(i int) ([]byte, error) { return stded25519.Sign(keys.private.At(i), messages.At(i)), nil }), nil
}

// ed25519VerifyShared has one key for all items.
func ed25519VerifyShared(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	return ed25519Verify(ed25519.VerifyEach)(ctx, r, keys.first())
}

// ed25519Verify has a key for each item.
func ed25519Verify(verify func(ctx context.Context, dev *device.Device, keys, messages, sigs *device.Batch, opts crypto.SignerOpts) error) pairsFunc {
	return func(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
		sigs, messages := new(device.Batch), RandomBatch(r.items, ed25519MessageSize)
		signing := &Workload{
			Run: func(ctx context.Context, dev *device.Device) error {
				return ed25519.SignEach(ctx, dev, sigs, keys.private, messages, nil)
			},
			Check: func(i int) error { return agree(stded25519.Verify(keys.public.At(i), messages.At(i), sigs.At(i))) },
		}
		return verifying(ctx, r, signing, func(ctx context.Context, dev *device.Device) error {
			return verify(ctx, dev, keys.public, messages, sigs, nil)
		})
	}
}
