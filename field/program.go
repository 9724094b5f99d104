package field

import (
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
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
		if s.op == opMul {
			modulus, y := o.oddModulus(b, s, multiplier), b.Number(program.ValuesOf(o.y, s.yBytes))
			defer clear(modulus.Value)
			b.Output = multiplier.Product(b, modulus, fit(b, x, modulus), fit(b, y, modulus))
		} else {
			b.Output = o.power(b, s, items, multiplier, x)
		}
		b.Again = func(i int) *program.Program {
			odd, other := o.oddPartOf(s, i), v
			defer clear(odd)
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

// power returns x^y mod m.
func (o *operation) power(b *words.Builder, s shape, items batch.Items, m *modexp.Multiplier, x program.Num) program.Num {
	bits, usualBits := 8*min(s.yBytes, o.y.Longest(items)), 8*s.yBytes
	exponent := b.Number(program.ValuesOf(o.y, bits/8))
	var power, odd program.Num
	switch {
	case s.fixedBase:
		power, odd = o.fixedPower(b, s, m, exponent, bits)
	case s.sharedExponent:
		power, odd = o.term(b, s, m, modexp.SlidingWindowsVarTime(o.y.At(0)), x, exponent)
	case s.op == opExpVarTime:
		power, odd = o.term(b, s, m, m.FixedWindowsVarTime(bits, usualBits), x, exponent)
	default:
		power, odd = o.term(b, s, m, m.FixedWindows(bits, usualBits), x, exponent)
	}
	if s.evenBytes == 0 {
		return power
	}
	mask := o.ofModulus(b, s, s.evenBytes, lowMask)
	return b.Join(power, odd, b.LowPower(x, exponent, bits, mask.Words), mask)
}

// term returns base^exponent modulo the odd part of m, and that odd part.
func (o *operation) term(b *words.Builder, s shape, m *modexp.Multiplier, schedule modexp.Schedule, base, exponent program.Num) (result, odd program.Num) {
	modulus := o.oddModulus(b, s, m)
	defer clear(modulus.Value)
	return m.Power(b, schedule, modexp.Term{Modulus: modulus, Base: fit(b, base, modulus), Exponent: exponent, Factor: b.One}), modulus.Num
}

// oddModulus adds the odd part of each item's modulus. The caller wipes its Value after the last use.
func (o *operation) oddModulus(b *words.Builder, s shape, m *modexp.Multiplier) modexp.Modulus {
	if !s.Shared {
		return m.Modulus(b, o.filling(oddPart))
	}
	return m.SharedModulus(b, o.oddPartOf(s, 0))
}

// fit returns a number that is x modulo m, and fits m's size class.
func fit(b *words.Builder, x program.Num, m modexp.Modulus) program.Num {
	if x.Words > m.Words {
		return b.Remainder(x, m.Num)
	}
	return x
}

// fixedPower is term for the one base of all items. That and the modulus may be secret, so their
// tables go in no cache.
func (o *operation) fixedPower(b *words.Builder, s shape, m *modexp.Multiplier, exponent program.Num, bits int) (result, odd program.Num) {
	value := o.oddPartOf(s, 0)
	defer clear(value)
	base, _ := nat.Within(o.x.At(0), s.xBytes)
	return m.FixedPower(b, modexp.FixedBase{Base: base, Modulus: value, Bits: bits, UsualBits: 8 * s.yBytes}, exponent), b.Constant(value)
}

// oddPartOf returns the odd part of item i's modulus, as long as the size class.
func (o *operation) oddPartOf(s shape, i int) []byte {
	value := make([]byte, s.Bits/8)
	oddPart(value, o.m.At(i))
	return value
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
