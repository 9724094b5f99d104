package curve

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// multiplyShape is a kind of scalar multiplication.
type multiplyShape struct {
	curve      *ec.Curve
	reduce     bool // scalars are reduced; otherwise they are private keys
	withY      bool
	generator  bool // there are no points
	compressed bool // some points are
}

func (s multiplyShape) Name() string {
	return program.Describe(s.curve.Name+" multiplication",
		map[string]bool{"any scalars": s.reduce, "x only": !s.withY, "of the generator": s.generator, "compressed points": s.compressed})
}

func (s multiplyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	if s.generator {
		return ec.FixedPointVariants(method)
	}
	return ec.Variants(t, method)
}

// multiplyOperation is a call of k·P.
type multiplyOperation struct {
	multiplyShape
	keys   privateKeys // the scalars, whether or not they are keys
	points *batch.Batch
}

func (c *Curve) multiply(ctx context.Context, dev *device.Device, out *device.Batch, s multiplyShape, scalars, points *device.Batch) error {
	inputs := []call.Input{{Name: "scalars", Batch: scalars}, {Name: "points", Batch: points}}
	return call.Run(ctx, call.Call{Device: dev, Inputs: inputs, Refusal: c.check()}, out, func(int) call.Operation[multiplyShape] {
		s.curve = c.get()
		s.compressed = !s.generator && anyCompressed(s.curve, call.Contents(points))
		return s.operation(call.Contents(scalars), call.Contents(points))
	})
}

func (s multiplyShape) operation(scalars, points *batch.Batch) call.Operation[multiplyShape] {
	return &multiplyOperation{multiplyShape: s, keys: newPrivateKeys(s.curve, scalars), points: points}
}

func (o *multiplyOperation) Alike() bool { return true }

func (o *multiplyOperation) Shape(int) (multiplyShape, error) { return o.multiplyShape, nil }

func (o *multiplyOperation) Room(int) int {
	if o.withY {
		return 1 + 2*o.curve.Size
	}
	return o.curve.Size
}

func (o *multiplyOperation) Check(i int) error {
	if !o.reduce {
		return o.keys.check(i)
	}
	return anyScalars{o.keys.Batch}.check(i)
}

func (o *multiplyOperation) Program(_ multiplyShape, items batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	var k program.Num
	if o.reduce {
		k = anyScalars{o.keys.Batch}.addTo(b, items)
	} else {
		k = o.keys.addTo(b)
	}

	var product ec.Jacobian
	if o.generator {
		product = b.MultiplyGenerator(k)
	} else {
		product = b.Multiply(k, addPoints(b, o.points, o.compressed))
	}

	if o.withY {
		givePoint(b, product, ErrInfinity)
	} else {
		b.Output = b.X(product, ErrInfinity)
		b.Take = func(_ int, x, room []byte) (int, error) {
			program.Align(room, x)
			return len(room), nil
		}
	}
	return b.Program
}

func (o *multiplyOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	curve := o.curve
	k := anyScalars{o.keys.Batch}.onHost(curve, i)
	defer clear(k)

	var product []byte
	var err error
	switch {
	case o.generator:
		product, err = curve.Host.Combine(k, nil, nil)
	case curve.WellFormed(o.points.At(i)):
		product, err = curve.Host.Combine(nil, k, o.points.At(i))
	default:
		return 0, ErrPoint
	}
	if err != nil || o.withY || ec.IsInfinity(product) {
		return givePointOnHost(room, product, err)
	}
	defer clear(product)
	return copy(room, product[1:1+curve.Size]), nil
}
