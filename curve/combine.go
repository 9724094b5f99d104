package curve

import (
	"cmp"
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// CombinedMultVarTime sets out[i] = a[i]·G + b[i]·points[i], where G is the generator. Scalars are
// reduced modulo the group's order, and either may be 0. An item whose sum is infinity fails with
// [ErrInfinity]. A large batch is several times faster if its point is a [device.Repeat].
//
// Its time gives the scalars away, and it wipes nothing, so all inputs must be public. For secret
// scalars use [Curve.ScalarBaseMult], [Curve.ScalarMult] and [Curve.Add].
func (c *Curve) CombinedMultVarTime(ctx context.Context, dev *device.Device, out, a, b, points *device.Batch) error {
	inputs := []call.Input{{Name: "scalars for the generator", Batch: a}, {Name: "scalars for the points", Batch: b}, {Name: "points", Batch: points}}
	return call.Run(ctx, call.Call{Device: dev, Inputs: inputs, Refusal: c.check()}, out, func(int) call.Operation[combineShape] {
		public := newPublicPoints(c.get(), call.Contents(points))
		return combineShape{c.get(), public.pointsKind}.operation(call.Contents(a), call.Contents(b), public)
	})
}

// combineShape is a kind of a·G + b·P.
type combineShape struct {
	curve *ec.Curve
	pointsKind
}

func (s combineShape) Name() string {
	return program.Describe(s.curve.Name+" combined multiplication", map[string]bool{"one point": s.tabled, "compressed points": s.compressed})
}

// combineOperation is a call of a·G + b·P.
type combineOperation struct {
	combineShape
	a, b   anyScalars
	points publicPoints
}

func (s combineShape) operation(a, b *batch.Batch, points publicPoints) call.Operation[combineShape] {
	return &combineOperation{combineShape: s, a: anyScalars{a}, b: anyScalars{b}, points: points}
}

func (o *combineOperation) Alike() bool { return true }

func (o *combineOperation) Shape(int) (combineShape, error) { return o.combineShape, nil }

func (o *combineOperation) Room(int) int { return 1 + 2*o.curve.Size }

func (o *combineOperation) Check(i int) error { return cmp.Or(o.a.check(i), o.b.check(i)) }

func (o *combineOperation) Program(_ combineShape, items batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	b.Public = true
	product := o.points.multiplyVarTime(b, o.b.addTo(b, items))
	givePoint(b, b.AddGeneratorVarTime(o.a.addTo(b, items), product), ErrInfinity)
	return b.Program
}

func (o *combineOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	curve, point := o.curve, o.points.At(i)
	if !curve.WellFormed(point) {
		return 0, ErrPoint
	}
	sum, err := curve.Host.CombineVarTime(o.a.onHost(curve, i), o.b.onHost(curve, i), point)
	return givePointOnHost(room, sum, err)
}
