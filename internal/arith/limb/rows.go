package limb

import (
	"fmt"
	"slices"
)

// rows writes a Montgomery product by operand scanning. Row i adds a·b[i], adds the multiple
// q·n of the modulus that clears the lowest column, and drops that column. Limbs have nails, so
// the columns need no carries until they are nearly full.
//
// With several lanes each holds a consecutive part of a, b, n and the columns, and a row passes
// three values round: b[i], q, and the limb that leaves each lane's lowest column.
type rows struct {
	unit
	modulus []value // this lane's limbs; those that are zero are absent
	inverse string  // -1/n mod 2^width
	// inverseRadix is this lane's limbs of s, if the rows trade. They then leave the last division to the caller.
	inverseRadix []value
	// endsInOnes says that n ≡ -1 mod 2^width, for a field. Then q is the lowest
	// column's own limb, and taking it away leaves that column's carry as it is.
	endsInOnes bool
	// straightRows is the number of rows, at the end, that stay out of loops. A signed limb there
	// would hide from the compiler that the others are short.
	straightRows int
	packed       bool // the array b has two limbs in a word
	lanes        int
	// exchangeLimb and exchangeWord name the functions that read another lane's value.
	exchangeLimb, exchangeWord string
}

// notLowest tells a unit's start that the column gets a carry.
const notLowest = false

// outline is the form of the code for one product.
type outline struct {
	square bool
	// segments is the number of loops that a lane's rows are written as; a loop of one row is
	// plain code. A square takes only the products on and above the diagonal, by segments, and
	// doubles those above, so that more segments save more.
	segments int
	// unroll is the number of rows in a loop's body, unless the carries decide that.
	unroll int
	// paired keeps the limbs b in pairs, so that one read serves the two rows of a single loop's body.
	paired bool
	// carryEvery is the number of rows between carries, or 0 if the columns never fill up.
	carryEvery int
}

// bounds returns the first row of each segment, and the end of the last.
func (s outline) bounds(limbs int) []int {
	segments := min(s.segments, limbs)
	out := make([]int, segments+1)
	for i := range out {
		out[i] = i * limbs / segments
	}
	return out
}

// scannedArray returns the limbs b in the form that loops index.
func (s outline) scannedArray(b []value) string {
	if !s.paired {
		return "b"
	}
	var pairs []value
	for pair := range slices.Chunk(b, 2) {
		pairs = append(pairs, value{expr: construct("vec2", pair)})
	}
	return construct("array", pairs)
}

// products counts the limb products of one lane's rows, the reduction's apart.
func (s outline) products(limbs int) int {
	if !s.square {
		return limbs * limbs
	}
	total, bounds := 0, s.bounds(limbs)
	for i, lo := range bounds[:len(bounds)-1] {
		total += (bounds[i+1] - lo) * (limbs - lo)
	}
	return total
}

// product writes a·b/R, with as few carries as are safe, and returns the columns. The limbs b
// are those of the array called "b".
func (r rows) product(w *writer, a, b []value, s outline) []value {
	safe := func(every int) bool {
		trial := &writer{muted: true}
		s.carryEvery = every
		r.ripple(trial, r.scan(trial, a, b, s))
		return trial.err == nil
	}
	if _, canCarry := r.unit.(integers); canCarry && !safe(0) {
		every := 1
		for step := 32; step > 0; step /= 2 {
			if every+step <= len(a) && safe(every+step) {
				every += step
			}
		}
		s.carryEvery = every
	}
	return r.scan(w, a, b, s)
}

// columns declares empty columns.
func (r rows) columns(w *writer) []value {
	t := make([]value, len(r.modulus))
	for j := range t {
		t[j] = w.declare(fmt.Sprint("t", j), r.start(value{}, j == 0))
	}
	return t
}

// multiplicands prepares those limbs that are present.
func (r rows) multiplicands(w *writer, name string, limbs []value) []value {
	prepared := make([]value, len(limbs))
	for j, limb := range limbs {
		if limb.expr != "" {
			prepared[j] = r.multiplicand(w, fmt.Sprint(name, j), limb)
		}
	}
	return prepared
}

