package limb

import (
	"fmt"
	"math/big"
)

// crandall writes a product modulo p = 2^bits - c, for a small c, by Horner's rule. From the top
// limb of b down, a row moves the columns up by one place and adds a·b[i]. The column that leaves
// has the weight 2^(Width·Limbs) ≡ c·2^spare, and so comes back in at the bottom.
//
// That takes no quotient and no carry, where a row of Montgomery's takes both.
type crandall struct {
	integers
	c       int64
	topBits int // of p, in its top limb; the others there are spare
}

// mostCrandallBits bounds c·2^spare, so that a column has room for what comes back.
const mostCrandallBits = 11

// shortfall returns c = 2^bits - p.
func (f Field) shortfall() *big.Int { return new(big.Int).Sub(power(f.Prime.BitLen()), f.Prime) }

// isCrandall reports whether products take this reduction. For c = 1, Montgomery's has no products at all.
func (f Field) isCrandall() bool {
	bits, spare := f.shortfall().BitLen(), f.Width-f.TopBits()
	return f.Unit == U64 && bits > 1 && bits+spare <= mostCrandallBits
}

func (g *fieldGenerator) crandall() crandall {
	return crandall{integers: g.rows.unit.(integers), c: g.shortfall().Int64(), topBits: g.TopBits()}
}

// product writes a·b, and returns columns whose carries will leave the top one within an element's
// bound. The limbs b are those of the array called "b".
func (r crandall) product(w *writer, a, b []value, s outline) []value {
	k := len(a)
	t := make([]value, k)
	for j := range t {
		t[j] = w.declare(fmt.Sprint("t", j), r.sum.literal(0))
	}
	// row takes a[lo..hi-1] once and a[hi..] twice.
	row := func(limb value, lo, hi int) {
		w.block("", func() {
			x := w.let("x", limb)
			twice := x
			if hi < k {
				twice = w.let("twice", r.doubled(x))
			}
			for j := lo; j < k; j++ {
				factor := x
				if j >= hi {
					factor = twice
				}
				w.set(&t[j], r.addProduct(w, t[j], a[j], factor))
			}
		})
	}
	straightRow := func(i int) {
		if s.square {
			row(b[i], i, i+1) // the products on and above the diagonal
		} else {
			row(b[i], 0, k)
		}
	}

	straightRow(k - 1) // the first row has no shift
	next := k - 2
	if s.segments < k {
		body := max(s.unroll, 1)
		w.line("var scanned = b; // indexed at run time")
		w.loop("i", (k-1)/body, func(i int) {
			for n := range body {
				r.shift(w, t)
				row(value{fmt.Sprintf("scanned[%du - %du * i]", next-n, body), b[next-n-body*i].interval}, 0, k)
			}
		})
		next -= (k - 1) / body * body
	}
	for ; next >= 0; next-- {
		r.shift(w, t)
		straightRow(next)
	}
	r.trim(w, t)
	return t
}

// shift multiplies the columns by 2^width. The one that leaves is cut into two factors between its
// two registers, which costs nothing.
func (r crandall) shift(w *writer, t []value) {
	w.block("", func() {
		leaving, weight, cut := w.let("leaving", t[len(t)-1]), r.c<<(r.width-r.topBits), integers{r.limb, r.sum, 32}
		low, high := cut.low(leaving), r.narrow(w, cut.carry(leaving))
		for j := len(t) - 1; j > 1; j-- {
			w.set(&t[j], t[j-1])
		}
		w.set(&t[1], r.addProduct(w, t[0], high, r.limb.literal(weight<<(cut.width-r.width))))
		w.set(&t[0], w.sum(r.sum, scaled(low, weight)))
	})
}

// trim moves what the two top columns hold from 2^bits up to the bottom, as a multiple of c.
func (r crandall) trim(w *writer, t []value) {
	top, atTop := len(t)-1, integers{r.limb, r.sum, r.topBits}
	w.set(&t[top], r.addCarry(w, t[top], t[top-1]))
	w.set(&t[top-1], r.low(t[top-1]))
	w.set(&t[0], w.sum(r.sum, t[0], w.require(scaled(atTop.carry(t[top]), r.c), r.sum.interval, r.sum.name)))
	w.set(&t[top], atTop.low(t[top]))
}
