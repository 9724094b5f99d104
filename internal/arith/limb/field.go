package limb

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// Field describes Montgomery arithmetic modulo one public, odd prime.
//
// The prime is written in signed digits, of which the NIST primes and secp256k1's have only a
// few that are not zero. Each reduction step costs one product for each of those, so the code
// follows the prime's shape without a formula of its own. Limbs are signed too, which makes a
// subtraction as cheap as an addition. A prime such as 2^255 - 19 takes Crandall's reduction
// instead, and has R = 1.
//
// Every function takes and returns elements under one bound: the lower limbs are in
// 0..2^Width-1, and the top one keeps the value within a few times the prime. A sum that is only a
// factor may be left without carries, as the type Loose, which has a bound of its own. So formulas
// can combine the functions freely, and the emitter's check covers them all.
type Field struct {
	Prime *big.Int
	// Unit is U64, F32 or U32. The last holds two limbs in each word of an element, which halves the
	// registers that it takes between operations.
	Unit  Unit
	Width int
	// Unrolled writes products as straight code with a true squaring, not as a loop over rows.
	Unrolled bool
	// Compact writes the multiplication as a loop over pairs of rows, even if the square is straight.
	Compact bool
}

func (f Field) isPacked() bool { return f.Unit == U32 }

// Narrowed returns f with the widest limbs, of at most Width bits, that Generate accepts.
func (f Field) Narrowed() (Field, error) {
	const narrowest = 8 // every prime of the curves' sizes suits a width above this
	for {
		_, err := f.Generate(nil)
		if err == nil || f.Width <= narrowest {
			return f, err
		}
		f.Width--
	}
}

// Limbs returns the number of limbs, which hold at least 8 times the prime.
func (f Field) Limbs() int { return (f.Prime.BitLen() + 3 + f.Width - 1) / f.Width }

// Words returns the length of an element.
func (f Field) Words() int {
	if f.isPacked() {
		return (f.Limbs() + 1) / 2
	}
	return f.Limbs()
}

// Cells returns the size of an element in a slot.
func (f Field) Cells() int { return (f.Words() + 3) / 4 }

// Constants returns those of wgsl/curve/field.wgsl.
func (f Field) Constants() kernel.Constants {
	return kernel.Constants{"BITS": f.Prime.BitLen(), "WIDTH": f.Width, "LIMBS": f.Limbs(), "WORDS": f.Words(), "CELLS": f.Cells()}
}

// Radix returns the Montgomery radix R.
func (f Field) Radix() *big.Int {
	if f.isCrandall() {
		return big.NewInt(1)
	}
	return power(f.Width * f.Limbs())
}

// TopBits returns how many bits of the prime fall in the top limb.
func (f Field) TopBits() int { return f.Prime.BitLen() - f.Width*(f.Limbs()-1) }

// Encode returns the words of x in Montgomery form.
func (f Field) Encode(x *big.Int) []uint32 {
	x = new(big.Int).Mul(x, f.Radix())
	return f.element(x.Mod(x, f.Prime))
}

// element returns the words of a number that is not negative.
func (f Field) element(x *big.Int) []uint32 {
	limbs := f.split(x)
	if !f.isPacked() {
		return limbs
	}
	words := make([]uint32, f.Words())
	for j, limb := range limbs {
		words[j/2] |= limb << (j % 2 * halfWord)
	}
	return words
}

func (f Field) split(x *big.Int) []uint32 {
	return Split(x.Bytes(), f.Width, f.Limbs())
}

// digits returns sign times the prime, in digits of least magnitude.
func (f Field) digits(sign int64) []value {
	digits, carry := make([]value, f.Limbs()), int64(0)
	for j, limb := range f.split(f.Prime) {
		digit := int64(limb) + carry
		carry = (digit + 1<<(f.Width-1)) >> f.Width
		if digit -= carry << f.Width; digit != 0 {
			digits[j] = i32.literal(sign * digit)
		}
	}
	return digits
}

