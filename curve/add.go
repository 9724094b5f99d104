package curve

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Add sets out[i] = p[i] + q[i]. The two may be equal. If they are opposite, the item fails with
// [ErrInfinity].
func (c *Curve) Add(ctx context.Context, dev *device.Device, out, p, q *device.Batch) error {
	inputs := []call.Input{{Name: "first points", Batch: p}, {Name: "second points", Batch: q}}
	return call.Run(ctx, call.Call{Device: dev, Inputs: inputs, Refusal: c.check()}, out, func(int) call.Operation[addShape] {
		o := &addOperation{addShape: addShape{curve: c.get()}, terms: [...]*batch.Batch{call.Contents(p), call.Contents(q)}}
		for k, points := range o.terms {
			o.compressed[k] = anyCompressed(o.curve, points)
		}
		return o
	})
}

// addShape is a kind of point addition.
type addShape struct {
	curve      *ec.Curve
	compressed [2]bool // for each term, whether some points are
}

func (s addShape) Name() string {
	return program.Describe(s.curve.Name+" addition", map[string]bool{"compressed first points": s.compressed[0], "compressed second points": s.compressed[1]})
}

// Variants has one for any method, since nothing is multiplied.
func (s addShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return ec.FixedPointVariants(method)
}

// addOperation is a call of P + Q.
type addOperation struct {
	addShape
	terms [2]*batch.Batch
}

func (o *addOperation) Alike() bool { return true }

func (o *addOperation) Shape(int) (addShape, error) { return o.addShape, nil }

func (o *addOperation) Room(int) int { return 1 + 2*o.curve.Size }

func (o *addOperation) Check(int) error { return nil }

func (o *addOperation) Program(_ addShape, _ batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	p := addPoints(b, o.terms[0], o.compressed[0])
	q := addPoints(b, o.terms[1], o.compressed[1])
	givePoint(b, b.AddPoints(p.Jacobian(), q.Jacobian()), ErrInfinity)
	return b.Program
}

func (o *addOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	p, q := o.terms[0].At(i), o.terms[1].At(i)
	if !o.curve.WellFormed(p) || !o.curve.WellFormed(q) {
		return 0, ErrPoint
	}
	sum, err := o.curve.Host.Add(p, q)
	return givePointOnHost(room, sum, err)
}
