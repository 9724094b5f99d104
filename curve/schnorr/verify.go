package schnorr

import (
	"bytes"
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Verify checks that sigs[i] is a signature of messages[i] under publicKeys[i]. It returns nil only if
// all are valid; [device.ItemErr] gives the verdict on each. A signature that is not valid fails with an
// error that matches [curve.ErrSignature], and a bad key with one that matches [curve.ErrPoint].
//
// Each item is verified by itself. A large batch is several times faster if its key is a [device.Repeat].
func Verify(ctx context.Context, dev *device.Device, publicKeys, messages, sigs *device.Batch) error {
	return new(verifyOperation).run(ctx, dev, publicKeys, messages, sigs)
}

var (
	errKeyLength = fmt.Errorf("%w: a BIP-340 key has 32 bytes", curve.ErrPoint)
	errSigLength = fmt.Errorf("%w: it does not have 64 bytes", curve.ErrSignature)
	errLargeS    = fmt.Errorf("%w: s is not below the group's order", curve.ErrSignature)
)

// tableFrom is a variable for the tests' sake.
var tableFrom = ec.TableFrom

// verifyShape is a kind of verification.
type verifyShape struct {
	tabled       bool // all items have one key, which gets a table
	hashesOnHost bool // the message does not have 32 bytes, and never reaches the device
}

func (s verifyShape) Name() string {
	return program.Describe("BIP-340 verification", map[string]bool{"one key": s.tabled, "hashes on the host": s.hashesOnHost})
}

func (s verifyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	if s.tabled {
		return ec.FixedPointVariants(method)
	}
	return ec.Variants(t, method)
}

// verifyOperation is a call of BIP-340's verification. With lift_x(x) as the point that has this x
// and an even y, a signature r ‖ s is valid if
//
//	lift_x(r) = s·G - e·P,    P = lift_x(key),    e = hash_challenge(r ‖ key ‖ m).
//
// An r at or above p needs no check of its own, since it is no point's x.
type verifyOperation struct {
	verifyShape
	ctx                  context.Context // ends the hash of a long message
	keys, messages, sigs *batch.Batch
	tabledKey            []byte // uncompressed
	// secret is set for signatures that have not been released, and may be faulty.
	secret bool
}

func (o *verifyOperation) run(ctx context.Context, dev *device.Device, keys, messages, sigs *device.Batch) error {
	inputs := []call.Input{{Name: "messages", Batch: messages}, {Name: "signatures", Batch: sigs}, {Name: "public keys", Batch: keys}}
	return call.Judge(ctx, call.Call{Device: dev, Inputs: inputs}, func(n int) call.Operation[verifyShape] {
		o.ctx, o.keys, o.messages, o.sigs = ctx, call.Contents(keys), call.Contents(messages), call.Contents(sigs)
		if n >= tableFrom && o.keys.Shared() && len(o.keys.At(0)) == size {
			o.tabledKey, _ = ec.Secp256k1().Decode(evenPoint(o.keys.At(0))) // a bad key takes the usual path, and fails there
		}
		o.tabled = o.tabledKey != nil
		return o
	})
}

// evenPoint returns lift_x(x), compressed.
func evenPoint(x []byte) []byte { return append([]byte{ec.CompressedEven}, x...) }

func (o *verifyOperation) Alike() bool { return o.messages.OneWidth() }

func (o *verifyOperation) Shape(i int) (verifyShape, error) {
	return verifyShape{tabled: o.tabled, hashesOnHost: len(o.messages.At(i)) != size}, nil
}

func (o *verifyOperation) Room(int) int { return 0 }

func (o *verifyOperation) Check(i int) error { return checkForms(o.keys.At(i), o.sigs.At(i)) }

func checkForms(key, sig []byte) error {
	switch {
	case len(key) != size:
		return errKeyLength
	case len(sig) != 2*size:
		return errSigLength
	case !nat.Less(sig[size:], ec.Secp256k1().Order):
		return errLargeS
	}
	return nil
}

// minusChallenge fills dst with -e mod n.
func minusChallenge(ctx context.Context, dst, key, message, sig []byte) error {
	e, err := challenge(ctx, sig[:size], key, message)
	e.Negate().PutBytesUnchecked(dst)
	return err
}

func (o *verifyOperation) Program(shape verifyShape, items batch.Items, v program.Variant) *program.Program {
	b := ec.Secp256k1().NewBuilder(v)
	b.Public, b.HostBytes = !o.secret, o.messages.Longest(items)
	r, s := b.Number(program.Values{At: o.sigs.At, Size: 2 * size}).Halves()
	key := b.Number(program.ValuesOf(o.keys, size))
	var zero, even program.Num // which read as 0

	var minusE program.Num
	if shape.hashesOnHost {
		minusE = b.Input(size, func(i int, dst []byte) error {
			return minusChallenge(o.ctx, dst, o.keys.At(i), o.messages.At(i), o.sigs.At(i))
		})
	} else {
		e := b.TaggedHashes(1, challengeTag.words(), r, key, b.Number(program.Values{At: o.messages.At, Size: size}))[0]
		minusE = b.Difference(zero, b.Remainder(e, b.Order), b.Order)
	}

	var product ec.Jacobian
	if shape.tabled {
		product = b.MultiplyFixedVarTime(minusE, o.tabledKey, items.Len())
	} else {
		product = b.MultiplyVarTime(minusE, b.Lift(key, even, curve.ErrPoint))
	}
	b.RequirePoint(b.AddGeneratorVarTime(s, product), r, even, curve.ErrSignature)
	return b.Program
}

func (o *verifyOperation) CPU(ctx context.Context, i int, _ []byte) (int, error) {
	return 0, verifyOnCPU(ctx, o.keys.At(i), o.messages.At(i), o.sigs.At(i))
}

// verifyOnCPU takes a key and a signature that checkForms would pass.
func verifyOnCPU(ctx context.Context, key, message, sig []byte) error {
	minusE := make([]byte, size)
	if err := minusChallenge(ctx, minusE, key, message, sig); err != nil {
		return err
	}
	point, err := ec.Secp256k1().Host.CombineVarTime(sig[size:], minusE, evenPoint(key))
	switch {
	case err != nil:
		return curve.ErrPoint
	case ec.IsInfinity(point), point[2*size]&1 != 0, !bytes.Equal(point[1:1+size], sig[:size]):
		return curve.ErrSignature
	}
	return nil
}