// reduction returns the rows of a product. They may as well reduce by -p, and do where that
// ends in ones.
func (f Field) reduction() rows {
	sign, radix := int64(1), power(f.Width)
	if f.split(f.Prime)[0] == 1 {
		sign = -1
	}
	inverse := new(big.Int).Mul(f.Prime, big.NewInt(-sign))
	inverse.ModInverse(inverse.Mod(inverse, radix), radix)
	r := rows{unit: f.unit(), modulus: f.digits(sign), inverse: i32.literal(inverse.Int64()).expr, endsInOnes: inverse.Int64() == 1,
		packed: f.isPacked(), lanes: 1}
	if f.Unit != U64 {
		r.straightRows = 1
	}
	return r
}

// fieldUnit is a unit whose limbs may have a sign.
type fieldUnit interface {
	unit
	// element turns what ripple returns into limbs, if the top column fits one.
	element(w *writer, rippled []value) []value
}

func (f Field) unit() fieldUnit {
	switch f.Unit {
	case U64:
		return integers{i32, i64, f.Width}
	case F32:
		return f.shadows()
	}
	return integers{i32, i32, f.Width}
}

// shadows returns the unit for columns with a product of limbs in each row, and one by each of the
// prime's digits, which may be negated. Only the top limbs and the weights of fe_mix have a sign.
func (f Field) shadows() shadows {
	var digits int64
	products := int64(f.Limbs())
	for _, digit := range f.digits(1) {
		if digit.expr != "" {
			digits, products = digits+new(big.Int).Abs(digit.lo).Int64()<<f.Width, products+1
		}
	}
	product := int64(1) << (2 * f.Width)
	u := newShadows(f.Width, -2*product-digits, int64(f.Limbs())*product+digits)
	// Of the error that is allowed, a quarter is kept for the carry and for the products' own.
	u.slight = 3<<29 - products<<u.grainBits
	return u
}

// MultiplyProducts returns how many limb products a multiplication takes. The reduction's count
// only where the digit is no power of two.
func (f Field) MultiplyProducts() int { return f.products(f.multiplication()) }

// SquareProducts returns the same for a square.
func (f Field) SquareProducts() int { return f.products(f.square()) }

func (f Field) products(s outline) int {
	total := s.products(f.Limbs())
	if f.isCrandall() {
		return total + 2*(f.Limbs()-1)
	}
	for _, d := range f.digits(1) {
		if d.expr != "" && int(d.lo.TrailingZeroBits()) != d.lo.BitLen()-1 {
			total += f.Limbs()
		}
	}
	return total
}

func (f Field) multiplication() outline {
	switch {
	case f.Compact:
		return outline{segments: 1, unroll: 2}
	case !f.Unrolled:
		return outline{segments: 1}
	}
	return outline{segments: f.Limbs()}
}

func (f Field) square() outline {
	if !f.Unrolled {
		return f.multiplication()
	}
	return outline{square: true, segments: f.Limbs()}
}

type fieldGenerator struct {
	Field
	*writer
	bounds []interval
	loose  []interval // the bounds of a Loose
	rows   rows       // products, in the arithmetic's columns
	linear rows       // sums, in 32 bits
}

