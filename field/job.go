package field

import (
	"bytes"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func operand(b *batch.Batch, size int) program.Operand {
	return program.Operand{At: b.At, Size: size, Same: b.Shared()}
}

func (c *call) build(s shape, index []int, v program.Variant) (*program.Job, error) {
	b := modexp.NewBuilder(v.Target.Wide)
	b.Secret = true
	b.Take = func(i int, output []byte) error {
		program.Align(c.results.Slot(i), output)
		return nil
	}
	x, moduli := b.Add(operand(c.x, s.xBytes)), operand(c.m, s.Bits/8)
	var low program.Num // the result modulo 2^k
	mask := program.Num{}
	if s.evenBytes > 0 {
		moduli.At = func(i int) []byte { return oddPart(c.m.At(i)) }
		mask = b.Add(program.Operand{Size: s.evenBytes, Same: s.Shared, At: func(i int) []byte { return lowMask(c.m.At(i)) }})
	}
	var m program.Num
	switch {
	case s.usesMultiplier():
		multiplier := v.Plan.(*modexp.Multiplier)
		b.Again = func(i int) (*program.Job, error) {
			v.Plan = multiplier.Avoiding(moduli.At(i))
			return c.build(s, index, v)
		}
		modulus := b.Modulus(multiplier, moduli)
		low = c.power(b, s, index, multiplier, modulus, x, mask.Words)
		m = modulus.Num
	case s.op == opInverse:
		m = b.Add(moduli)
		b.Output = b.Inverse(x, m, ErrNoInverse)
		if s.evenBytes > 0 {
			low = b.LowInverse(x, mask)
			b.Field(0, func(i int, _ []byte) error { // the GCD sees only the odd part
				if x := c.x.At(i); len(x) == 0 || x[len(x)-1]&1 == 0 {
					return ErrNoInverse
				}
				return nil
			})
		}
	case s.op == opMul:
		y := b.Add(operand(c.y, s.yBytes))
		b.Output = b.Remainder(b.Products(x.Words+y.Words, []program.Num{x, y})[0], b.Add(moduli))
	default:
		m = b.Add(moduli)
		b.Output = b.Sum(b.Remainder(x, m), b.Remainder(b.Add(operand(c.y, s.yBytes)), m), m, s.op == opSub)
	}
	if s.evenBytes > 0 {
		b.Join(b.Output, m, low, mask)
	}
	return b.Finish()
}

// power sets the job's output to the result modulo the odd part of the modulus. If lowWords is
// not 0 it also returns that many words of the power.
func (c *call) power(b *modexp.Builder, s shape, index []int, multiplier *modexp.Multiplier, m modexp.Modulus, x program.Num, lowWords int) (low program.Num) {
	fit := func(n program.Num) program.Num {
		if n.Words > m.Words {
			return b.Remainder(n, m.Num)
		}
		return n
	}
	term := modexp.Term{Modulus: m, Base: fit(x), Factor: b.One()}
	var schedule modexp.Schedule
	if s.op == opMul {
		schedule, term.Factor = modexp.SlidingVarTime([]byte{1}), fit(b.Add(operand(c.y, s.yBytes)))
	} else {
		size := min(s.yBytes, c.y.Longest(index))
		term.Exponent = b.Add(operand(c.y, size))
		if schedule = multiplier.Fixed(8*size, s.op == opExpVarTime); s.sharedY {
			schedule = modexp.SlidingVarTime(c.y.At(0))
		}
		if lowWords > 0 {
			low = b.LowPower(x, term.Exponent, 8*size, lowWords)
		}
	}
	b.Output = b.Power(multiplier, schedule, term)[0]
	return low
}

// oddPart returns m without its trailing zero bits.
func oddPart(m []byte) []byte {
	zeros := trailingZeros(m)
	odd, above := make([]byte, len(m)-zeros/8), uint(0)
	for i := range odd {
		odd[i], above = byte((above<<8|uint(m[i]))>>(zeros%8)), uint(m[i])
	}
	return odd
}

// lowMask returns 2^k - 1, where m has k trailing zero bits.
func lowMask(m []byte) []byte {
	zeros := trailingZeros(m)
	return append([]byte{1<<(zeros%8) - 1}, bytes.Repeat([]byte{0xff}, zeros/8)...)
}
