package curve25519

import (
	"filippo.io/edwards25519/field"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Rung is each item's point of the Montgomery curve or of its twist, up to its sign. It may be infinity.
type Rung struct{ slot program.Slot }

var rungElements = kernel.StructOf("curve25519/rung", "Rung").Len()

// ladderBits is the length of a clamped scalar.
const ladderBits = 255

// Clamp makes a private key's scalar of 32 bytes, in place: a multiple of 8 with 255 bits.
func Clamp(k *[Size]byte) {
	k[0] &^= 7
	k[Size-1] = k[Size-1]&0x7f | 0x40
}

// Ladder returns k·P, for a secret k below 2^255 and the point P with the coordinate u.
func (b *Builder) Ladder(k, u program.Num) Rung {
	rungs := b.field.Slot(2 * rungElements)
	b.field.Add(program.Step{Kernel: b.kernels.ladder, Rounds: ladderBits}, ec.Formula{5, 4}, program.Operands{"k": k, "u": u, "rungs": rungs})
	return Rung{rungs}
}

// ToMontgomery maps an Edwards point. It fails the item with program.ErrFault if p has left the curve.
func (b *Builder) ToMontgomery(p Point) Rung {
	r := Rung{b.field.Slot(rungElements)}
	step := program.Step{Kernel: b.kernels.toMontgomery, Arguments: program.Arguments{"off_curve": b.Failure(program.ErrFault)}}
	b.field.Add(step, ec.Formula{3, 3}, program.Operands{"point": p.slot, "rung": r.slot})
	return r
}

// U returns the coordinate u of r. It fails the item with infinity if r has none.
func (b *Builder) U(r Rung, infinity error) program.Num {
	u := b.Scratch(sizeWords)
	b.field.Inverting(b.kernels.affineU, ec.Formula{2, 0}, infinity, program.Arguments{}, program.Operands{"rung": r.slot, "u": u})
	return u
}

// LadderOnHost is Ladder and U on the CPU, by RFC 7748, section 5. It reports whether the result is finite.
func LadderOnHost(dst []byte, k, point *[Size]byte) bool {
	var u, x2, z2, x3, z3, a, b, c, d, e field.Element
	_, _ = u.SetBytes(point[:]) // it ignores bit 255, and fails only for another length
	x2.One()
	x3.Set(&u)
	z3.One()
	swapped := 0
	for t := ladderBits - 1; t >= 0; t-- {
		bit := int(k[t/8] >> (t % 8) & 1)
		x2.Swap(&x3, swapped^bit)
		z2.Swap(&z3, swapped^bit)
		swapped = bit

		a.Add(&x2, &z2)
		b.Subtract(&x2, &z2)
		c.Multiply(c.Add(&x3, &z3), &b)                 // CB
		d.Multiply(d.Subtract(&x3, &z3), &a)            // DA
		x3.Square(x3.Add(&d, &c))                       // (DA + CB)²
		z3.Multiply(z3.Square(z3.Subtract(&d, &c)), &u) // u·(DA - CB)²
		e.Subtract(a.Square(&a), b.Square(&b))          // E = AA - BB
		x2.Multiply(&a, &b)                             // AA·BB
		z2.Multiply(z2.Add(z2.Mult32(&e, a24), &a), &e) // E·(AA + a24·E)
	}
	x2.Swap(&x3, swapped)
	z2.Swap(&z3, swapped)
	copy(dst, x2.Multiply(&x2, e.Invert(&z2)).Bytes())
	return z2.Equal(e.Zero()) == 0
}