// Generate writes the type Fe, its functions, and a constant for each named value.
func (f Field) Generate(constants map[string]*big.Int) (string, error) {
	n, digits := f.Limbs(), f.digits(1)
	if f.Prime.Bit(0) == 0 || n < 2 || f.TopBits() < 1 {
		return "", fmt.Errorf("limbs of %d bits do not suit the prime %#x", f.Width, f.Prime)
	}
	top := int64(2)<<f.TopBits() + 2
	g := &fieldGenerator{Field: f, writer: new(writer), bounds: append(slices.Repeat([]interval{unsigned(f.Width)}, n-1), between(-top, top))}
	g.linear, g.rows = rows{unit: integers{i32, i32, f.Width}, modulus: digits, lanes: 1}, f.reduction()

	g.line("// Arithmetic modulo %#x, in Montgomery form with R = 2^%d.", f.Prime, f.Radix().BitLen()-1)
	g.line("// The top limb is in %v and the others in %v, in and out of every function.", g.bounds[n-1], g.bounds[0])
	if unit, ok := f.unit().(shadows); ok {
		unit.declare(g.writer)
	}
	g.line("alias Fe = array<i32, %d>;", f.Words())
	if f.isPacked() {
		g.line("alias FeLimbs = array<i32, %d>;", n)
	} else {
		g.line("alias FeLimbs = Fe;") // naga's HLSL does not compile if an array type is spelt out under two names
	}
	one := big.NewInt(1)
	g.constant("FE_PRIME", f.element(f.Prime))
	g.constant("FE_PLAIN_ONE", f.element(one))
	g.constant("FE_ONE", f.Encode(one))
	g.constant("FE_RADIX", f.Encode(f.Radix()))
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		g.constant(name, f.Encode(constants[name]))
	}
	g.conversions()
	g.combination("fe_add(a: Fe, b: Fe)", 1, 1)
	g.combination("fe_sub(a: Fe, b: Fe)", 1, -1)
	g.combination("fe_sub_twice(a: Fe, b: Fe)", 1, -2)
	g.combination("fe_sub_both(a: Fe, b: Fe, c: Fe)", 1, -1, -2)
	g.combination("fe_neg(a: Fe)", -1)
	g.combination("fe_double(a: Fe)", 2)
	g.combination("fe_triple(a: Fe)", 3)
	g.threeHalves()
	g.looseSums()
	g.multiplications()
	g.differences()
	g.mixtures()
	g.canonical()
	return g.result()
}

func (g *fieldGenerator) constant(name string, words []uint32) {
	parts := make([]value, len(words))
	for j, word := range words {
		parts[j] = i32.literal(int64(word))
	}
	g.line("const %s = %s;", name, construct("Fe", parts))
}

// limbs returns the limbs of the element called name. Only the top one has a sign, so in a packed
// element it alone is read by an arithmetic shift, or has a word to itself.
func (g *fieldGenerator) limbs(name string, bounds []interval) []value {
	limbs := limbsOf(name, bounds)
	if !g.isPacked() {
		return limbs
	}
	for j := range limbs {
		word, isTop := fmt.Sprintf("%s[%d]", name, j/2), j == len(limbs)-1
		switch {
		case j%2 == 0 && isTop:
			limbs[j].expr = word
		case j%2 == 0:
			limbs[j].expr = "(" + word + " & 0xffffi)"
		case isTop:
			limbs[j].expr = "(" + word + " >> 16u)"
		default:
			limbs[j].expr = "bitcast<i32>(bitcast<u32>(" + word + ") >> 16u)"
		}
	}
	return limbs
}

func (g *fieldGenerator) returns(limbs []value) {
	var words []value
	for j, limb := range limbs {
		g.require(limb, g.bounds[j], "the bound on elements")
		if g.isPacked() {
			g.require(limb, signed(halfWord), "a half word")
		}
		if g.isPacked() && j%2 == 1 {
			words[j/2].expr += " | (" + limb.expr + " << 16u)"
		} else {
			words = append(words, limb)
		}
	}
	g.line("return %s;", construct("Fe", words))
}

// conversions writes the functions between an element and its limbs.
func (g *fieldGenerator) conversions() {
	g.block("fn fe_limbs(a: Fe) -> FeLimbs", func() { g.line("return %s;", construct("FeLimbs", g.limbs("a", g.bounds))) })
	g.block("fn fe_from_limbs(limbs: FeLimbs) -> Fe", func() { g.returns(limbsOf("limbs", g.bounds)) })
}
