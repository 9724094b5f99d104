package curve

import (
	"cmp"
	"context"
	"crypto"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Recover sets publicKeys[i] to the key under which sigs[i] is an ECDSA signature of digests[i].
//
// A signature is r ‖ s ‖ v, as [Options.Recoverable] gives it. The byte v is from 0 to 3, or 27 more
// than that. Of the options only Hash and LowS count; Ethereum's transactions need LowS. An item
// that has no key fails with an error that matches [ErrSignature].
//
// Success authenticates nothing: with another digest, the same signature gives another key. Compare
// the key, or its hash, with one that you trust. The time depends on all the inputs.
func (c *Curve) Recover(ctx context.Context, dev *device.Device, publicKeys, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	inputs := []call.Input{{Name: "digests", Batch: digests}, {Name: "signatures", Batch: sigs}}
	given := call.Call{Device: dev, Inputs: inputs, Refusal: cmp.Or(c.check(), badOptions)}
	return call.Run(ctx, given, publicKeys, func(int) call.Operation[recoverShape] {
		return recoverShape{c.get()}.operation(call.Contents(digests), call.Contents(sigs), options)
	})
}

var errKeyAtInfinity = fmt.Errorf("%w: its key would be the point at infinity", ErrSignature)

// recoverShape is key recovery on a curve.
type recoverShape struct{ curve *ec.Curve }

func (s recoverShape) Name() string { return s.curve.Name + " key recovery" }

func (s recoverShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return ec.Variants(t, method)
}

// recoverOperation is a call of key recovery. Its steps are those of SEC 1, section 4.1.6, for the
// one point R that r and v name:
//
//	Q = (s·R - e·G)/r = u1·G + u2·R,    u1 = -e/r,    u2 = s/r mod n.
//
// The group's order is prime, so every point passes step 1.4.
type recoverOperation struct {
	recoverShape
	hash    crypto.Hash
	digests *batch.Batch
	sigs    recoverableSigs
}

func (s recoverShape) operation(digests, sigs *batch.Batch, options Options) call.Operation[recoverShape] {
	return &recoverOperation{recoverShape: s, hash: options.Hash, digests: digests,
		sigs: recoverableSigs{Batch: sigs, curve: s.curve, lowS: options.LowS}}
}

func (o *recoverOperation) Alike() bool { return true }

func (o *recoverOperation) Shape(int) (recoverShape, error) { return o.recoverShape, nil }

func (o *recoverOperation) Room(int) int { return 1 + 2*o.curve.Size }

func (o *recoverOperation) Check(i int) error { return call.CheckDigest(o.hash, o.digests.At(i)) }

func (o *recoverOperation) Program(_ recoverShape, _ batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	b.Public = true
	x, s, id := o.sigs.addTo(b)                        // step 1.1
	point := b.Lift(x, id, errNoPoint)                 // steps 1.2 and 1.3: R
	e := o.curve.Order.Digest(b.Program, o.digests.At) // step 1.5

	// Step 1.6.1. Modulo n, x is r.
	minusU1, u2 := b.Quotients(e, s, x, errRange)
	u1 := b.Difference(program.Num{}, minusU1, b.Order)
	key := b.AddGeneratorVarTime(u1, b.MultiplyVarTime(u2, point))
	givePoint(b, key, errKeyAtInfinity)
	return b.Program
}

// CPU uses math/big, since a recovery has no secrets.
func (o *recoverOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	curve := o.curve
	point, s, err := o.sigs.onHost(i) // steps 1.1 and 1.2
	if err != nil {
		return 0, err
	}
	e := digestNumber(curve, o.digests.At(i)) // step 1.5

	// Steps 1.3 and 1.6.1.
	inverse := new(big.Int).ModInverse(number(point[1:]), curve.N)
	u1 := scalar(curve, e.Mul(e, inverse).Neg(e))
	u2 := scalar(curve, inverse.Mul(inverse, number(s)))
	key, err := curve.Host.CombineVarTime(u1, u2, point)
	switch {
	case err != nil:
		return 0, errNoPoint
	case ec.IsInfinity(key):
		return 0, errKeyAtInfinity
	}
	return copy(room, key), nil
}
