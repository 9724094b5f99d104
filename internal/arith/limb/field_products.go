package limb

import "fmt"

// The functions of a [Field] that multiply.

// factors is limbs for a product. Unpacking has shown the size of each limb that shares a word.
func (g *fieldGenerator) factors(name string, bounds []interval) []value {
	limbs := g.limbs(name, bounds)
	for j := range limbs {
		if sharesWord := g.isPacked() && j < len(limbs)/2*2; !sharesWord {
			limbs[j] = g.rows.short(g.writer, limbs[j])
		}
	}
	return limbs
}

// carried returns the limbs of some columns.
func (g *fieldGenerator) carried(t []value) []value {
	return g.unit().element(g.writer, g.rows.ripple(g.writer, t))
}

// multiplications writes the functions that return a·b/R and a²/R.
func (g *fieldGenerator) multiplications() {
	g.block("fn fe_mul_loose(first: Loose, second: Loose) -> Fe", func() {
		g.line("let a = first.limbs;")
		g.line("let b = second.limbs;")
		g.product(g.factors("a", g.loose), g.multiplication())
	})
	g.block("fn fe_square_loose(first: Loose) -> Fe", func() {
		g.line("let a = first.limbs;")
		g.line("let b = a;")
		a := g.factors("a", g.loose)
		if g.isPacked() {
			// A second mask changes no limb. It keeps a compiler from holding these unpacked
			// limbs in registers until the same element is a factor of a multiplication.
			for j := range len(a) - 1 {
				a[j] = g.linear.low(g.require(a[j], unsigned(g.Width), "a lower limb"))
			}
		}
		g.product(a, g.square())
	})
	g.line("fn fe_mul(a: Fe, b: Fe) -> Fe { return fe_mul_loose(Loose(a), Loose(b)); }")
	g.line("fn fe_square(a: Fe) -> Fe { return fe_square_loose(Loose(a)); }")
}

// product returns the product of the limbs a and the Loose whose limbs are called "b".
func (g *fieldGenerator) product(a []value, s outline) {
	if g.isPacked() { // every row reads all of a
		for j := range a {
			a[j] = g.let(fmt.Sprint("a", j), a[j])
		}
	}
	product := g.rows.product
	if g.isCrandall() {
		product = g.crandall().product
	}
	g.returns(g.carried(product(g.writer, a, g.factors("b", g.loose), s)))
}

// differences writes the functions that return (a·b - m·n)/R and (a·b - m²)/R. In straight code
// with room to spare, the two products share their reduction.
func (g *fieldGenerator) differences() {
	const general, square = "fn fe_mul_sub(a: Loose, b: Loose, m: Fe, n: Fe) -> Fe", "fn fe_mul_sub_square(a: Loose, b: Loose, m: Fe) -> Fe"
	if !g.isRoomy() || !g.Unrolled || g.isCrandall() {
		g.line("%s { return fe_sub(fe_mul_loose(a, b), fe_mul(m, n)); }", general)
		g.line("%s { return fe_sub(fe_mul_loose(a, b), fe_square(m)); }", square)
		return
	}
	r, k := g.rows, g.Limbs()
	a, b, m, n := limbsOf("a.limbs", g.loose), limbsOf("b.limbs", g.loose), limbsOf("m", g.bounds), limbsOf("n", g.bounds)
	less := func(second func(i int) partial) {
		t := r.columns(g.writer)
		for i := range k {
			g.block("", func() { r.row(g.writer, t, r.partial(g.writer, "x", a, b[i], 0, k), second(i)) })
		}
		g.returns(g.carried(t))
	}
	g.block(general, func() { less(func(i int) partial { return r.partial(g.writer, "y", m, scaled(n[i], -1), 0, k) }) })
	g.block(square, func() { less(func(i int) partial { return r.partial(g.writer, "y", m, scaled(m[i], -1), i, i+1) }) })
}

// mixtures writes the functions for (u·a + v·b)/2^Width, which division steps need. That is one row.
func (g *fieldGenerator) mixtures() {
	mix := func(r rows) []value {
		t, n, weight := r.columns(g.writer), g.Limbs(), between(-1<<g.Width, 1<<g.Width)
		a, b := r.multiplicands(g.writer, "a", g.limbs("a", g.bounds)), r.multiplicands(g.writer, "b", g.limbs("b", g.bounds))
		r.modulus = r.multiplicands(g.writer, "modulus", r.modulus)
		g.block("", func() {
			r.row(g.writer, t, r.partial(g.writer, "x", a, value{"u", weight}, 0, n), r.partial(g.writer, "y", b, value{"v", weight}, 0, n))
		})
		return g.carried(t)
	}
	g.line("// (u·a + v·b)/2^%[1]d modulo the prime, for |u| + |v| <= 2^%[1]d.", g.Width)
	g.block("fn fe_mix(u: i32, a: Fe, v: i32, b: Fe) -> Fe", func() { g.returnsFolded(mix(g.rows)) })

	g.line("// The same for integers of at most the prime's size, if the division is exact. The result is no larger.")
	g.block("fn fe_mix_exactly(u: i32, a: Fe, v: i32, b: Fe) -> Fe", func() {
		exact := g.rows
		exact.modulus, exact.endsInOnes = make([]value, g.Limbs()), true
		limbs := mix(exact)
		top := len(limbs) - 1
		limbs[top].interval = g.bounds[top] // intervals know nothing of |u| + |v|
		g.returns(limbs)
	})
}
