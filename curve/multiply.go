package curve

import (
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

const maxScalarBytes = 2048

var errLongScalar = fmt.Errorf("the scalar is longer than %d bits", 8*maxScalarBytes)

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
	if _, fits := nat.Within(o.keys.At(i), maxScalarBytes); !fits {
		return errLongScalar
	}
	return nil
}

func (o *multiplyOperation) Program(_ multiplyShape, items batch.Items, v program.Variant) *program.Program {
	b, size := o.curve.NewBuilder(v), o.curve.Size
	var k program.Num
	if o.reduce {
		scalars := program.Values{At: o.keys.At, Size: max(1, min(o.keys.Longest(items), maxScalarBytes))}
		k = b.Remainder(b.Number(scalars), b.Order)
	} else {
		k = o.keys.addTo(b)
	}

	var product ec.Jacobian
	if o.generator {
		product = b.MultiplyFixed(k, o.curve.Generator)
	} else {
		product = b.Multiply(k, addPoints(b, o.points, o.compressed))
	}

	if o.withY {
		b.Output = b.XY(product, ErrInfinity)
		b.Take = func(_ int, xy, room []byte) (int, error) {
			room[0] = ec.Uncompressed
			program.Align(room[1:1+size], xy[:len(xy)/2])
			program.Align(room[1+size:], xy[len(xy)/2:])
			return len(room), nil
		}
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
	scalar, _ := nat.Within(o.keys.At(i), maxScalarBytes)
	k := curve.Scalars.Reduce(scalar)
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
	defer clear(product)
	switch {
	case err != nil:
		return 0, ErrPoint
	case ec.IsInfinity(product):
		return 0, ErrInfinity
	case o.withY:
		return copy(room, product), nil
	}
	return copy(room, product[1:1+curve.Size]), nil
}
