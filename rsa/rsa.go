// Package rsa does batches of RSA: PKCS #1 v1.5 and PSS signatures, OAEP, and the raw
// operations, for keys of 1024 to 8192 bits.
//
// It takes its keys, options and errors from crypto/rsa, and shares no top-level name with it.
// Signature options are a [crypto.Hash] for PKCS #1 v1.5, or a [*rsa.PSSOptions] for PSS.
// Functions that take a slice of keys accept one key for all items, or one for each.
//
// Private operations run in constant time, and each result is checked with the public key
// before it is released. Those on inputs that others choose are also blinded.
package rsa

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"io"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// SignBatch sets sigs[i] to the signature of digests[i].
func (k *Key) SignBatch(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	return SignEach(ctx, []*Key{k}, sigs, digests, opts)
}

// SignEach sets sigs[i] to the signature of digests[i] under keys[i]. The keys may differ in
// size, and must belong to one device.
func SignEach(ctx context.Context, keys []*Key, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	return sign(ctx, keys, sigs, digests, opts, func(_ int, salt []byte) { _, _ = rand.Read(salt) })
}

func sign(ctx context.Context, keys []*Key, sigs, digests *device.Batch, opts crypto.SignerOpts, salt func(i int, salt []byte)) error {
	p, err := newPadding(opts)
	if err != nil {
		return batch.Refuse(raw(sigs), err)
	}
	c := &privateCall{keys: keys, encode: func(i int, key *Key, block []byte) error {
		if p.pss {
			return p.encodePSS(block, key.bits, digests.At(i), i, salt)
		}
		return p.encodePKCS1(block, digests.At(i))
	}}
	return c.run(ctx, raw(sigs), batch.Named{Name: "digests", Batch: raw(digests)})
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches; a lone call does
// not wait for others. It ignores random, and takes PSS salts from crypto/rand.
func (k *Key) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	p, err := newPadding(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(p.scheme, digest, func(out, in *batch.Batch) error {
		return k.SignBatch(context.Background(), (*device.Batch)(out), (*device.Batch)(in), opts)
	})
}

// Verify checks that sigs[i] is a signature of digests[i] under keys[i]. It returns nil only if
// all are valid; [device.ItemErr] gives the verdict on each. A signature that is not valid
// fails with [rsa.ErrVerification].
func Verify(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	p, err := newPadding(opts)
	if err != nil {
		return err
	}
	c := &publicCall{keys: keys, tooLarge: rsa.ErrVerification}
	c.encode = func(i int, block []byte) error {
		if err := p.checkDigest(digests.At(i)); err != nil {
			return err
		}
		if len(sigs.At(i)) != len(block) {
			return rsa.ErrVerification
		}
		copy(block, sigs.At(i))
		return nil
	}
	c.decode = func(i int, block []byte) error {
		if p.pss && p.matchesPSS(block, c.key(i).N.BitLen(), digests.At(i)) || !p.pss && p.matchesPKCS1(block, digests.At(i)) {
			return nil
		}
		return rsa.ErrVerification
	}
	return c.run(ctx, dev, new(batch.Batch), batch.Named{Name: "digests", Batch: raw(digests)}, batch.Named{Name: "signatures", Batch: raw(sigs)})
}

// Encrypt sets out[i] to the OAEP encryption of messages[i] under keys[i].
func Encrypt(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, messages *device.Batch, opts *rsa.OAEPOptions) error {
	return encrypt(ctx, dev, keys, out, messages, opts, func(_ int, seed []byte) { _, _ = rand.Read(seed) })
}

func encrypt(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, messages *device.Batch, opts *rsa.OAEPOptions, seed func(i int, seed []byte)) error {
	o, err := newOAEP(opts)
	if err != nil {
		return batch.Refuse(raw(out), err)
	}
	c := &publicCall{keys: keys, secret: true, encode: func(i int, block []byte) error { return o.encode(block, messages.At(i), i, seed) }}
	return c.run(ctx, dev, raw(out), batch.Named{Name: "messages", Batch: raw(messages)})
}

// DecryptOAEP sets out[i] to the decryption of ciphertexts[i]. Whatever is wrong with a
// ciphertext, its item fails with [rsa.ErrDecryption].
func (k *Key) DecryptOAEP(ctx context.Context, out, ciphertexts *device.Batch, opts *rsa.OAEPOptions) error {
	o, err := newOAEP(opts)
	if err != nil {
		return batch.Refuse(raw(out), err)
	}
	c := &privateCall{keys: []*Key{k}, blinded: true, decode: o.decode, encode: func(i int, key *Key, block []byte) error {
		if ciphertext := ciphertexts.At(i); len(ciphertext) > len(block) || place(block, ciphertext, key.n.bytes) != nil {
			return rsa.ErrDecryption
		}
		return nil
	}}
	return c.run(ctx, raw(out), batch.Named{Name: "ciphertexts", Batch: raw(ciphertexts)})
}

// RawPublic sets out[i] = in[i]^e mod n under keys[i], with no padding. It is a building block
// for protocols such as blind signatures, and no encryption. An input must be below n.
func RawPublic(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, out, in *device.Batch) error {
	c := &publicCall{keys: keys, secret: true, tooLarge: errTooLarge, encode: func(i int, block []byte) error { return place(block, in.At(i), nil) }}
	return c.run(ctx, dev, raw(out), batch.Named{Name: "inputs", Batch: raw(in)})
}

// RawPrivate sets out[i] = in[i]^d mod n, with no padding: BlindSign of RFC 9474. Whoever may
// choose the inputs can sign and decrypt anything, so use such a key for nothing else. An input
// must be below n.
func (k *Key) RawPrivate(ctx context.Context, out, in *device.Batch) error {
	c := &privateCall{keys: []*Key{k}, blinded: true, encode: func(i int, key *Key, block []byte) error { return place(block, in.At(i), key.n.bytes) }}
	return c.run(ctx, raw(out), batch.Named{Name: "inputs", Batch: raw(in)})
}

var errTooLarge = errors.New("the input is not below the modulus")

// place copies a number into block, if it fits and, unless modulus is nil, is below that.
func place(block, value, modulus []byte) error {
	if !nat.IsZero(value[:max(0, len(value)-len(block))]) || modulus != nil && !nat.Less(value, modulus) {
		return errTooLarge
	}
	program.Align(block, value)
	return nil
}

func raw(b *device.Batch) *batch.Batch { return (*batch.Batch)(b) }
