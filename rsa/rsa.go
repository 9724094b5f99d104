// Package rsa does batches of RSA: PKCS #1 v1.5 and PSS signatures, OAEP, and the raw
// operations, for keys of 1024 to 8192 bits. It also generates such keys.
//
// It takes its keys, options and errors from crypto/rsa, and shares no top-level name with it.
// Signature options are a [crypto.Hash] for PKCS #1 v1.5, or for PSS a [*rsa.PSSOptions] or a
// [*PSSParameters].
// Functions that take a slice of keys accept one key for all items, or one for each.
//
// Private operations run in constant time, and each result is checked with the public key
// before it is released. Those on inputs that others choose are also blinded.
package rsa

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rsa"
	"errors"
	"io"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// SignBatch sets sigs[i] to the signature of digests[i].
func (k *Key) SignBatch(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	return SignEach(ctx, []*Key{k}, sigs, digests, opts)
}

// SignEach sets sigs[i] to the signature of digests[i] under keys[i]. The keys may differ in
// size, and must belong to one device.
func SignEach(ctx context.Context, keys []*Key, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	return sign(ctx, keys, sigs, digests, opts, systemRandom)
}

// sign is RFC 8017, sections 8.1.1 and 8.2.1. Its inputs are hashed and padded, so nobody
// chooses them, and they are not blinded.
func sign(ctx context.Context, keys []*Key, sigs, digests *device.Batch, opts crypto.SignerOpts, salt randomness) error {
	hash, encoding, badOptions := encodingOf(opts, salt)
	o := &privateOperation{keys: keys}
	o.encode = func(i int, key *Key, block []byte) error { // step 1
		if err := call.CheckDigestSize(hash, digests.At(i)); err != nil {
			return err
		}
		return encoding.encode(block, key.bits, i, digests.At(i))
	}
	return o.run(ctx, sigs, call.Input{Name: "digests", Batch: digests}, badOptions)
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches; a lone call does
// not wait for others. It ignores random, and takes PSS salts from crypto/rand.
func (k *Key) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(o, digest, func(sigs, digests *device.Batch) error {
		return k.SignBatch(context.Background(), sigs, digests, opts)
	})
}

// Encrypt sets out[i] to the OAEP encryption of messages[i] under keys[i].
func Encrypt(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, messages *device.Batch, opts *rsa.OAEPOptions) error {
	return encrypt(ctx, dev, keys, out, messages, opts, systemRandom)
}

func encrypt(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, messages *device.Batch, opts *rsa.OAEPOptions, seed randomness) error {
	padding, badOptions := newOAEP(opts, seed)
	o := &publicOperation{keys: keys}
	o.encode = func(i int, block []byte) error { return padding.encode(block, i, messages.At(i)) }
	return o.run(ctx, dev, out, badOptions, call.Input{Name: "messages", Batch: messages})
}

// DecryptOAEP sets out[i] to the decryption of ciphertexts[i]. Whatever is wrong with a
// ciphertext, its item fails with [rsa.ErrDecryption].
func (k *Key) DecryptOAEP(ctx context.Context, out, ciphertexts *device.Batch, opts *rsa.OAEPOptions) error {
	padding, badOptions := newOAEP(opts, nil)
	o := &privateOperation{keys: []*Key{k}, blinding: systemRandom, decode: padding.decode}
	o.encode = func(i int, key *Key, block []byte) error {
		// RFC 8017, section 7.1.2, steps 1.b and 2.b. As in crypto/rsa, leading zeros may be missing.
		ciphertext := ciphertexts.At(i)
		if len(ciphertext) > len(block) || !nat.Less(ciphertext, key.n.bytes) {
			return rsa.ErrDecryption
		}
		program.Align(block, ciphertext)
		return nil
	}
	return o.run(ctx, out, call.Input{Name: "ciphertexts", Batch: ciphertexts}, badOptions)
}

var errTooLarge = errors.New("the input is not below the modulus")

// RawPublic sets out[i] = in[i]^e mod n under keys[i], with no padding. It is a building block
// for protocols such as blind signatures, and no encryption. An input must be below n.
func RawPublic(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, in *device.Batch) error {
	o := &publicOperation{keys: keys}
	o.encode = func(i int, block []byte) error {
		value, fits := nat.Within(in.At(i), len(block))
		if !fits {
			return errTooLarge
		}
		program.Align(block, value)
		return nil
	}
	return o.run(ctx, dev, out, nil, call.Input{Name: "inputs", Batch: in})
}

// RawPrivate sets out[i] = in[i]^d mod n, with no padding: BlindSign of RFC 9474. Whoever may
// choose the inputs can sign and decrypt anything, so use such a key for nothing else. An input
// must be below n.
func (k *Key) RawPrivate(ctx context.Context, out, in *device.Batch) error {
	o := &privateOperation{keys: []*Key{k}, blinding: systemRandom}
	o.encode = func(i int, key *Key, block []byte) error {
		if !nat.Less(in.At(i), key.n.bytes) {
			return errTooLarge
		}
		program.Align(block, in.At(i))
		return nil
	}
	return o.run(ctx, out, call.Input{Name: "inputs", Batch: in}, nil)
}
