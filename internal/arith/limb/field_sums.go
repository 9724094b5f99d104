package limb

import "fmt"

// The functions of a [Field] that take no product.

func scaled(v value, factor int64) value {
	if factor == 1 || v.expr == "" {
		return v
	}
	return value{fmt.Sprintf("%s * %d", v.expr, factor), v.times(between(factor, factor))}
}

// timesDigit returns ±x·digit, which is absent if the digit is.
func timesDigit(x, digit value, sign int64) value {
	if digit.expr == "" {
		return digit
	}
	return scaled(x, sign*digit.lo.Int64())
}

// returnsFolded returns the element for columns of 32 bits.
func (g *fieldGenerator) returnsFolded(t []value) { g.returns(g.linear.ripple(g.writer, g.fold(t))) }

// fold declares the columns t less q·p, where q is about t/p.
func (g *fieldGenerator) fold(t []value) []value {
	n := len(t)
	q, rest := g.divide(g.let("top", t[n-1]))
	folded := make([]value, n)
	for j, digit := range g.linear.modulus[:n-1] {
		folded[j] = g.declare(fmt.Sprint("folded", j), g.sum(i32, t[j], timesDigit(q, digit, -1)))
	}
	folded[n-1] = g.declare(fmt.Sprint("folded", n-1), rest)
	return folded
}

// combination writes a function that returns weights[0]·a + weights[1]·b + weights[2]·c.
func (g *fieldGenerator) combination(signature string, weights ...int64) {
	g.block("fn "+signature+" -> Fe", func() {
		combine := func(index int, bound interval) (total value) {
			for i, weight := range weights {
				total = g.sum(i32, total, scaled(value{fmt.Sprintf("%c[%d]", "abc"[i], index), bound}, weight))
			}
			return total
		}
		var t []value
		for word := range g.Words() {
			j := len(t)
			t = append(t, combine(word, g.bounds[j]))
			if g.isPacked() && j+1 < g.Limbs() {
				both := combine(word, g.bounds[j].plus(g.bounds[j+1].times(between(1<<halfWord, 1<<halfWord))))
				t = append(t, combine(word, g.bounds[j+1]))
				t[j].expr, t[j+1].expr = g.halves(g.let(fmt.Sprint("w", word), both), t[j].interval)
			}
		}
		g.returnsFolded(t)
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

// threeHalves writes the function for 3a/2. It halves 3a + p if a is odd.
func (g *fieldGenerator) threeHalves() {
	g.block("fn fe_three_halves(a: Fe) -> Fe", func() {
		t := g.limbs("a", g.bounds)
		odd := g.let("odd", value{t[0].expr + " & 1", between(0, 1)})
		for j, digit := range g.linear.modulus {
			t[j] = g.let(fmt.Sprint("even", j), g.sum(i32, scaled(t[j], 3), timesDigit(odd, digit, 1)))
		}
		for j := range t {
			var fromAbove value
			if j+1 < len(t) {
				fromAbove = scaled(value{"(" + t[j+1].expr + " & 1)", between(0, 1)}, 1<<(g.Width-1))
			}
			t[j] = g.sum(i32, integers{i32, i32, 1}.carry(t[j]), fromAbove)
		}
		g.returnsFolded(t)
	})
}

// isRoomy reports whether sums that are factors go without carries. Their product is up to four
// times as large, and AMD's GPUs take a limb with a sign for a long one.
func (f Field) isRoomy() bool {
	const spareBits = 5
	return f.Unit == U64 && f.Width*f.Limbs() >= f.Prime.BitLen()+spareBits
}

// looseSums writes the type Loose, and the functions that make one.
func (g *fieldGenerator) looseSums() {
	g.line("struct Loose { limbs: Fe }")
	g.line("fn loose(a: Fe) -> Loose { return Loose(a); }")
	if !g.isRoomy() {
		g.loose = g.bounds
		g.line("fn loose_add(a: Fe, b: Fe) -> Loose { return Loose(fe_add(a, b)); }")
		g.line("fn loose_sub(a: Fe, b: Fe) -> Loose { return Loose(fe_sub(a, b)); }")
		return
	}

	// Each lower limb of a sum passes 2^Width on as a carry of 1, whatever it holds. That leaves it
	// no larger in size than an element's.
	n, radix := g.Limbs(), int64(1)<<g.Width
	sums, differences := limbsOf("a", g.bounds), limbsOf("a", g.bounds)
	for j, b := range limbsOf("b", g.bounds) {
		var offset int64
		if j > 0 {
			offset++
		}
		if j < n-1 {
			offset -= radix
		}
		sums[j], differences[j] = g.sum(i32, sums[j], b, i32.literal(offset)), g.sum(i32, differences[j], scaled(b, -1))
		g.loose = append(g.loose, sums[j].union(differences[j].interval).union(g.bounds[j]))
	}
	g.line("// The top limb of a Loose is in %v, and the others are in %v.", g.loose[n-1], g.loose[0].union(g.loose[n-2]))
	g.line("fn loose_add(a: Fe, b: Fe) -> Loose { return Loose(%s); }", construct("Fe", sums))
	g.line("fn loose_sub(a: Fe, b: Fe) -> Loose { return Loose(%s); }", construct("Fe", differences))
}

// canonical needs a folded element to lie between -p and 2p. For most primes the top limb shows
// that. For one near a power of two, whose top limb may be too short to show it, the folded value
// is (a mod 2^bits) + q·(2^bits - p), with |q| <= 3 and 2^bits - p <= p/3.
func (g *fieldGenerator) canonical() {
	n := g.Limbs()
	plusPrime := func(name string, limbs []value, times value) []value {
		t := make([]value, n)
		for j, digit := range g.linear.modulus {
			t[j] = g.declare(fmt.Sprint(name, "_", j), g.sum(i32, limbs[j], timesDigit(times, digit, 1)))
		}
		return g.linear.ripple(g.writer, t)
	}
	g.line("// The one representation of a that is in 0..p-1.")
	g.block("fn fe_canonical(a: Fe) -> Fe", func() {
		limbs := g.linear.ripple(g.writer, g.fold(g.limbs("a", g.bounds)))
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
