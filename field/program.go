package field

import (
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// A modulus is odd·2^k. Exponentiation and inversion work modulo each of the two, and join the results.

func (o *operation) Program(s shape, items batch.Items, v program.Variant) *program.Program {
	b := words.NewBuilder(v.Target)
	x := b.Number(program.ValuesOf(o.x, s.xBytes))
	switch multiplier, _ := v.Plan.(*modexp.Multiplier); {
	case multiplier != nil:
		b.Output = o.power(b, s, items, multiplier, x)
		b.Again = func(i int) *program.Program {
			odd, other := make([]byte, s.Bits/8), v
			defer clear(odd)
			oddPart(odd, o.m.At(i))
			other.Plan = multiplier.AvoidingVarTime(odd)
			return o.Program(s, items, other)
		}
	case s.op == opInverse:
		b.Output = o.inverse(b, s, x)
	default:
		b.Output = o.combine(b, s, x)
	}
	b.Take = func(_ int, output, room []byte) (int, error) {
		program.Align(room, output)
		return len(room), nil
	}
	return b.Program
}

// combine returns x·y, x + y or x - y mod m.
func (o *operation) combine(b *words.Builder, s shape, x program.Num) program.Num {
	y := b.Number(program.ValuesOf(o.y, s.yBytes))
	m := b.Number(program.ValuesOf(o.m, s.Bits/8))
	if s.op == opMul {
		return b.Product(x, y, m)
	}
	x, y = b.Remainder(x, m), b.Remainder(y, m)
	if s.op == opSub {
		return b.Difference(x, y, m)
	}
	return b.Sum(x, y, m)
}

// inverse returns 1/x mod m.
func (o *operation) inverse(b *words.Builder, s shape, x program.Num) program.Num {
	odd := o.ofModulus(b, s, s.Bits/8, oddPart)
	inverse := b.Inverse(x, odd, ErrNoInverse)
	if s.evenBytes == 0 {
		return inverse
	}
	mask := o.ofModulus(b, s, s.evenBytes, lowMask)
	return b.Join(inverse, odd, b.LowInverse(x, mask), mask)
}

// power returns x^y mod m, or x·y for a product.
func (o *operation) power(b *words.Builder, s shape, items batch.Items, m *modexp.Multiplier, x program.Num) program.Num {
	var odd modexp.Modulus
	if s.Shared {
		value := make([]byte, s.Bits/8)
		defer clear(value)
		oddPart(value, o.m.At(0))
		odd = m.SharedModulus(b, value)
	} else {
		odd = m.Modulus(b, o.filling(oddPart))
	}
	fit := func(n program.Num) program.Num { // to the multiplier's size class
		if n.Words > odd.Words {
			return b.Remainder(n, odd.Num)
		}
		return n
	}

	if s.op == opMul {
		y := b.Number(program.ValuesOf(o.y, s.yBytes))
		return m.Power(b, modexp.ProductOnly, modexp.Term{Modulus: odd, Base: fit(x), Factor: fit(y)})
	}

	bits := 8 * min(s.yBytes, o.y.Longest(items))
	exponent := b.Number(program.ValuesOf(o.y, bits/8))
	var schedule modexp.Schedule
	switch {
	case s.sharedExponent:
		schedule = modexp.SlidingWindowsVarTime(o.y.At(0))
	case s.op == opExpVarTime:
		schedule = m.FixedWindowsVarTime(bits, 8*s.yBytes)
	default:
		schedule = m.FixedWindows(bits, 8*s.yBytes)
	}
	power := m.Power(b, schedule, modexp.Term{Modulus: odd, Base: fit(x), Exponent: exponent, Factor: b.One})
	if s.evenBytes == 0 {
		return power
	}
	mask := o.ofModulus(b, s, s.evenBytes, lowMask)
	return b.Join(power, odd.Num, b.LowPower(x, exponent, bits, mask.Words), mask)
}

// ofModulus adds a number of `size` bytes that derive writes, given the modulus.
func (o *operation) ofModulus(b *words.Builder, s shape, size int, derive func(dst, m []byte)) program.Num {
	if !s.Shared {
		return b.Input(size, o.filling(derive))
	}
	value := make([]byte, size)
	defer clear(value)
	derive(value, o.m.At(0))
	return b.Constant(value)
}

func (o *operation) filling(derive func(dst, m []byte)) func(i int, dst []byte) error {
	return func(i int, dst []byte) error {
		derive(dst, o.m.At(i))
		return nil
	}
}

// oddPart writes m, without its trailing zero bits, to a zeroed dst.
func oddPart(dst, m []byte) {
	zeros := trailingZeros(m)
	program.Align(dst, m[:len(m)-zeros/8])
	if shift := zeros % 8; shift > 0 {
		var above byte
		for i, b := range dst {
			dst[i], above = above<<(8-shift)|b>>shift, b
		}
	}
}

// lowMask writes 2^k - 1 to a zeroed dst, where m has k trailing zero bits.
func lowMask(dst, m []byte) {
	for i, left := len(dst)-1, trailingZeros(m); left > 0; i, left = i-1, left-8 {
		dst[i] = 0xff >> max(0, 8-left)
	}
}