func (r rows) scan(w *writer, a, b []value, s outline) []value {
	k, t := len(a), r.columns(w)
	a, r.modulus = r.multiplicands(w, "left", a), r.multiplicands(w, "modulus", r.modulus)
	bounds := s.bounds(k)
	if unit, ok := r.unit.(shadows); ok && r.lanes > 1 && len(bounds) > k {
		w.loop("source", r.lanes, func(int) { r.inFours(w, unit, t, a, b, s.square) })
		return t
	}
	if len(bounds) <= k {
		w.line("var scanned = %s; // indexed at run time", s.scannedArray(b))
	}
	const inLoop = true
	written := 0
	row := func(limb value, looped bool, lo, hi int) {
		limb.expr = r.limbFrom("source", limb.expr)
		if looped || r.lanes > 1 {
			limb = r.short(w, limb)
		}
		if !s.square {
			lo, hi = 0, k
		}
		w.block("", func() {
			if add := r.partial(w, "x", a, limb, lo, hi); r.inverseRadix != nil {
				r.tradingRow(w, t, add, written == 0 && !looped)
			} else {
				r.row(w, t, add)
			}
		})
		written++
	}
	pending := 0 // rows since the last carry
	makeRoom := func(rows int) {
		if s.carryEvery > 0 && pending > 0 && pending+rows > s.carryEvery {
			r.relieve(w, t)
			pending = 0
		}
		pending += rows
	}
	stretch := func(next, end, lo, hi int) { // rows next..end-1 of the segment lo..hi-1
		body, carries := max(s.unroll, 1), s.carryEvery > 0 && s.carryEvery < end-next
		if carries {
			body = s.carryEvery
		}
		if trips := (min(end, k-r.straightRows) - next) / body; trips > 1 {
			makeRoom(trips * body)
			w.loop("i", trips, func(i int) {
				for n := range body {
					limb := r.scanned(fmt.Sprintf("%du * i + %du", body, next+n))
					if s.paired {
						limb = fmt.Sprintf("scanned[i][%d]", n)
					}
					row(value{limb, b[next+body*i+n].interval}, inLoop, lo, hi)
				}
				if carries {
					r.relieve(w, t)
					pending = 0
				}
			})
			next += trips * body
		}
		for ; next < end; next++ {
			makeRoom(1)
			row(b[next], !inLoop, lo, hi)
		}
	}
	// Frequent carries go at the end of a loop's body, and rare ones between loops: whichever
	// writes fewer rows.
	segment := func(lo, hi int) {
		length := hi - lo
		if s.carryEvery*s.carryEvery > length {
			loops := (length + s.carryEvery - 1) / s.carryEvery
			length = (length + loops - 1) / loops // a compiler would unroll a short last one
		}
		for next := lo; next < hi; next += length {
			stretch(next, min(next+length, hi), lo, hi)
		}
	}
	block := func(int) {
		for n, lo := range bounds[:len(bounds)-1] {
			segment(lo, bounds[n+1])
		}
		if r.lanes > 1 { // every pass of the loop over lanes must start alike
			makeRoom(s.carryEvery)
			pending = 0
		}
	}
	if r.lanes > 1 {
		w.loop("source", r.lanes, block)
	} else {
		block(0)
	}
	return t
}

// inFours writes the rows of one lane's limbs as straight code. Only q has to go round in each row:
// the limbs of b, and those that leave the lanes, go four at a time. That halves the exchanges, each
// of which takes a barrier in core WGSL.
func (r rows) inFours(w *writer, unit shadows, t, a, b []value, square bool) {
	const four = 4
	k := len(t)
	exchange := func(name string, words []value, lane string) (got []value) {
		padded := slices.Concat(words, slices.Repeat([]value{i32.literal(0)}, four-len(words)))
		w.line("let %s = words_from_lane(%s, %s);", name, construct("vec4", padded), lane)
		for n, word := range words {
			got = append(got, value{fmt.Sprintf("%s[%d]", name, n), word.interval})
		}
		return got
	}
	for first := 0; first < k; first += four {
		w.block("", func() {
			var leaving []value
			for n, limb := range exchange("limbs", b[first:min(first+four, k)], "source") {
				lo, hi := 0, k
				if square {
					lo, hi = first+n, first+n+1
				}
				leaving = append(leaving, w.declare(fmt.Sprint("leaving", n), i32.literal(0)))
				w.block("", func() { w.set(&leaving[n], r.low(r.shift(w, t, r.partial(w, "x", a, r.short(w, limb), lo, hi)))) })
				w.set(&t[k-1], r.start(value{}, notLowest))
			}
			for n, word := range exchange("passed", leaving, r.nextLane()) {
				column := &t[k-len(leaving)+n]
				w.set(column, unit.addWord(*column, word))
			}
		})
	}
}

