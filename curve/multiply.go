package curve

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

const maxScalarBytes = 2048

var errLongScalar = fmt.Errorf("the scalar is longer than %d bits", 8*maxScalarBytes)

// multiplyShape is a kind of scalar multiplication. It is a program.Family.
type multiplyShape struct {
	curve      *ec.Curve
	reduce     bool // scalars are reduced; otherwise they are private keys
	withY      bool
	generator  bool // there are no points
	compressed bool // some points are
}

type multiplyCall struct {
	multiplyShape
	scalars, points *batch.Batch
	results         *batch.Results
}

func (c *Curve) multiply(ctx context.Context, dev *device.Device, out *device.Batch, s multiplyShape, scalars, points *device.Batch) error {
	h := (*engine.Handle)(dev)
	n, err := batch.Count(batch.Named{Name: "scalars", Batch: raw(scalars)}, batch.Named{Name: "points", Batch: raw(points)})
	if err := cmp.Or(c.check(), h.Begin(ctx, raw(out)), err); err != nil {
		return batch.Refuse(raw(out), err)
	}
	s.curve = c.get()
	s.compressed = !s.generator && anyCompressed(s.curve, raw(points))
	call := &multiplyCall{s, raw(scalars), raw(points), batch.NewResults(raw(out), n, s.outputSize(), raw(scalars), raw(points))}
	return call.results.Finish(raw(out), h.Run(ctx, call.task()))
}

func anyCompressed(c *ec.Curve, points *batch.Batch) bool {
	for i := range points.Len() {
		if len(points.At(i)) == 1+c.Size {
			return true
		}
		if points.Uniform() {
			break
		}
	}
	return false
}

func (s multiplyShape) outputSize() int {
	if s.withY {
		return 1 + 2*s.curve.Size
	}
	return s.curve.Size
}

func (s multiplyShape) Name() string {
	return fmt.Sprint(s.curve.Name, " multiply ", s.reduce, s.withY, s.generator, s.compressed)
}

func (s multiplyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return ec.Variants(t, method, s.generator)
}

func (s multiplyShape) Sample(bool) *program.Task {
	scalars, points := sampleKeys(s.curve, s.compressed)
	return (&multiplyCall{s, scalars, points, batch.NewResults(nil, scalars.Len(), s.outputSize())}).task()
}

// sampleKeys returns public key pairs, on both sides of half the order.
func sampleKeys(c *ec.Curve, compressed bool) (scalars, points *batch.Batch) {
	scalars, points = new(batch.Batch), new(batch.Batch)
	for i := range 4 {
		k := nat.Reduce(program.SampleBytes(i, 2*c.Size), c.Scalars).Bytes(c.Scalars)
		point, _ := c.Host.Combine(k, nil, nil)
		if compressed {
			point[0], point = 2|point[len(point)-1]&1, point[:1+c.Size]
		}
		scalars.Append(k)
		points.Append(point)
	}
	return scalars, points
}

// privateKey adds private keys to a job, or fails their items.
func privateKey(b *ec.Builder, keys *batch.Batch) program.Num {
	if keys.Shared() && b.Order.Holds(keys.At(0)) {
		return b.Builder.Add(program.Operand{At: keys.At, Size: b.Size, Same: true})
	}
	return b.Builder.Field(b.Size, func(i int, dst []byte) error {
		if !b.Order.Holds(keys.At(i)) {
			return ErrPrivateKey
		}
		program.Align(dst, keys.At(i))
		return nil
	})
}

func (c *multiplyCall) checkScalar(i int) error {
	k := c.scalars.At(i)
	switch {
	case !c.reduce && !c.curve.Order.Holds(k):
		return ErrPrivateKey
	case !nat.IsZero(k[:max(0, len(k)-maxScalarBytes)]):
		return errLongScalar
	}
	return nil
}

func (c *multiplyCall) task() *program.Task {
	return &program.Task{Family: c.multiplyShape, Results: c.results, Build: c.build, CPU: c.onCPU}
}

func (c *multiplyCall) build(v program.Variant) (*program.Job, error) {
	b := c.curve.NewBuilder(v)
	b.Secret = true
	var k program.Num
	if c.reduce {
		k = b.Remainder(b.Builder.Field(max(1, min(c.scalars.Longest(nil), maxScalarBytes)), func(i int, dst []byte) error {
			program.Align(dst, c.scalars.At(i))
			return c.checkScalar(i)
		}), b.N)
	} else {
		k = privateKey(b, c.scalars)
	}
	if c.generator {
		b.MultiplyFixed(ec.First, k, b.Generator, false)
	} else {
		b.Input(program.Operand{At: c.points.At, Same: c.points.Shared()}, c.compressed, ErrPoint)
		b.Multiply(ec.First, k, false)
	}
	b.Output = b.Affine(c.withY, ErrInfinity)
	b.Take = func(i int, output []byte) error {
		slot := c.results.Slot(i)
		if c.withY {
			slot[0] = 4
			program.Align(slot[1:1+b.Size], output[:len(output)/2])
			slot = slot[1+b.Size:]
		}
		program.Align(slot, output[len(output)-b.Size:])
		return nil
	}
	return b.Finish()
}

func (c *multiplyCall) onCPU(i int) error {
	if err := c.checkScalar(i); err != nil {
		return err
	}
	curve, given := c.curve, c.scalars.At(i)
	k := nat.Reduce(given[max(0, len(given)-maxScalarBytes):], curve.Scalars).Bytes(curve.Scalars)
	defer clear(k)
	var point []byte
	var err error
	switch {
	case c.generator:
		point, err = curve.Host.Combine(k, nil, nil)
	case curve.WellFormed(c.points.At(i)):
		point, err = curve.Host.Combine(nil, k, c.points.At(i))
	}
	defer clear(point)
	switch {
	case err != nil || point == nil:
		return ErrPoint
	case len(point) == 1:
		return ErrInfinity
	case c.withY:
		copy(c.results.Slot(i), point)
	default:
		copy(c.results.Slot(i), point[1:])
	}
	return nil
}
