package limb

import (
	"fmt"
	"slices"
)

// Layout describes Montgomery arithmetic for any odd modulus of up to Bits bits, held in registers.
//
// With R = 2^(Width·Limbs·Lanes) ≥ 4·2^Bits, numbers stay below 2m without subtractions:
// (2m·2m + R·m)/R ≤ 2m. F64 trades limbs, and keeps them below 4m with R ≥ 8·2^Bits: (4m·4m + 2R·m)/R ≤ 4m.
// One factor may also be any number below 2^Bits.
type Layout struct {
	Bits  int
	Unit  Unit
	Width int // bits in a limb
	Lanes int // threads that share a number
	// SquareSegments and MultiplySegments are the number of loops that the rows are written as.
	SquareSegments, MultiplySegments int
	// Unroll is the number of rows in the body of such a loop.
	Unroll int
	// Shared reads the modulus and its s from the uniform binding, as Uniform writes them, and so frees their
	// registers. It needs F64 and one lane.
	Shared bool
}

// trades reports whether the rows divide by the radix as trade.go describes.
func (l Layout) trades() bool { return l.Unit == F64 }

// Excess returns the e for which numbers stay below m·2^e.
func (l Layout) Excess() int {
	if l.trades() {
		return 2
	}
	return 1
}

// Parks reports whether the modulus waits in wgsl/power/parked.wgsl, and so takes no registers.
func (l Layout) Parks() bool { return l.trades() && l.Lanes > 1 }

// Biased reports whether the columns of F64 start below zero, to make room for more products.
func (l Layout) Biased() bool { return l.Limbs() > mostUnbiasedLimbs }

// Limbs returns the number of limbs in each lane.
func (l Layout) Limbs() int { return max(2, (l.Bits+l.Excess()+l.Width*l.Lanes)/(l.Width*l.Lanes)) }

// CellBits returns the bits that a limb takes in memory.
func (l Layout) CellBits() int {
	switch l.Unit {
	case U32:
		return 16
	case U64, F32:
		return 32
	}
	return 64
}

// uniformLimbs returns the limbs of a number in the uniform binding, which are whole vectors.
func (l Layout) uniformLimbs() int { return (l.Limbs() + 1) &^ 1 }

// UniformWords returns the length of what Uniform returns.
func (l Layout) UniformWords() int {
	if !l.Shared {
		return 0
	}
	return 4 * l.uniformLimbs()
}

// Uniform returns the limbs of a big-endian modulus and of its s, in constant time, if the layout shares it.
func (l Layout) Uniform(modulus []byte) []uint32 {
	if !l.Shared {
		return nil
	}
	k := l.uniformLimbs()
	limbs, words := make([]uint64, 2*k), make([]uint32, 0, l.UniformWords())
	defer clear(limbs)
	eachLimb(modulus, l.Width, k, func(j int, limb uint64) { limbs[j] = limb })
	setInverseRadix(limbs[k:], limbs[:k])
	for _, limb := range limbs {
		words = append(words, uint32(limb), uint32(limb>>32))
	}
	return words
}

// MultiplyProducts returns how many limb products each lane spends on a multiplication.
func (l Layout) MultiplyProducts() int { return l.products(l.multiplication()) }

// SquareProducts returns the same for a square.
func (l Layout) SquareProducts() int { return l.products(l.square()) }

func (l Layout) products(s outline) int {
	k := l.Limbs()
	return l.Lanes * (k*k + s.products(k))
}

func (l Layout) multiplication() outline {
	s := outline{segments: max(1, l.MultiplySegments), unroll: l.Unroll}
	s.paired = l.Parks() && s.segments == 1 && s.unroll == 2 && l.Limbs()%2 == 0
	return s
}

func (l Layout) square() outline {
	return outline{square: true, segments: max(1, l.SquareSegments), unroll: l.Unroll}
}

