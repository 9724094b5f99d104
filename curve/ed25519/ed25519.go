// Package ed25519 does batches of Ed25519, Ed25519ctx and Ed25519ph, the signatures of RFC 8032.
//
// Keys and signatures have the bytes that they have in crypto/ed25519: a private key is a seed of
// 32 bytes and then its public key. Signatures and verdicts are exactly that package's too.
//
// Options are nil or crypto.Hash(0) for Ed25519, or else a [*ed25519.Options]. Ed25519ph takes the
// hash [crypto.SHA512], and each message is then a digest. Otherwise a message may have any length.
//
// No branch or address depends on a private key or a nonce. Every signature is checked before its
// release, since a faulty one beside a good one would give the key away.
package ed25519

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"errors"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// The ways in which an item can fail.
var (
	ErrPrivateKey = errors.New("the private key is not a seed of 32 bytes followed by its own public key")
	ErrPublicKey  = newVerdict("the public key does not have 32 bytes, or is not on the curve")
	ErrSignature  = newVerdict("the signature is not valid")
)

// size is that of a seed, a point or a scalar.
const size = curve25519.Size

// SignEach sets sigs[i] to the signature of messages[i] under privateKeys[i]. A key whose public half
// is wrong fails with [ErrPrivateKey], since signing with it could give the key away. That check
// takes a second multiplication, so one key for all items should be a [Key] or a [device.Repeat].
func SignEach(ctx context.Context, dev *device.Device, sigs, privateKeys, messages *device.Batch, opts crypto.SignerOpts) error {
	inputs := []call.Input{{Name: "messages", Batch: messages}, {Name: "private keys", Batch: privateKeys}}
	return sign(ctx, call.Call{Device: dev, Inputs: inputs}, sigs, opts, func() signers {
		return signersOf(call.Contents(privateKeys))
	})
}

// VerifyEach checks that sigs[i] is a signature of messages[i] under publicKeys[i]. It returns nil
// only if all are valid; [device.ItemErr] gives the verdict on each. A signature that is not valid
// fails with [ErrSignature], and a bad key with [ErrPublicKey].
//
// Each verdict is that of [ed25519.VerifyWithOptions], whatever else is in the batch. A large batch
// takes less work if its key is a [device.Repeat].
func VerifyEach(ctx context.Context, dev *device.Device, publicKeys, messages, sigs *device.Batch, opts crypto.SignerOpts) error {
	return new(verifyOperation).run(ctx, dev, publicKeys, messages, sigs, opts)
}

// VerifyZIP215 is [VerifyEach] by the rules of Zcash's ZIP 215, which consensus protocols use. It
// accepts all that VerifyEach does. It also accepts a signature whose R is not encoded canonically,
// or whose equation is off by a point of small order.
func VerifyZIP215(ctx context.Context, dev *device.Device, publicKeys, messages, sigs *device.Batch, opts crypto.SignerOpts) error {
	o := &verifyOperation{verifyShape: verifyShape{zip215: true}}
	return o.run(ctx, dev, publicKeys, messages, sigs, opts)
}

// PublicKeys sets out[i] to the public key of privateKeys[i], which may also be a seed alone. A whole
// key whose public half is wrong fails with [ErrPrivateKey].
func PublicKeys(ctx context.Context, dev *device.Device, out, privateKeys *device.Batch) error {
	return derivePublicKeys(ctx, dev, out, privateKeys, privateKeys.At)
}

// GenerateKeys fills the two batches with n key pairs, drawn from crypto/rand. Each item converts to an
// [ed25519.PrivateKey] or an [ed25519.PublicKey]. After any error both batches are empty.
func GenerateKeys(ctx context.Context, dev *device.Device, privateKeys, publicKeys *device.Batch, n int) error {
	pairs := call.KeyPairs{Device: dev, Private: privateKeys, Public: publicKeys, Size: ed25519.PrivateKeySize}
	return pairs.Generate(ctx, n, func() error {
		seed := func(i int) []byte { return privateKeys.At(i)[:size] }
		if err := derivePublicKeys(ctx, dev, publicKeys, privateKeys, seed); err != nil {
			return err
		}
		const grain = 4096
		parallel.Each(n, grain, func(i int) { copy(privateKeys.At(i)[size:], publicKeys.At(i)) })
		return nil
	})
}

func newVerdict(text string) error { return batch.Verdict(text) } // so that the documentation shows no internal name
