package catalog

import (
	"context"
	"crypto"
	"crypto/ecdh"
	stded25519 "crypto/ed25519"
	"crypto/rand"
	"crypto/sha512"
	"errors"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
)

var curve25519Scheme = scheme{
	isCurve: true,
	entries: []entry{
		{pattern: "x25519-ecdh(-shared)?", prepare: x25519ECDH},
		{pattern: "x25519-pubkey", prepare: x25519PublicKey},
		{pattern: "x25519-keygen", prepare: x25519Keygen},
		{pattern: "ed25519-keygen", prepare: ed25519Keygen},
		{pattern: "ed25519-pubkey", prepare: withEd25519Pairs(ed25519PublicKey)},
		{pattern: "ed25519-sign" + ed25519Suffix, prepare: withEd25519Pairs(ed25519Sign)},
		{pattern: "ed25519-sign-key", prepare: withEd25519Pairs(ed25519SignByKey)},
		{pattern: "ed25519-sign-each", prepare: withEd25519Pairs(ed25519SignEach)},
		{pattern: "ed25519-verify" + ed25519Suffix, prepare: withEd25519Pairs(ed25519Verify(ed25519.VerifyEach))},
		{pattern: "ed25519-verify-zip215", prepare: withEd25519Pairs(ed25519Verify(ed25519.VerifyZIP215))},
		{pattern: "ed25519-verify-shared", prepare: withEd25519Pairs(ed25519VerifyShared)},
	},
}

const x25519Size, ed25519Suffix = 32, "(-ctx|-ph|-long)?"

// ed25519Messages returns the messages and the options that a name asks for.
func ed25519Messages(r request) (*device.Batch, *stded25519.Options) {
	const short = 32
	switch r.lastWord() {
	case "ctx":
		return RandomBatch(r.items, short), &stded25519.Options{Context: "pkgpu"}
	case "ph":
		return RandomBatch(r.items, sha512.Size), &stded25519.Options{Hash: crypto.SHA512}
	case "long":
		return RandomBatch(r.items, longMessage), &stded25519.Options{}
	}
	return RandomBatch(r.items, short), &stded25519.Options{}
}

// x25519ECDH has a peer for each item, and a private key for each or one for all. With the former Go's time is that of
// two ladders, since crypto/ecdh derives the public key of every private key that it is given.
func x25519ECDH(ctx context.Context, r request) (*Workload, error) {
	own, peers, out := RandomBatch(r.items, x25519Size), new(device.Batch), new(device.Batch)
	if err := x25519.GenerateKeys(ctx, r.dev, out, peers, r.items); err != nil {
		return nil, err
	}
	keyInGo := func(i int) (*ecdh.PrivateKey, error) { return ecdh.X25519().NewPrivateKey(own.At(i)) }
	if r.has("shared") {
		key, err := keyInGo(0)
		own, keyInGo = device.Repeat(own.At(0), r.items), func(int) (*ecdh.PrivateKey, error) { return key, err }
	}
	run := func(ctx context.Context, dev *device.Device) error { return x25519.ECDH(ctx, dev, out, own, peers) }
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		key, keyErr := keyInGo(i)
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
	return bytesWorkload(run, out, func(i int) ([]byte, error) { return x25519PublicInGo(private.At(i)) }), nil
}

func x25519PublicInGo(private []byte) ([]byte, error) {
	key, err := ecdh.X25519().NewPrivateKey(private)
	if err != nil {
		return nil, err
	}
	return key.PublicKey().Bytes(), nil
}

func x25519Keygen(_ context.Context, r request) (*Workload, error) {
	return keygenWorkload(r, x25519.GenerateKeys, x25519PublicInGo, func() { _, _ = ecdh.X25519().GenerateKey(rand.Reader) }), nil
}

func ed25519Keygen(_ context.Context, r request) (*Workload, error) {
	return keygenWorkload(r, ed25519.GenerateKeys, ed25519PublicInGo, func() { _, _, _ = stded25519.GenerateKey(rand.Reader) }), nil
}

func ed25519PublicInGo(private []byte) ([]byte, error) {
	return stded25519.NewKeyFromSeed(private[:stded25519.SeedSize])[stded25519.SeedSize:], nil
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
	return bytesWorkload(run, out, func(i int) ([]byte, error) { return ed25519PublicInGo(keys.private.At(i)) }), nil
}

// ed25519Sign has one key for all items.
func ed25519Sign(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	return ed25519SignEach(ctx, r, keys.first())
}

// ed25519SignByKey is that through a Key.
func ed25519SignByKey(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	private, sigs := stded25519.PrivateKey(keys.private.At(0)), new(device.Batch)
	messages, options := ed25519Messages(r)
	run := WithKey(
		func(dev *device.Device) (*ed25519.Key, error) { return ed25519.NewKey(dev, private) },
		func(ctx context.Context, key *ed25519.Key) error { return key.SignBatch(ctx, sigs, messages, options) })
	return bytesWorkload(run, sigs, func(i int) ([]byte, error) { return private.Sign(nil, messages.At(i), options) }), nil
}

func ed25519SignEach(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	sigs := new(device.Batch)
	messages, options := ed25519Messages(r)
	run := func(ctx context.Context, dev *device.Device) error {
		return ed25519.SignEach(ctx, dev, sigs, keys.private, messages, options)
	}
	return bytesWorkload(run, sigs, func(i int) ([]byte, error) {
		return stded25519.PrivateKey(keys.private.At(i)).Sign(nil, messages.At(i), options)
	}), nil
}

// ed25519VerifyShared has one key for all items.
func ed25519VerifyShared(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
	return ed25519Verify(ed25519.VerifyEach)(ctx, r, keys.first())
}

// ed25519Verify has a key for each item.
func ed25519Verify(verify func(ctx context.Context, dev *device.Device, keys, messages, sigs *device.Batch, opts crypto.SignerOpts) error) pairsFunc {
	return func(ctx context.Context, r request, keys keyPairs) (*Workload, error) {
		sigs := new(device.Batch)
		messages, options := ed25519Messages(r)
		signing := &Workload{
			Run: func(ctx context.Context, dev *device.Device) error {
				return ed25519.SignEach(ctx, dev, sigs, keys.private, messages, options)
			},
			Check: func(i int) error {
				return stded25519.VerifyWithOptions(keys.public.At(i), messages.At(i), sigs.At(i), options)
			},
		}
		return verifying(ctx, r, signing, func(ctx context.Context, dev *device.Device) error {
			return verify(ctx, dev, keys.public, messages, sigs, options)
		})
	}
}
