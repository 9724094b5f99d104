package ec

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The slots of wgsl/curve/field.wgsl.
const (
	// First is where a result is left. Second is for the other point of a verification.
	First  = 2
	Second = 5

	slotMultiples = 12
)

var (
	foldKernel  = kernel.Plain("fold", "words/words", "curve/fold")
	nonceKernel = kernel.Plain("nonce", "curve/nonce")
)

// Builder adds curve arithmetic to a job, with one method.
type Builder struct {
	*modexp.Builder
	*Curve
	Words  int         // in a coordinate or a scalar
	N      program.Num // the order
	target program.Target
	method string
	field  limb.Field
}

// NewBuilder starts a job.
func (c *Curve) NewBuilder(v program.Variant) *Builder {
	b := &Builder{Builder: modexp.NewBuilder(v.Target.Wide), Curve: c, Words: program.Words(c.Size), target: v.Target, method: v.Method, field: c.Field(v.Target, false)}
	b.N, b.Vectors = b.Constant(c.Order), slotMultiples*cells(c.Field(v.Target, true)) // the order has the most limbs
	b.Multiplier = string(limb.U32)
	if b.Wide {
		b.Multiplier = string(limb.U64)
	}
	return b
}

// step adds a kernel whose unit takes about the given multiplications and squarings.
func (b *Builder) step(name string, s program.Step, multiplications, squarings int) {
	n := b.field.Limbs()
	s.Kernel, s.Cost = b.kernel(b.target, name), (multiplications+squarings)*(2*n*n+20*n)
	if !s.Pooled {
		b.Job.Products += max(s.Units, 1) * max(s.Lanes, 1) * (multiplications*b.field.Products(false) + squarings*b.field.Products(true))
	}
	b.Then(s)
}

// Input makes each item's point the one that Multiply works on. An item whose point is not on
// the curve fails with invalid. If compressed is not set, no point is compressed.
func (b *Builder) Input(points program.Operand, compressed bool, invalid error) {
	part := func(lo, hi int) program.Num {
		if points.Same && !compressed && b.WellFormed(points.At(0)) {
			return b.Constant(points.At(0)[lo:hi])
		}
		return b.Builder.Field(hi-lo, func(i int, dst []byte) error {
			point := points.At(i)
			if !b.WellFormed(point) {
				return invalid
			}
			program.Align(dst, point[lo:min(hi, len(point))])
			return nil
		})
	}
	x, y := part(1, 1+b.Size), part(1+b.Size, 1+2*b.Size)
	if compressed {
		halfOdd := b.Constant(new(big.Int).Rsh(b.P, uint(b.twos()+1)).Bytes())
		b.step("decompress", program.Step{Parts: [][]program.Num{{x, y, part(0, 1), halfOdd}}, Units: b.twos()}, 3, b.twos()/2+3*b.BitSize/2/b.twos())
	}
	b.step("decode", program.Step{Parts: [][]program.Num{{x, y, b.Constant(b.P.Bytes())}}, Args: []uint32{b.Flag(invalid)}}, 3, 2)
}

// Fold returns the smaller of k and n - k, and above it a word that says which.
func (b *Builder) Fold(k program.Num) program.Num {
	folded := b.Temporary(b.Words + 1)
	b.Then(program.Step{Kernel: foldKernel, Parts: [][]program.Num{{folded, k, b.N}}, Cost: 100 * b.Words})
	return folded
}

// Multiply leaves k times the input point in a slot. k is below n.
func (b *Builder) Multiply(slot int, k program.Num, varTime bool) {
	s := program.Step{Parts: [][]program.Num{{k}}, Units: b.BitSize, Args: []uint32{uint32(slot), uint32(kernel.Flag(varTime))}}
	switch b.method {
	case program.Window:
		s.Parts[0][0], s.Units = b.Fold(k), 8+(b.BitSize+3)/4
		b.Vectors = max(b.Vectors, (slotMultiples+3*8)*cells(b.field))
		b.step("window", s, 26, 19) // 4(4M + 4S) + 12M + 4S, and less for the table's units
		return
	case program.Jacobian:
		s.Parts[0][0] = b.Fold(k)
		b.step("jacobian", s, 12, 7)
		return
	case program.Ladder:
		b.step("ladder", s, 12, 5)
	case program.Ladder7:
		s.Lanes = ladderLanes
		b.step("ladder7", s, 3, 0)
	}
	b.step("recover", program.Step{Args: s.Args}, 12, 3)
}

// MultiplyFixed leaves k times a public, valid, uncompressed point in a slot. The window
// method builds a table for the point; the others make it the input.
func (b *Builder) MultiplyFixed(slot int, k program.Num, point []byte, varTime bool) {
	if b.method != program.Window {
		b.Input(program.One(point), false, program.ErrFault)
		b.Multiply(slot, k, varTime)
		return
	}
	b.step("comb", program.Step{Parts: [][]program.Num{{b.Fold(k)}}, Units: b.combWindows(), Table: b.table(b.field, point),
		Args: []uint32{uint32(slot), uint32(kernel.Flag(varTime))}}, 8, 3)
}

// AddSecond adds the point in Second to that in First.
func (b *Builder) AddSecond() { b.step("join", program.Step{}, 16, 8) }

// inverting adds a kernel built on wgsl/curve/invert.wgsl.
func (b *Builder) inverting(name string, prime *big.Int, zero error, operands ...program.Num) {
	exponent := b.Constant(new(big.Int).Sub(prime, big.NewInt(2)).Bytes())
	b.step(name, program.Step{Pooled: true, Parts: [][]program.Num{append([]program.Num{exponent}, operands...)},
		Args: []uint32{b.Flag(zero), b.Flag(program.ErrFault)}}, b.BitSize/2, b.BitSize)
}

// Affine returns the point in First as x ‖ y, or as x alone. It fails the item at infinity.
func (b *Builder) Affine(withY bool, infinity error) program.Num {
	yWords := b.Words * kernel.Flag(withY)
	point := b.Temporary(b.Words + yWords)
	b.inverting("affine", b.P, infinity, point.Slice(yWords, point.Words), point.Slice(0, yWords))
	return point
}

// HedgedNonce returns a nonce below n.
func (b *Builder) HedgedNonce(seed, key, index, z program.Num) program.Num {
	nonce := b.Temporary(b.Order.HedgedSize() / 4)
	b.Then(program.Step{Kernel: nonceKernel, Parts: [][]program.Num{{nonce, seed, key, index, z}}, Cost: 800 * nonce.Words})
	return b.Remainder(nonce, b.N)
}

// Sign returns r ‖ s, given x(k·G). It fails the item if k, r or s is zero.
func (b *Builder) Sign(k, x, z, key program.Num, lowS bool, zero error) program.Num {
	signature := b.Temporary(2 * b.Words)
	r, s := signature.Slice(b.Words, 2*b.Words), signature.Slice(0, b.Words)
	if !lowS {
		b.inverting("sign", b.Curve.N, zero, k, x, z, key, r, s)
		return signature
	}
	unfolded := b.Temporary(b.Words)
	b.inverting("sign", b.Curve.N, zero, k, x, z, key, r, unfolded)
	b.Copy(s, b.Fold(unfolded).Slice(0, b.Words))
	return signature
}

// VerificationScalars returns z/s and r/s modulo n.
func (b *Builder) VerificationScalars(z, r, s program.Num, invalid error) (u1, u2 program.Num) {
	u1, u2 = b.Temporary(b.Words), b.Temporary(b.Words)
	b.inverting("verify", b.Curve.N, invalid, s, z, r, u1, u2)
	return u1, u2
}
