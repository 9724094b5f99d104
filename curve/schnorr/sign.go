package schnorr

import (
	"context"
	"crypto"
	"crypto/subtle"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Sign sets sigs[i] to the signature of messages[i] under privateKeys[i]. A key out of range fails
// with [curve.ErrPrivateKey].
//
// It first computes the public keys, which doubles the work unless the key is a [device.Repeat].
func Sign(ctx context.Context, dev *device.Device, sigs, privateKeys, messages *device.Batch, opts crypto.SignerOpts) error {
	o, given := newSigning(dev, messages, opts)
	given.Inputs = append(given.Inputs, call.Input{Name: "private keys", Batch: privateKeys})
	if given.Refusal == nil && privateKeys.Len() > 0 && privateKeys.Len() == messages.Len() { // or there is nothing to sign
		var wipe func()
		o.keys, wipe, given.Refusal = newKeyPairs(ctx, dev, privateKeys)
		defer wipe()
	}
	return o.run(ctx, given, sigs)
}

// signShape is a kind of signing.
type signShape struct {
	hashesOnHost bool // the message does not have 32 bytes, and never reaches the device
}

func (s signShape) Name() string {
	return program.Describe("BIP-340 signing", map[string]bool{"hashes on the host": s.hashesOnHost})
}

func (signShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return ec.FixedPointVariants(method)
}

// signOperation is a call of BIP-340's signing, with the key d of the point P:
//
//	r = x(k·G),    s = k + e·d mod n,    e = hash_challenge(r ‖ P ‖ m).
//
// Two signatures with one nonce, or with nearly equal ones, give the key away. So the nonce is derived
// twice, once for r and once for s, and the two must agree. A copy that a fault has changed, or has
// exchanged for another item's, is then never used.
type signOperation struct {
	ctx      context.Context // ends the hash of a long message
	dev      *device.Device
	hash     crypto.Hash
	keys     keyPairs
	messages *batch.Batch
	masks    masks
}

// newSigning returns an operation that lacks only its keys, and its call.
func newSigning(dev *device.Device, messages *device.Batch, opts crypto.SignerOpts) (*signOperation, call.Call) {
	options, badOptions := optionsOf(opts)
	o := &signOperation{dev: dev, hash: options.Hash}
	given := call.Call{Device: dev, Inputs: []call.Input{{Name: "messages", Batch: messages}}, Refusal: badOptions}
	if options.Aux != nil {
		o.masks.aux = call.Contents(options.Aux)
		given.Inputs = append(given.Inputs, call.Input{Name: "items of auxiliary data", Batch: options.Aux})
	}
	return o, given
}

func (o *signOperation) run(ctx context.Context, given call.Call, sigs *device.Batch) error {
	defer clear(o.masks.hedged[:])
	if err := o.masks.hedge(dss.Hedged.Seed()); err != nil {
		return call.Refuse(sigs, err)
	}
	return call.Run(ctx, given, sigs, func(int) call.Operation[signShape] {
		o.ctx, o.messages = ctx, call.Contents(given.Inputs[0].Batch)
		return o
	})
}

func (o *signOperation) Alike() bool { return o.messages.OneWidth() }

func (o *signOperation) Shape(i int) (signShape, error) {
	return signShape{hashesOnHost: len(o.messages.At(i)) != size}, nil
}

func (o *signOperation) Room(int) int { return 2 * size }

func (o *signOperation) Check(i int) error {
	if err := o.keys.check(i); err != nil {
		return err
	}
	if err := o.masks.check(i); err != nil {
		return err
	}
	return call.CheckDigestSize(o.hash, o.messages.At(i))
}

func (o *signOperation) Program(s signShape, items batch.Items, v program.Variant) *program.Program {
	b := ec.Secp256k1().NewBuilder(v)
	if s.hashesOnHost {
		b.HostBytes = o.messages.Longest(items)
		o.multiplyOnDevice(b)
	} else {
		o.signOnDevice(b)
	}
	return b.Program
}

// pointOf returns R = k'·G. It fails the item if k' = 0.
func pointOf(b *ec.Builder, k program.Num) (r, lowY program.Num) {
	return b.XAndLowY(b.MultiplyGenerator(k), dss.ErrUnlucky)
}

// signOnDevice builds the whole algorithm, for messages of 32 bytes.
func (o *signOperation) signOnDevice(b *ec.Builder) {
	d, public := b.Number(program.ValuesOf(o.keys.Batch, pairSize)).Halves()
	message := b.Number(program.Values{At: o.messages.At, Size: size})
	t := b.Input(size, o.maskedKey)

	rand := b.TaggedHashes(2, nonceTag.words(), t, public, message) // rand = hash_nonce(t ‖ P ‖ m)
	k := b.Remainder(rand[0], b.Order)                              // k' = rand mod n
	r, lowY := pointOf(b, k)
	e := b.TaggedHashes(1, challengeTag.words(), r, public, message)[0]
	b.Output = b.Concatenate(r, b.SchnorrResponse(k, rand[1], lowY, e, d))
	b.Take = func(_ int, sig, room []byte) (int, error) { return copy(room, sig), nil }
}

// multiplyOnDevice builds only k'·G. The host derives k' before that, and does the rest afterwards.
func (o *signOperation) multiplyOnDevice(b *ec.Builder) {
	k := b.Input(size, o.nonce)
	r, lowY := pointOf(b, k)
	b.Output = b.Concatenate(k, r, lowY)
	b.Take = func(i int, output, room []byte) (int, error) {
		return o.finish(i, room, output[:size], output[size:2*size], output[2*size:])
	}
}

func (o *signOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	k := make([]byte, size)
	defer clear(k)
	if err := o.nonce(i, k); err != nil {
		return 0, err
	}
	point, err := ec.Secp256k1().Host.Combine(k, nil, nil) // R = k'·G; fail if k' = 0
	if err != nil || ec.IsInfinity(point) {
		return 0, dss.ErrUnlucky
	}
	return o.finish(i, room, k, point[1:1+size], point[1+size:])
}

// finish writes item i's signature, given the nonce that was multiplied and its point (r, y).
//
// It derives the nonce again only after the challenge, so that a message cannot change unnoticed
// between its hash for the one and its hash for the other.
func (o *signOperation) finish(i int, room, multiplied, r, y []byte) (int, error) {
	e, err := challenge(o.ctx, r, o.keys.public(i), o.messages.At(i))
	if err != nil {
		return 0, err
	}
	var nonce [size]byte
	defer clear(nonce[:])
	if err := o.nonce(i, nonce[:]); err != nil {
		return 0, err
	}
	if subtle.ConstantTimeCompare(nonce[:], multiplied) != 1 {
		return 0, program.ErrFault
	}
	negateIfOdd(nonce[:], y) // k = k' or n - k'

	var k, d scalar
	defer k.Zero()
	defer d.Zero()
	k.SetBytes(&nonce)
	d.SetBytes((*[size]byte)(o.keys.private(i)))
	s := e.Mul(&d).Add(&k) // s = k + e·d
	copy(room, r)
	s.PutBytesUnchecked(room[size:])
	return 2 * size, nil
}

// NeedsConfirming is true if the auxiliary data is given. A second call may then have the same nonce,
// and a signature with a faulty r or e would give the key away beside the good one.
func (o *signOperation) NeedsConfirming() bool { return o.masks.aux != nil }

// Confirm verifies the signatures.
func (o *signOperation) Confirm(ctx context.Context, sigs *device.Batch) error {
	publicKeys := device.Repeat(o.keys.public(0), sigs.Len())
	if !o.keys.Shared() {
		publicKeys = new(device.Batch)
		publicKeys.Grow(sigs.Len(), sigs.Len()*size)
		for i := range sigs.Len() {
			publicKeys.Append(o.keys.public(i))
		}
	}
	v := &verifyOperation{secret: true}
	return v.run(ctx, o.dev, publicKeys, call.BatchOf(o.messages), sigs)
}

// ConfirmsOnCPU verifies item i's signature.
func (o *signOperation) ConfirmsOnCPU(i int, sig []byte) bool {
	return verifyOnCPU(o.ctx, o.keys.public(i), o.messages.At(i), sig) == nil
}