// invariant returns the range of every limb between operations. Lanes leave a small carry in
// their second limb, rather than wait for it to ripple through all of them.
func (l Layout) invariant() interval {
	if l.Lanes == 1 {
		return unsigned(l.Width)
	}
	return between(0, 1<<l.Width+1<<max(l.Width-7, 7))
}

// generator writes the functions of one layout.
type generator struct {
	Layout
	*writer
	rows  rows
	words integers // the unit's plain integers
	limbs []interval
}

// Generate writes the functions that wgsl/power/power.wgsl asks of a method.
func (l Layout) Generate() (string, error) {
	beyondProof := l.Unit == F64 && (l.Width != FloatWidth || l.Limbs() > mostFloatLimbs)
	cannotShare := l.Shared && (l.Unit != F64 || l.Lanes > 1)
	if beyondProof || cannotShare || l.Unit == U32 && l.Lanes > 1 {
		return "", fmt.Errorf("the layout %+v is not supported", l)
	}
	g := &generator{Layout: l, writer: new(writer), limbs: slices.Repeat([]interval{l.invariant()}, l.Limbs())}
	g.rows = rows{inverse: "inverse", lanes: l.Lanes, exchangeLimb: "from_lane", exchangeWord: "word_from_lane",
		modulus: limbsOf("n", slices.Repeat([]interval{unsigned(l.Width)}, l.Limbs()))}
	g.line("// Montgomery arithmetic up to %d bits: %d lane(s) of %d limbs of %d bits, on %s.", l.Bits, l.Lanes, l.Limbs(), l.Width, l.Unit)
	g.line("// Between operations every limb is in %v. No column can overflow.", l.invariant())
	switch l.Unit {
	case U32:
		g.words = integers{u32, u32, l.Width}
		g.rows.unit = g.words
	case U64:
		g.words = integers{u32, u64, l.Width}
		g.rows.unit = g.words
	case F32:
		limb := l.invariant().hi.Int64()
		unit := newShadows(l.Width, 0, 2*int64(l.Limbs())*limb*limb) // two products in each row
		unit.declare(g.writer)
		g.words, g.rows.unit, g.rows.exchangeLimb = unit.words, unit, "word_from_lane"
	case F64:
		g.words, g.rows.unit, g.rows.exchangeLimb = floatWords, floats{biased: l.Biased()}, "word_from_lane"
	}
	g.line("alias Limbs = array<%s, %d>;", g.words.limb.name, l.Limbs())
	g.exchanges()
	g.unpack()
	g.prepare()
	g.product("multiply", "unpack(factor)", l.multiplication())
	g.product("square", "a", l.square())
	g.line("fn enter() {}")
	g.leave()
	return g.result()
}

func (g *generator) exchanges() {
	if g.Lanes == 1 {
		return
	}
	if g.Unit == F32 {
		g.block("fn words_from_lane(x: vec4<i32>, source: u32) -> vec4<i32>", func() {
			g.line("return bitcast<vec4<i32>>(four_from_lane(bitcast<vec4<u32>>(x), source));")
		})
	}
	g.block(fmt.Sprintf("fn word_from_lane(x: %[1]s, source: u32) -> %[1]s", g.words.sum.name), func() {
		switch g.Unit {
		case F32:
			g.line("return bitcast<i32>(from_lane(bitcast<u32>(x), source));")
		case U64:
			g.line("return u64(from_lane(u32(x), source)); // callers pass at most 32 bits")
		case F64:
			g.line("let low = from_lane(u32(x), source);")
			g.line("return u64(low) | (u64(from_lane(u32(x >> 32u), source)) << 32u);")
		}
	})
}

// stored returns limb j of the packed number x.
func (g *generator) stored(x string, j int) string {
	word := func(i int) string { return fmt.Sprintf("%s[%d].%c", x, i/4, "xyzw"[i%4]) }
	switch {
	case g.Unit == F64:
		return fmt.Sprintf("(u64(%s) | (u64(%s) << 32u))", word(2*j), word(2*j+1))
	case g.Unit == U64:
		return word(j)
	case g.Unit == F32:
		return g.rows.short(g.writer, value{"i32(" + word(j) + ")", g.invariant()}).expr
	case j%2 == 0:
		return "(" + word(j/2) + " & 0xffffu)"
	}
	return "(" + word(j/2) + " >> 16u)"
}

