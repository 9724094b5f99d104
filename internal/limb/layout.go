package limb

import (
	"fmt"
	"slices"
)

// Unit is the hardware that multiplies limbs.
type Unit string

// U32 is the portable arithmetic. U64 has 64-bit column sums, and F64 is described in unit.go.
const (
	U32 Unit = "u32"
	U64 Unit = "u64"
	F64 Unit = "f64"
)

// Layout describes Montgomery arithmetic for any odd modulus of up to Bits bits, held in registers.
//
// With R = 2^(Width·Limbs·Lanes) ≥ 4·2^Bits, numbers stay below 2m without subtractions:
// (2m·2m + R·m)/R ≤ 2m. One factor may also be any number below 2^Bits.
type Layout struct {
	Bits  int
	Unit  Unit
	Width int // bits in a limb
	Lanes int // threads that share a number
	// SquareSegments and MultiplySegments are the number of loops that the rows are written as.
	SquareSegments, MultiplySegments int
	// Unroll is the number of rows in the body of such a loop.
	Unroll int
}

// Limbs returns the number of limbs in each lane.
func (l Layout) Limbs() int { return max(2, (l.Bits+2+l.Width*l.Lanes-1)/(l.Width*l.Lanes)) }

// CellBits returns the bits that a limb takes in memory.
func (l Layout) CellBits() int { return map[Unit]int{U32: 16, U64: 32, F64: 64}[l.Unit] }

// Products returns how many limb products each lane spends on a square or a multiplication.
func (l Layout) Products(square bool) int {
	k := l.Limbs()
	return l.Lanes * (k*k + l.schedule(square).products(k))
}

func (l Layout) schedule(square bool) schedule {
	if square {
		return schedule{square: true, segments: max(1, l.SquareSegments), unroll: l.Unroll}
	}
	return schedule{segments: max(1, l.MultiplySegments), unroll: l.Unroll}
}

// invariant returns the range of every limb between operations. Lanes leave a small carry in
// their second limb, rather than wait for it to ripple through all of them.
func (l Layout) invariant() interval {
	switch {
	case l.Lanes == 1:
		return unsigned(l.Width)
	case l.Unit == F64:
		return between(-1, 1<<l.Width)
	}
	return between(0, 1<<l.Width+1<<max(l.Width-7, 7))
}

// generator writes the functions of one layout.
type generator struct {
	Layout
	*writer
	rows  rows
	limbs []interval
}

// Generate writes the functions that wgsl/power/power.wgsl asks of a method.
func (l Layout) Generate() (string, error) {
	if l.Unit == F64 && l.Width != FloatWidth {
		return "", fmt.Errorf("the layout %+v is not supported", l)
	}
	g := &generator{Layout: l, writer: new(writer), limbs: slices.Repeat([]interval{l.invariant()}, l.Limbs())}
	g.rows = rows{inverse: "inverse", lanes: l.Lanes, exchangeLimb: "from_lane", exchangeColumn: "column_from_lane",
		modulus: limbsOf("n", slices.Repeat([]interval{unsigned(l.Width)}, l.Limbs()))}
	g.line("// Montgomery arithmetic up to %d bits: %d lane(s) of %d limbs of %d bits, on %s.", l.Bits, l.Lanes, l.Limbs(), l.Width, l.Unit)
	g.line("// Between operations every limb is in %v. No column can overflow.", l.invariant())
	limbType := "u32"
	switch l.Unit {
	case U32:
		g.rows.unit = integers{u32, u32, l.Width}
	case U64:
		g.rows.unit = integers{u32, u64, l.Width}
	case F64:
		g.rows.unit, g.rows.exchangeLimb, limbType = floats{}, "float_from_lane", "f64"
		floats{}.helpers(g.writer)
	}
	g.line("alias Limbs = array<%s, %d>;", limbType, l.Limbs())
	g.exchanges()
	g.unpack()
	g.prepare()
	for _, square := range []bool{false, true} {
		g.product(square)
	}
	g.line("fn enter() {}")
	g.leave()
	return g.result()
}

func (g *generator) exchanges() {
	if g.Lanes == 1 {
		return
	}
	g.block(fmt.Sprintf("fn column_from_lane(c: %[1]s, source: u32) -> %[1]s", g.rows.column().name), func() {
		switch g.Unit {
		case U32:
			g.line("return from_lane(c, source);")
		case U64:
			g.line("return u64(from_lane(u32(c), source)); // callers pass at most 32 bits")
		case F64:
			g.line("let low = from_lane(u32(c), source);")
			g.line("return u64(low) | (u64(from_lane(u32(c >> 32u), source)) << 32u);")
		}
	})
	if g.Unit == F64 {
		g.block("fn float_from_lane(x: f64, source: u32) -> f64", func() {
			g.line("return bitcast<f64>(column_from_lane(bitcast<u64>(x), source));")
		})
	}
}