// nextLane names the lane whose lowest limb this one takes. The top lane gets lane 0's: that is zero
// after a usual step, and a trade cancels it.
func (r rows) nextLane() string { return fmt.Sprintf("(lane + 1u) %% %du", r.lanes) }

// scanned returns the expression for a limb of b at a run-time index. If b is packed, the bits
// above a half word are left for short to clear.
func (r rows) scanned(index string) string {
	if r.packed {
		return fmt.Sprintf("(scanned[(%[1]s) / 2u] >> ((%[1]s) %% 2u * %[2]du))", index, halfWord)
	}
	return "scanned[" + index + "]"
}

// limbFrom returns the expression for the limb that a lane has as expr.
func (r rows) limbFrom(lane, expr string) string {
	if r.lanes == 1 {
		return expr
	}
	return fmt.Sprintf("%s(%s, %s)", r.exchangeLimb, expr, lane)
}

// partial adds its share of a row to column j.
type partial func(column value, j int) value

// partial returns x·a[lo..hi-1] + 2x·a[hi..], where x is a limb that it declares under a name.
func (r rows) partial(w *writer, name string, a []value, limb value, lo, hi int) partial {
	x := w.let(name, r.factor(limb))
	twice := x
	if hi < len(a) {
		twice = w.let("twice_"+name, r.doubled(x))
	}
	return func(column value, j int) value {
		switch {
		case j < lo:
			return column
		case j < hi:
			return r.addProduct(w, column, a[j], x)
		}
		return r.addProduct(w, column, a[j], twice)
	}
}

// row adds some partial products and q·n to the columns t, and moves them down by one.
func (r rows) row(w *writer, t []value, partials ...partial) {
	var passed value
	if lowest := r.shift(w, t, partials...); r.lanes > 1 {
		passed = r.low(lowest)
		passed.expr = fmt.Sprintf("%s(%s, %s)", r.exchangeWord, passed.expr, r.nextLane())
	}
	w.set(&t[len(t)-1], r.start(passed, notLowest))
}

// shift is row, but leaves the top column to be started. It returns the one that has left.
func (r rows) shift(w *writer, t []value, partials ...partial) value {
	k := len(t)
	withA := func(j int) value {
		column := t[j]
		for _, add := range partials {
			column = add(column, j)
		}
		return column
	}

	lowest := w.let("c", withA(0))
	q := r.quotient(lowest, r.inverse, func(expr string) string { return r.limbFrom("0u", expr) })
	q = w.let("q", r.factor(q))
	if !r.endsInOnes {
		lowest = w.let("d", r.addProduct(w, lowest, r.modulus[0], q))
	}
	for j := 1; j < k; j++ {
		column := withA(j)
		if r.modulus[j].expr != "" {
			column = r.addProduct(w, column, r.modulus[j], q)
		}
		if j == 1 {
			column = r.addCarry(w, column, lowest)
		}
		w.set(&t[j-1], column)
	}
	return lowest
}

// relieve moves each integer column's carry up by one place, all at once.
func (r rows) relieve(w *writer, t []value) {
	for j := len(t) - 1; j >= 0; j-- {
		column := t[j]
		if j < len(t)-1 {
			column = r.low(column)
		}
		if j > 0 {
			column = r.addCarry(w, column, t[j-1])
		}
		w.set(&t[j], column)
	}
}

// ripple carries from the lowest column to the highest. It returns limbs, and the whole top column.
func (r rows) ripple(w *writer, t []value) []value {
	limbs := slices.Clone(t)
	for j := range len(t) - 1 {
		w.set(&limbs[j+1], r.addCarry(w, limbs[j+1], limbs[j]))
		limbs[j] = r.low(limbs[j])
	}
	return limbs
}
