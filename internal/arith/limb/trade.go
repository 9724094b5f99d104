package limb

import (
	"fmt"
	"math/bits"
)

// How F64 divides by the radix r = 2^Width. A row's quotient would cost it a 64-bit product and a second
// split of the lowest column. So, with inverse = -1/m mod r, it takes the constant
//
//	s = (1 + inverse·m)/r ≡ 1/r mod m,    0 < s ≤ m
//
// and trades the lowest limb q for q·s: T = q + r·rest becomes rest + q·s. That is Montgomery's step for
// the modulus inverse·m, which is a limb longer than m. So the last of a product's K = Limbs·Lanes rows
// takes the usual step, with m itself:
//
//	result·R = a·b + (q_0 + ... + q_(K-2)·r^(K-2))·inverse·m + q_(K-1)·r^(K-1)·m  <  a·b + 2·R·m
//
// The limbs of m are called n, and those of s inverse_radix.
//
// Each lane passes the limb that leaves it to the lane below, and so lane 0 passes q round to the highest
// column. The top lane cancels that, by taking the highest limb of s less 1.

// tradingRow divides the columns t by the radix, and then adds a partial product. The first row of a lane's
// limbs leaves out the division where the columns are still empty. One in a loop does not, which does no harm.
func (r rows) tradingRow(w *writer, t []value, add partial, isFirst bool) {
	if !isFirst {
		r.trade(w, t, add)
		return
	}
	if r.lanes > 1 {
		w.block("if source != 0u", func() { r.trade(w, t, func(column value, _ int) value { return column }) })
	}
	for j := range t {
		w.set(&t[j], add(t[j], j))
	}
}

// trade moves the columns t down by one, and adds a partial product and q·s.
func (r rows) trade(w *writer, t []value, add partial) {
	lowest := w.let("c", t[0])
	leaving := w.let("leaving", r.low(lowest))
	q := w.let("q", r.factor(value{r.limbFrom("0u", leaving.expr), leaving.interval}))
	var passed value
	if r.lanes > 1 {
		passed = value{r.limbFrom(r.nextLane(), leaving.expr), leaving.interval}
	}
	moved := append(t[1:len(t):len(t)], r.start(passed, notLowest))
	for j, column := range moved {
		if column = add(column, j); j == 0 {
			column = r.addCarry(w, column, lowest)
		}
		w.set(&t[j], r.addTraded(w, column, j, q))
	}
}

// addTraded adds q·s_j to column j.
func (r rows) addTraded(w *writer, column value, j int, q value) value {
	limb := r.inverseRadix[j]
	if r.lanes == 1 || j < len(r.inverseRadix)-1 {
		return r.addProduct(w, column, limb, q)
	}
	// In the top lane the column began as q, and q + q·(s_j - 1) = q·s_j. So the bounds of s_j serve.
	limb.expr = "top_limb"
	return r.unit.(floats).addProductBy(w, "add_signed_product", column, limb, q)
}

// declareInverseRadix declares s, or finds it behind the modulus in the uniform binding.
func (g *generator) declareInverseRadix() {
	g.rows.inverseRadix = limbsOf("inverse_radix", g.limbs)
	if g.Shared {
		for j := range g.rows.inverseRadix {
			g.rows.inverseRadix[j].expr = g.stored("uniforms", g.uniformLimbs()+j)
		}
		return
	}
	g.line("var<private> inverse_radix: Limbs; // 2^-%d mod m", g.Width)
	if g.Lanes > 1 {
		g.line("var<private> top_limb: SignedLimb; // of inverse_radix, less 1 in the top lane")
	}
}

// findInverseRadix writes the code that finds s: the usual step, on the number 1. It overwrites acc.
func (g *generator) findInverseRadix() {
	t := make([]value, g.Limbs())
	for j := range t {
		var word value
		if j == 0 {
			word = value{"u64(lane == 0u)", unsigned(1)}
		}
		t[j] = g.declare(fmt.Sprint("t", j), g.rows.start(word, j == 0))
	}
	g.block("", func() { g.rows.row(g.writer, t) })
	g.finish(t)
	g.line("inverse_radix = unpack(acc);")
	if g.Lanes > 1 {
		g.line("top_limb = limb_minus(inverse_radix[%d], u64(lane == %du));", g.Limbs()-1, g.Lanes-1)
	}
}

// setInverseRadix sets s from the limbs of n, in constant time.
func setInverseRadix(s, n []uint64) {
	mask := uint64(1)<<FloatWidth - 1
	x := n[0] // Newton's iteration for 1/n doubles the 3 bits that are right
	for range 4 {
		x *= 2 - n[0]*x
	}
	inverse, carry := -x&mask, uint64(1)
	for j, limb := range n {
		high, low := bits.Mul64(inverse, limb)
		low, overflow := bits.Add64(low, carry, 0)
		if carry = (high+overflow)<<(64-FloatWidth) | low>>FloatWidth; j > 0 {
			s[j-1] = low & mask
		}
	}
	s[len(n)-1] = carry
}