// stored returns limb j of the packed number x, as a column if the unit is F64.
func (g *generator) stored(x string, j int) string {
	word := func(i int) string { return fmt.Sprintf("%s[%d].%c", x, i/4, "xyzw"[i%4]) }
	switch {
	case g.Unit == F64:
		return fmt.Sprintf("(u64(%s) | (u64(%s) << 32u))", word(2*j), word(2*j+1))
	case g.Unit == U64:
		return word(j)
	case j%2 == 0:
		return "(" + word(j/2) + " & 0xffffu)"
	}
	return "(" + word(j/2) + " >> 16u)"
}

func (g *generator) unpack() {
	g.block("fn unpack(x: Number) -> Limbs", func() {
		limbs := make([]value, g.Limbs())
		for j := range limbs {
			if limbs[j].expr = g.stored("x", j); g.Unit == F64 {
				limbs[j].expr = "to_float" + limbs[j].expr
			}
		}
		g.line("return %s;", construct("Limbs", limbs))
	})
}

// pack stores limbs, which are columns by type, in acc.
func (g *generator) pack(limbs []value) {
	var words []value
	for j, limb := range limbs {
		g.require(limb, g.invariant(), "the bound on limbs")
		g.require(limb, signed(g.CellBits()+1), "a cell")
		switch {
		case g.Unit == F64:
			words = append(words, value{expr: "u32(" + limb.expr + ")"}, value{expr: "u32(" + limb.expr + " >> 32u)"})
		case g.Unit == U64:
			words = append(words, value{expr: "u32(" + limb.expr + ")"})
		case j%2 == 0:
			words = append(words, limb)
		default:
			words[j/2].expr += " | (" + limb.expr + " << 16u)"
		}
	}
	for cell := 0; 4*cell < len(words); cell++ {
		four := append(slices.Clone(words[4*cell:]), slices.Repeat([]value{u32.literal(0)}, 3)...)[:4]
		g.line("acc[%d] = %s;", cell, construct("vec4", four))
	}
}

func (g *generator) prepare() {
	word, lowest := "u32", g.stored("modulus", 0)
	if g.Unit == F64 {
		word = "u64"
	}
	g.line("var<private> n: Limbs;")
	g.line("var<private> inverse: %s;", word)
	g.block("fn prepare()", func() {
		g.line("n = unpack(modulus);")
		g.line("let lowest = %s;", lowest)
		g.line("var x = lowest; // Newton's iteration for 1/lowest doubles the 3 bits that are right")
		for range 5 {
			g.line("x *= %s(2) - lowest * x;", word)
		}
		g.line("inverse = %s(0) - x;", word)
	})
}

func (g *generator) product(square bool) {
	name, second := "multiply", "unpack(factor)"
	if square {
		name, second = "square", "a"
	}
	g.block("fn "+name+"()", func() {
		g.line("let a = unpack(acc);")
		g.line("let b = %s;", second)
		g.finish(g.rows.product(g.writer, limbsOf("a", g.limbs), limbsOf("b", g.limbs), g.schedule(square)))
	})
}

// finish carries the columns t into limbs, and stores them in acc. The number is below R/2,
// so nothing is lost at the top.
func (g *generator) finish(t []value) {
	r, k := g.rows, len(t)
	limbs := r.ripple(g.writer, t)
	top := limbs[k-1]
	limbs[k-1] = r.low(top)
	if g.Lanes == 1 {
		g.pack(limbs)
		return
	}
	below := fmt.Sprintf("(lane + %du) %% %du", g.Lanes-1, g.Lanes)
	up := g.let("up", r.carry(top))
	pass := func(name string, v value) value {
		if g.Unit == U64 {
			g.require(v, u32.interval, "an exchange")
		}
		return g.let(name, value{fmt.Sprintf("column_from_lane(%s, %s)", v.expr, below), v.interval})
	}
	var first, second value
	switch g.Unit {
	case F64:
		// Columns are signed, so the top lane alone may be just below zero until its carry
		// arrives. Its top limb is then all ones, and `up` is -1. It keeps that sign as a top
		// limb of -1, and passes nothing on.
		g.line("let negative = select(0lu, up, lane == %du);", g.Lanes-1)
		limbs[k-1] = g.let("top", value{limbs[k-1].expr + " | negative", between(-1, 1<<g.Width-1)})
		first = pass("incoming", value{"up ^ negative", up.union(between(0, 0))})
	case U64:
		first, second = pass("incoming", r.low(up)), pass("incoming_high", r.carry(up))
	case U32:
		first = pass("incoming", up)
	}
	lowest := g.let("lowest", g.sum(r.column(), limbs[0], first))
	limbs[0], limbs[1] = r.low(lowest), g.let("second", g.sum(r.column(), limbs[1], r.carry(lowest), second))
	g.pack(limbs)
}

// leave lets the carries between lanes ripple to the end, so that every limb is exact.
func (g *generator) leave() {
	g.block("fn leave()", func() {
		if g.Lanes == 1 {
			return
		}
		g.loop("i", 0, g.Lanes, func(int) {
			t := make([]value, g.Limbs())
			for j := range t {
				t[j] = g.declare(fmt.Sprint("t", j), value{g.rows.column().name + "(" + g.stored("acc", j) + ")", g.invariant()})
			}
			g.finish(t)
		})
	})
}
