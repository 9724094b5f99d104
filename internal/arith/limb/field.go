package limb

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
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
// 0..2^Width-1, and the top one keeps the value within a few times the prime. So formulas can
// combine the functions freely, and the emitter's check covers them all.
type Field struct {
	Prime *big.Int
	Wide  bool
	Width int
	// Unrolled writes products as straight code with a true squaring, not as a loop over rows.
	Unrolled bool
	// Compact keeps the multiplication, though not the square, in a loop all the same.
	Compact bool
	// Packed holds two limbs in each word of an element, which halves the registers that it takes
	// between operations. It is for the portable arithmetic.
	Packed bool
}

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
	if f.Packed {
		return (f.Limbs() + 1) / 2
	}
	return f.Limbs()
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
	if !f.Packed {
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
	r := rows{unit: integers{i32, i32, f.Width}, modulus: f.digits(sign), inverse: i32.literal(inverse.Int64()).expr, endsInOnes: inverse.Int64() == 1, lanes: 1}
	if f.Wide {
		r.unit = integers{i32, i64, f.Width}
	} else {
		r.straightRows, r.packed = 1, f.Packed
	}
	return r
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
	case !f.Unrolled:
		return outline{segments: 1}
	case f.Compact:
		return outline{segments: 1, unroll: 2}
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
	rows   rows // products, in the arithmetic's columns
	linear rows // sums, in 32 bits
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
	g.line("alias Fe = array<i32, %d>;", f.Words())
	if f.Packed {
		g.line("alias FeLimbs = array<i32, %d>;", n)
	} else {
		g.line("alias FeLimbs = Fe;") // naga's HLSL does not compile if an array type is spelt out under two names
	}
	one := big.NewInt(1)
	g.constant("FE_PLAIN_ONE", f.element(one))
	g.constant("FE_ONE", f.Encode(one))
	g.constant("FE_RADIX", f.Encode(f.Radix()))
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		g.constant(name, f.Encode(constants[name]))
	}
	g.conversions()
	g.product("fe_mul(a: Fe, b: Fe)", false, f.multiplication())
	g.product("fe_square(a: Fe)", true, f.square())
	g.combination("fe_add(a: Fe, b: Fe)", 1, 1)
	g.combination("fe_sub(a: Fe, b: Fe)", 1, -1)
	g.combination("fe_sub_twice(a: Fe, b: Fe)", 1, -2)
	g.combination("fe_neg(a: Fe)", -1)
	g.combination("fe_double(a: Fe)", 2)
	g.combination("fe_triple(a: Fe)", 3)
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
func (g *fieldGenerator) limbs(name string) []value {
	limbs := limbsOf(name, g.bounds)
	if !g.Packed {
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

// factors is limbs for a product. Unpacking has shown the size of each limb that shares a word.
func (g *fieldGenerator) factors(name string) []value {
	limbs := g.limbs(name)
	for j := range limbs {
		if sharesWord := g.Packed && j < len(limbs)/2*2; !sharesWord {
			limbs[j] = g.rows.short(g.writer, limbs[j])
		}
	}
	return limbs
}

func (g *fieldGenerator) returns(limbs []value) {
	var words []value
	for j, limb := range limbs {
		g.require(limb, g.bounds[j], "the bound on elements")
		if g.Packed {
			g.require(limb, signed(halfWord), "a half word")
		}
		if g.Packed && j%2 == 1 {
			words[j/2].expr += " | (" + limb.expr + " << 16u)"
		} else {
			words = append(words, limb)
		}
	}
	g.line("return %s;", construct("Fe", words))
}

// conversions writes the functions between an element and its limbs.
func (g *fieldGenerator) conversions() {
	g.block("fn fe_limbs(a: Fe) -> FeLimbs", func() { g.line("return %s;", construct("FeLimbs", g.limbs("a"))) })
	g.block("fn fe_from_limbs(limbs: FeLimbs) -> Fe", func() { g.returns(limbsOf("limbs", g.bounds)) })
}

// product writes a function that returns a·b/R. In a square, b is a.
func (g *fieldGenerator) product(signature string, isSquare bool, s outline) {
	g.block("fn "+signature+" -> Fe", func() {
		if isSquare {
			g.line("let b = a;")
		}
		a, b := g.factors("a"), g.factors("b")
		if g.Packed && isSquare {
			// A second mask changes no limb. It keeps a compiler from holding these unpacked
			// limbs in registers until the same element is a factor of a multiplication.
			for j := range len(a) - 1 {
				a[j] = g.linear.low(g.require(a[j], unsigned(g.Width), "a lower limb"))
			}
		}
		if !g.Wide { // every row reads all of a
			for j := range a {
				a[j] = g.let(fmt.Sprint("a", j), a[j])
			}
		}
		product := g.rows.product
		if g.isCrandall() {
			product = g.crandall().product
		}
		limbs := g.rows.ripple(g.writer, product(g.writer, a, b, s))
		for j := range limbs {
			limbs[j] = g.rows.unit.(integers).narrow(g.writer, limbs[j])
		}
		g.returns(limbs)
	})
}

func scaled(v value, factor int64) value {
	if factor == 1 || v.expr == "" {
		return v
	}
	return value{fmt.Sprintf("%s * %d", v.expr, factor), v.times(between(factor, factor))}
}

// fold declares the columns t less q·p, where q is about t/p.
func (g *fieldGenerator) fold(t []value) []value {
	n := len(t)
	q, rest := g.divide(g.let("top", t[n-1]))
	folded := make([]value, n)
	for j, digit := range g.linear.modulus[:n-1] {
		if digit.expr != "" {
			digit = scaled(q, -digit.lo.Int64())
		}
		folded[j] = g.declare(fmt.Sprint("t", j), g.sum(i32, t[j], digit))
	}
	folded[n-1] = g.declare(fmt.Sprint("t", n-1), rest)
	return folded
}

// combination writes a function that returns weights[0]·a + weights[1]·b.
func (g *fieldGenerator) combination(signature string, weights ...int64) {
	g.block("fn "+signature+" -> Fe", func() {
		combine := func(index int, bound interval) (total value) {
			for i, weight := range weights {
				total = g.sum(i32, total, scaled(value{fmt.Sprintf("%c[%d]", "ab"[i], index), bound}, weight))
			}
			return total
		}
		var t []value
		for word := range g.Words() {
			j := len(t)
			t = append(t, combine(word, g.bounds[j]))
			if g.Packed && j+1 < g.Limbs() {
				both := combine(word, g.bounds[j].plus(g.bounds[j+1].times(between(1<<halfWord, 1<<halfWord))))
				t = append(t, combine(word, g.bounds[j+1]))
				t[j].expr, t[j+1].expr = g.halves(g.let(fmt.Sprint("w", word), both), t[j].interval)
			}
		}
		g.returns(g.linear.ripple(g.writer, g.fold(t)))
	})
}

// halves returns the expressions for low and high, where word = low + high·2^16 and low has a sign.
//
// Sums are taken of whole words, and split afterwards. That is less work, and a compiler finds no
// unpacked limbs that it could keep in registers for a later product.
func (g *fieldGenerator) halves(word value, low interval) (lowExpr, highExpr string) {
	g.require(value{word.expr, low}, signed(halfWord), "a half word")
	rounded := g.sum(i32, word, i32.literal(1<<(halfWord-1))) // now the low half is not negative
	return "((" + word.expr + " << 16u) >> 16u)", "((" + rounded.expr + ") >> 16u)"
}

// canonical needs a folded element to lie between -p and 2p. For most primes the top limb shows
// that. For one near a power of two, whose top limb may be too short to show it, the folded value
// is (a mod 2^bits) + q·(2^bits - p), with |q| <= 3 and 2^bits - p <= p/3.
func (g *fieldGenerator) canonical() {
	n := g.Limbs()
	plusPrime := func(name string, limbs []value, times value) []value {
		t := make([]value, n)
		for j, digit := range g.linear.modulus {
			if digit.expr != "" {
				digit = scaled(times, digit.lo.Int64())
			}
			t[j] = g.declare(fmt.Sprint(name, "_", j), g.sum(i32, limbs[j], digit))
		}
		return g.linear.ripple(g.writer, t)
	}
	g.line("// The one representation of a that is in 0..p-1.")
	g.block("fn fe_canonical(a: Fe) -> Fe", func() {
		limbs := g.linear.ripple(g.writer, g.fold(g.limbs("a")))
		if !g.nearPowerOfTwo() {
			top := int64(g.split(g.Prime)[n-1])
			g.require(limbs[n-1], between(-top, 2*top-1), "the range -p..2p")
		}
		// Subtract p unless negative, then add it back wherever the result is negative.
		limbs = plusPrime("less", limbs, g.let("minus", value{"~(" + limbs[n-1].expr + " >> 31u)", between(-1, 0)}))
		limbs = plusPrime("reduced", limbs, g.let("plus", value{"(" + limbs[n-1].expr + " >> 31u) & 1", between(0, 1)}))
		limbs[n-1] = integers{i32, i32, g.TopBits()}.low(limbs[n-1])
		g.returns(limbs)
	})
}