func (g *generator) unpack() {
	g.block("fn unpack(x: Number) -> Limbs", func() {
		limbs := make([]value, g.Limbs())
		for j := range limbs {
			limbs[j].expr = g.stored("x", j)
		}
		g.line("return %s;", construct("Limbs", limbs))
	})
}

// pack stores limbs, which are words by type, in acc.
func (g *generator) pack(limbs []value) {
	var words []value
	for j, limb := range limbs {
		g.require(limb, g.invariant(), "the bound on limbs")
		g.require(limb, unsigned(min(g.CellBits(), FloatWidth+1)), "a table entry")
		switch {
		case g.Unit == F64:
			words = append(words, value{expr: "u32(" + limb.expr + ")"}, value{expr: "u32(" + limb.expr + " >> 32u)"})
		case g.Unit != U32:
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
	word, lowest := g.words.limb.name, g.stored("modulus", 0)
	if g.Shared {
		for j := range g.rows.modulus {
			g.rows.modulus[j].expr = g.stored("uniforms", j)
		}
		lowest = g.rows.modulus[0].expr // lavapipe crashes if the binding's first use is in a loop, and its next after that
	} else if !g.Parks() {
		g.line("var<private> n: Limbs;")
	}
	g.line("var<private> inverse: %s;", word)
	if g.trades() {
		g.declareInverseRadix()
	}
	g.block("fn prepare()", func() {
		switch {
		case g.Parks():
			g.line("park(modulus);")
			g.line("let n = unpack(modulus);")
		case !g.Shared:
			g.line("n = unpack(modulus);")
		}
		g.line("let lowest = %s;", lowest)
		g.line("var x = lowest; // Newton's iteration for 1/lowest doubles the 3 bits that are right")
		for range 5 {
			g.line("x *= %s(2) - lowest * x;", word)
		}
		g.line("inverse = %s(0) - x;", word)
		if g.trades() && !g.Shared {
			g.block("", g.findInverseRadix)
		}
	})
}

func (g *generator) product(name, second string, s outline) {
	g.block("fn "+name+"()", func() {
		g.line("let a = unpack(acc);")
		g.line("let b = %s;", second)
		t := g.rows.product(g.writer, limbsOf("a", g.limbs), limbsOf("b", g.limbs), s)
		if g.Parks() {
			g.line("let n = unpack(parked_number());")
		}
		if g.trades() { // the last division
			g.block("", func() { g.rows.row(g.writer, t) })
		}
		g.finish(t)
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
	up, u := g.let("up", r.topCarry(g.writer, top)), g.words
	pass := func(name string, v value) value {
		if g.Unit == U64 {
			g.require(v, u32.interval, "an exchange")
		}
		return g.let(name, value{fmt.Sprintf("word_from_lane(%s, %s)", v.expr, below), v.interval})
	}
	var first, second value
	if g.Unit == U64 {
		first, second = pass("incoming", u.low(up)), pass("incoming_high", u.carry(up))
	} else {
		first = pass("incoming", up)
	}
	lowest := g.let("lowest", g.sum(u.sum, limbs[0], first))
	limbs[0], limbs[1] = u.low(lowest), g.let("second", g.sum(u.sum, limbs[1], u.carry(lowest), second))
	g.pack(limbs)
}

// leave lets the carries between lanes ripple to the end, so that every limb is exact.
func (g *generator) leave() {
	g.block("fn leave()", func() {
		if g.Lanes == 1 {
			return
		}
		g.loop("i", g.Lanes, func(int) {
			t := make([]value, g.Limbs())
			for j := range t {
				t[j] = g.declare(fmt.Sprint("t", j), g.rows.start(g.words.widen(value{g.stored("acc", j), g.invariant()}), j == 0))
			}
			g.finish(t)
		})
	})
}
