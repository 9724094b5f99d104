package ec

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Builder adds curve arithmetic to a program, with one method.
type Builder struct {
	*words.Builder
	// Order is the group's order n.
	Order program.Num

	curve   *Curve
	kernels *kernels
	field   FieldSteps // for coordinates
	method  string
	words   int // in a coordinate or a scalar
}

// NewBuilder starts a program.
func (c *Curve) NewBuilder(v program.Variant) *Builder {
	b := &Builder{Builder: words.NewBuilder(v.Target), curve: c, kernels: c.kernels(v.Target), method: v.Method, words: program.Words(c.Size)}
	b.field = NewFieldSteps(b.Builder, b.kernels.base)
	b.Order = b.Constant(c.Order)
	return b
}

// Affine is each item's finite point, known to be on the curve.
type Affine struct{ slot program.Slot }

// Jacobian is each item's point, which may be infinity.
type Jacobian struct{ slot program.Slot }

// Jacobian returns the same point. It takes no step, since p's slot holds a z of 1 too.
func (p Affine) Jacobian() Jacobian { return Jacobian(p) }

// How many field elements each kind of slot holds.
var (
	jacobianElements = kernel.StructOf("curve/point", "Jacobian").Len()
	rungsElements    = kernel.StructOf("curve/rungs", "Rungs").Len()
	searchElements   = kernel.StructOf("curve/decompress", "Search").Len()
)

// scalars returns what adds steps modulo the order.
func (b *Builder) scalars() FieldSteps { return FieldSteps{b.Builder, b.kernels.scalars} }

// Point takes in uncompressed SEC 1 points. An item whose point is malformed, or not on the curve,
// fails with invalid.
func (b *Builder) Point(points program.Values, invalid error) Affine {
	c := b.curve
	if points.Shared && c.IsUncompressed(points.At(0)) {
		point := points.At(0)
		return b.decode(b.Constant(point[1:1+c.Size]), b.Constant(point[1+c.Size:]), invalid)
	}
	x, y := b.coordinates(points, c.IsUncompressed, invalid)
	return b.decode(x, y, invalid)
}

// AnyPoint is Point for points that may also be compressed.
func (b *Builder) AnyPoint(points program.Values, invalid error) Affine {
	x, y := b.coordinates(points, b.curve.WellFormed, invalid)
	prefix := b.Input(1, func(i int, dst []byte) error { // the coordinates come first, and have checked it
		program.Align(dst, points.At(i)[:1])
		return nil
	})
	return b.decompress(x, y, prefix, invalid)
}

// Lift returns the point with a given x, whose y has the parity of a number below 4. It fails the
// item with invalid if x is not below p, or belongs to no point.
func (b *Builder) Lift(x, parity program.Num, invalid error) Affine {
	return b.decompress(x, b.Scratch(b.words), parity, invalid)
}

func (b *Builder) decompress(x, y, prefix program.Num, invalid error) Affine {
	c, twos := b.curve, b.curve.twos()
	halfOdd := b.Constant(new(big.Int).Rsh(c.P, uint(twos+1)).Bytes())
	// The first round is a whole exponentiation, and is spread over all of them here.
	b.field.Add(program.Step{Kernel: b.kernels.decompress, Rounds: twos}, Formula{3, twos/2 + 3*c.BitSize/2/twos},
		program.Operands{"x": x, "y": y, "prefix": prefix, "half_odd": halfOdd, "search": b.field.Slot(searchElements)})
	return b.decode(x, y, invalid)
}

// coordinates adds x and y as an input. The y of a compressed point is 0.
func (b *Builder) coordinates(points program.Values, accepts func(point []byte) bool, invalid error) (x, y program.Num) {
	size := b.curve.Size
	return b.Input(2*4*b.words, func(i int, dst []byte) error {
		point := points.At(i)
		if !accepts(point) {
			return invalid
		}
		program.Align(dst[:len(dst)/2], point[1:1+size])
		program.Align(dst[len(dst)/2:], point[1+size:])
		return nil
	}).Halves()
}

func (b *Builder) decode(x, y program.Num, invalid error) Affine {
	p := Affine{b.field.Slot(jacobianElements)}
	b.field.Add(program.Step{Kernel: b.kernels.decode, Arguments: program.Arguments{"invalid": b.Failure(invalid)}}, Formula{3, 2},
		program.Operands{"x": x, "y": y, "prime": b.Constant(b.curve.P.Bytes()), "point": p.slot})
	return p
}

// AddPoints returns p + q.
func (b *Builder) AddPoints(p, q Jacobian) Jacobian {
	sum := Jacobian{b.field.Slot(jacobianElements)}
	b.field.Add(program.Step{Kernel: b.kernels.join}, Formula{16, 8}, program.Operands{"p": p.slot, "q": q.slot, "sum": sum.slot})
	return sum
}

// X returns the affine x of p. It fails the item with infinity if p has none, and with
// program.ErrFault if p has left the curve.
func (b *Builder) X(p Jacobian, infinity error) program.Num {
	x := b.Scratch(b.words)
	b.toAffine(p, x, program.Num{}, infinity)
	return x
}

// XY is X for both coordinates, as x ‖ y.
func (b *Builder) XY(p Jacobian, infinity error) program.Num {
	both := b.Scratch(2 * b.words)
	x, y := both.Halves()
	b.toAffine(p, x, y, infinity)
	return both
}

// XAndLowY is X with the lowest word of y, which has its parity.
func (b *Builder) XAndLowY(p Jacobian, infinity error) (x, lowY program.Num) {
	x, lowY = b.Scratch(b.words), b.Scratch(1)
	b.toAffine(p, x, lowY, infinity)
	return x, lowY
}

var identifyKernel = kernel.New(kernel.Recipe{Name: "identify", File: "curve/identify"})

// RequirePoint fails the item with other unless p is finite, and is what Lift gives for x and parity.
func (b *Builder) RequirePoint(p Jacobian, x, parity program.Num, other error) {
	ownX, lowY := b.XAndLowY(p, other)
	b.Add(program.Step{Kernel: identifyKernel, Arguments: program.Arguments{"other": b.Failure(other)}, Cost: words.PassCost * b.words},
		program.Operands{"x": ownX, "y": lowY, "wanted_x": x, "parity": parity})
}

// Concatenate returns a copy of some numbers end to end, in the order of their bytes.
func (b *Builder) Concatenate(pieces ...program.Num) program.Num {
	end := 0
	for _, piece := range pieces {
		end += piece.Words
	}
	whole := b.Scratch(end)
	for _, piece := range pieces {
		b.Copy(whole.Slice(end-piece.Words, end), piece)
		end -= piece.Words
	}
	return whole
}

func (b *Builder) toAffine(p Jacobian, x, y program.Num, infinity error) {
	b.field.Inverting(b.kernels.affine, Formula{7, 3}, infinity, program.Arguments{"off_curve": b.Failure(program.ErrFault)},
		program.Operands{"point": p.slot, "x": x, "y": y})
}
