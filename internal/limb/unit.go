package limb

import (
	"fmt"
	"math"
	"strconv"
)

// unit is a way to multiply limbs and to add the products up in columns.
type unit interface {
	column() kind
	// product returns what a·b adds to its own column and, if anything, to the next.
	product(w *writer, name string, a, b value) (low, high value)
	// ends returns what a run of products must add to its first column and past its last.
	ends() (first, last value)
	// carry and low split a column at the limb width.
	carry(c value) value
	low(c value) value
	// quotient returns the limb c·inverse mod 2^width.
	quotient(c value, inverse string) value
}

// integers multiplies 32-bit limbs into columns of 32 or 64 bits.
type integers struct {
	limb, sum kind
	width     int
}

func (u integers) column() kind { return u.sum }

func (u integers) widen(v value) value {
	if u.sum.name != u.limb.name {
		v.expr = u.sum.name + "(" + v.expr + ")"
	}
	return v
}

func (u integers) narrow(w *writer, v value) value {
	if u.sum.name != u.limb.name {
		v.expr = u.limb.name + "(" + v.expr + ")"
	}
	return w.require(v, u.limb.interval, u.limb.name)
}

func (u integers) product(w *writer, _ string, a, b value) (low, high value) {
	a, b = w.require(a, u.limb.interval, "a limb"), w.require(b, u.limb.interval, "a limb")
	return value{u.widen(a).expr + " * " + u.widen(b).expr, a.times(b.interval)}, value{}
}

func (integers) ends() (first, last value) { return value{}, value{} }

func (u integers) carry(c value) value {
	return value{fmt.Sprintf("(%s >> %du)", c.expr, u.width), c.shifted(u.width)}
}

func (u integers) low(c value) value {
	return value{fmt.Sprintf("(%s & %s)", c.expr, u.sum.literal(1<<u.width-1).expr), unsigned(u.width)}
}

// quotient wraps on purpose: only the low bits of the product are kept.
func (u integers) quotient(c value, inverse string) value {
	return value{fmt.Sprintf("(%s(%s) * %s) & %s", u.limb.name, c.expr, inverse, u.limb.literal(1<<u.width-1).expr), unsigned(u.width)}
}

// FloatWidth is the limb width of the unit that multiplies with 64-bit floats.
const FloatWidth = 49

// floats splits each product of 49-bit limbs exactly, with two fused multiply-adds. This is
// the method of Emmart, Zheng and Weems, with a signed low half in place of a rounding mode.
//
// Let p = a·b with |p| < 2^100, H = 1.5·2^101 and L = 1.5·2^52.
//
//  1. H + p lies in (2^101, 2^102), where doubles are 2^49 apart. So fma(a, b, H) is
//     H + h·2^49 for an integer h with |p - h·2^49| ≤ 2^48, and its bits are bits(H) + h.
//  2. (H + L) - (H + h·2^49) = L - h·2^49. Both operands and the result are multiples of 2^49
//     below 2^102, so they are doubles and the subtraction is exact.
//  3. fma(a, b, L - h·2^49) = L + l, with l = p - h·2^49. It lies in (2^52, 2^53), where
//     doubles are the integers. So it is exact, and its bits are bits(L) + l.
//
// The columns add up the raw bits. Limbs are scaled by 2^-38, which changes only exponents,
// and makes bits(H) + bits(L) = 2^63. A column gets as many high halves as low ones, so the
// offsets vanish modulo 2^63, and columns are read as signed 63-bit numbers.
//
// A driver that does not fuse, or that reorders these operations, fails the known-answer test.
type floats struct{}

const floatScale = -38

var (
	highOffset = math.Ldexp(1.5, 52+FloatWidth+2*floatScale)
	lowOffset  = math.Ldexp(1.5, 52+2*floatScale)
	limbOffset = math.Ldexp(1.5, 52+floatScale)
	column63   = kind{"u64", "lu", signed(63)}
)

func (floats) column() kind { return column63 }

func (floats) product(w *writer, name string, a, b value) (low, high value) {
	p := w.require(value{a.expr + " * " + b.expr, a.times(b.interval)}, signed(52+FloatWidth).plus(between(1, 0)), "the exact range")
	w.line("let %s = split(%s, %s);", name, a.expr, b.expr)
	return value{name + ".x", between(-1<<(FloatWidth-1), 1<<(FloatWidth-1))}, value{name + ".y", p.shifted(FloatWidth).plus(between(0, 1))}
}

func (floats) ends() (first, last value) {
	return value{"HIGH_BITS", between(0, 0)}, value{"LOW_BITS", between(0, 0)}
}

func (floats) carry(c value) value { return value{"carry_of(" + c.expr + ")", c.shifted(FloatWidth)} }

func (floats) low(c value) value { return value{"(" + c.expr + " & LIMB_MASK)", unsigned(FloatWidth)} }

func (floats) quotient(c value, inverse string) value {
	return value{fmt.Sprintf("to_float((%s * %s) & LIMB_MASK)", c.expr, inverse), unsigned(FloatWidth)}
}

func (floats) helpers(w *writer) {
	double := func(x float64) string { return strconv.FormatFloat(x, 'e', -1, 64) + "lf" }
	w.line("const LIMB_MASK = %#xlu;", uint64(1)<<FloatWidth-1)
	w.line("const HIGH_BITS = %#xlu;", math.Float64bits(highOffset))
	w.line("const LOW_BITS = %#xlu;", math.Float64bits(lowOffset))
	w.line("// The low and high halves of a·b, each with its offset. internal/limb/unit.go has the proof.")
	w.block("fn split(a: f64, b: f64) -> vec2<u64>", func() {
		w.line("let high = fma(a, b, %s);", double(highOffset))
		w.line("let low = fma(a, b, %s - high);", double(highOffset+lowOffset))
		w.line("return vec2(bitcast<u64>(low), bitcast<u64>(high));")
	})
	w.line("// A signed limb as a double, scaled by 2^%d.", floatScale)
	w.block("fn to_float(limb: u64) -> f64", func() {
		w.line("return bitcast<f64>(limb + %#xlu) - %s;", math.Float64bits(limbOffset), double(limbOffset))
	})
	w.block("fn carry_of(column: u64) -> u64", func() {
		w.line("return bitcast<u64>(bitcast<i64>(column << 1u) >> %du);", FloatWidth+1)
	})
}
