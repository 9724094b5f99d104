package curve25519

import (
	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Point is each item's point of the Edwards curve, of any order.
type Point struct{ slot program.Slot }

var (
	pointElements = kernel.StructOf("curve25519/edwards", "Point").Len()

	windowEntries  = kernel.Constant("curve25519/window", "ENTRIES")
	windowElements = windowEntries * kernel.Constant("curve25519/window", "ENTRY_ELEMENTS")
	windowRounds   = windowEntries + kernel.Constant("curve25519/window", "WINDOWS")

	basePoint = edwards25519.NewGeneratorPoint()
)

func (b *Builder) newPoint() Point { return Point{b.field.Slot(pointElements)} }

// DecodeOpposite takes in the negatives of encoded points, by the rules of crypto/ed25519. An item that
// has none fails with invalid.
func (b *Builder) DecodeOpposite(encoding program.Num, invalid error) Point {
	p := b.newPoint()
	step := program.Step{Kernel: b.kernels.decode, Arguments: program.Arguments{"invalid": b.Failure(invalid)}}
	b.field.Add(step, ec.Formula{20, 253}, program.Operands{"encoding": encoding, "point": p.slot})
	return p
}

// Encoded is each item's point as RFC 8032 writes it.
type Encoded struct {
	program.Num
	x program.Num
}

// Encode takes a point out. It fails the item with program.ErrFault if p has left the curve.
func (b *Builder) Encode(p Point) Encoded {
	e := Encoded{Num: b.Scratch(sizeWords), x: b.Scratch(sizeWords)}
	b.field.Inverting(b.kernels.encode, ec.Formula{7, 3}, program.ErrFault, program.Arguments{"off_curve": b.Failure(program.ErrFault)},
		program.Operands{"point": p.slot, "encoding": e.Num, "x": e.x})
	return e
}

// AddPoints returns p + q.
func (b *Builder) AddPoints(p, q Point) Point {
	sum := b.newPoint()
	b.field.Add(program.Step{Kernel: b.kernels.join}, ec.Formula{10, 0}, program.Operands{"p": p.slot, "q": q.slot, "sum": sum.slot})
	return sum
}

// RequireSmallOrder fails an item with err unless 8·p is the identity.
func (b *Builder) RequireSmallOrder(p Point, err error) {
	step := program.Step{Kernel: b.kernels.smallOrder, Arguments: program.Arguments{"large": b.Failure(err)}}
	b.field.Add(step, ec.Formula{9, 12}, program.Operands{"point": p.slot})
}

// MultiplyVarTime returns k·p, for a public k.
func (b *Builder) MultiplyVarTime(k Scalar, p Point) Point {
	result := b.newPoint()
	// Four doublings of 3M + 4S and an addition of 8M, but less in the table's rounds.
	b.field.Add(program.Step{Kernel: b.kernels.window, Rounds: windowRounds}, ec.Formula{18, 14},
		program.Operands{"k": k.Num, "point": p.slot, "multiples": b.field.Slot(windowElements), "result": result.slot})
	return result
}

// MultiplyBase returns k·B, for a secret k.
func (b *Builder) MultiplyBase(k Scalar) Point { return b.comb(k, basePoint, secretComb) }

// MultiplyBaseVarTime returns k·B, for a public k.
func (b *Builder) MultiplyBaseVarTime(k Scalar) Point { return b.comb(k, basePoint, publicComb) }

// MultiplyFixedVarTime returns k·point, for a public k and one public point, which gets a table.
func (b *Builder) MultiplyFixedVarTime(k Scalar, point *edwards25519.Point) Point {
	return b.comb(k, point, publicComb)
}

func (b *Builder) comb(k Scalar, point *edwards25519.Point, c comb) Point {
	result := b.newPoint()
	step := program.Step{Kernel: b.kernels.comb, Arguments: program.Arguments{"var_time": kernel.Bool(c.varTime)},
		Rounds: c.windows(), Table: c.table(b.kernels.base, point)}
	b.field.Add(step, ec.Formula{7, 0}, program.Operands{"k": k.Num, "result": result.slot})
	return result
}

// ConfirmBaseMultiple fails an item with program.ErrFault if e is not k·B, for a secret k. It checks
// the sum over a pool, and so finds any one wrong item there, and then fails the others too.
func (b *Builder) ConfirmBaseMultiple(k Scalar, e Encoded) {
	step := program.Step{Kernel: b.kernels.confirm, Pooled: true, Table: secretComb.table(b.kernels.base, basePoint),
		Arguments: program.Arguments{"windows": secretComb.windows(), "fault": b.Failure(program.ErrFault)}}
	b.field.Add(step, ec.Formula{7 * secretComb.windows(), 0},
		program.Operands{"k": k.Num, "encoding": e.Num, "x": e.x, "order": b.Constant(order.Bytes()), "total": b.Scratch(scalarWords)})
}
