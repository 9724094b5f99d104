package limb

import (
	"fmt"
	"math/big"
	"math/bits"
	"strings"
)

// ShadowWidth is the usual limb width of the unit F32.
const ShadowWidth = 22

// shadows calls wgsl/limb/shadow.wgsl, and works out the bound that is derived there.
type shadows struct {
	words     integers
	grainBits int
	offset    int64 // how far the mark lies above 2^23 grains
	slight    int64 // a product of up to this size is added as a word
}

const (
	fractionBits = 23 // of a float
	// leeway is more than a shadow can be off, and a multiple of every grain.
	leeway = 1 << 32
)

// newShadows returns the unit with the finest grain for columns that stay within least..most.
func newShadows(width int, least, most int64) shadows {
	offset := (2 - least/leeway) * leeway
	return shadows{integers{i32, i32, width}, max(width, bits.Len64(uint64(offset+most+2*leeway))-fractionBits), offset, 0}
}

// shadowConstants returns the generated code of a kernel that uses the columns of F32 by themselves.
func shadowConstants() (string, error) {
	w := new(writer)
	newShadows(ShadowWidth, 0, 0).declare(w)
	return w.result()
}

func (u shadows) declare(w *writer) {
	w.line("const SHADOW_WIDTH = %du;", u.words.width)
	w.line("const GRAIN_BITS = %du;", u.grainBits)
	w.line("const MARK = %xf;", float32(1<<(u.grainBits+fractionBits)+u.offset))
}

// load is what has gone into a column of this unit.
type load struct {
	products int64
	// The range of the sum of the words, which the shadow leaves out.
	leastUnseen, mostUnseen int64
}

func (a load) plus(b load) load {
	return load{a.products + b.products, a.leastUnseen + b.leastUnseen, a.mostUnseen + b.mostUnseen}
}

// unseen returns the range of a word that goes into a column, but not into its shadow.
func unseen(word interval) interval {
	word.load = load{leastUnseen: word.lo.Int64(), mostUnseen: word.hi.Int64()}
	return word
}

func (u shadows) start(word value, lowest bool) value {
	word = u.words.start(word, lowest)
	return value{"column_of(" + word.expr + ")", unseen(word.interval)}
}

func (shadows) factor(limb value) value { return value{"factor_of(" + limb.expr + ")", limb.interval} }

// multiplicand holds a negative digit of a prime without its sign, with which it would not be short.
func (u shadows) multiplicand(w *writer, name string, limb value) value {
	limb.expr = strings.TrimPrefix(limb.expr, "-")
	return w.let(name, u.factor(limb))
}

func (shadows) doubled(x value) value { return value{"doubled(" + x.expr + ")", x.plus(x.interval)} }

// short leaves a bit for doubling, within the 24 that AMD's GPUs multiply at the full rate.
func (shadows) short(w *writer, v value) value {
	const shortBits = 23
	if v.lo.Sign() < 0 {
		return v
	}
	w.require(v, unsigned(shortBits), "a short factor")
	return value{fmt.Sprintf("(%s & %s)", v.expr, i32.literal(1<<shortBits-1).expr), v.interval}
}

func (u shadows) addProduct(w *writer, c, a, b value) value {
	exact := between(-2<<fractionBits, 2<<fractionBits)
	// With 0 in every product's range, the column's range holds the sum of any of them.
	product := w.require(a, exact, "a float").times(w.require(b, exact, "a float").interval).union(between(0, 0))
	function, sign := "add_product", ""
	if a.hi.Sign() < 0 {
		function, sign = "sub_product", "-"
	}
	if product.within(between(-u.slight, u.slight)) {
		return u.addWord(c, value{fmt.Sprintf("%s(%s.low * %s.low)", sign, a.expr, b.expr), product})
	}
	product.load = load{products: 1}
	return value{fmt.Sprintf("%s(%s, %s, %s)", function, c.expr, a.expr, b.expr), c.plus(product)}
}

func (shadows) addWord(c, word value) value {
	return value{fmt.Sprintf("add_word(%s, %s)", c.expr, word.expr), c.plus(unseen(word.interval))}
}

func (u shadows) addCarry(w *writer, c, below value) value {
	return u.addWord(c, u.topCarry(w, below))
}

func (u shadows) low(c value) value { return u.words.low(value{expr: c.expr + ".low"}) }

func (u shadows) topCarry(w *writer, c value) value {
	w.require(c, between(leeway-u.offset, 1<<(u.grainBits+fractionBits)-u.offset-leeway), "a shadow's range")
	ofProducts := new(big.Int).Sub(c.hi, c.lo).Int64()>>fractionBits + 1
	rounding := ofProducts + c.load.products<<u.grainBits
	w.require(value{"the rest of " + c.expr, between(c.load.leastUnseen-rounding, c.load.mostUnseen+rounding)}, i32.interval, "what a shadow may miss")
	return w.require(value{"carry_of(" + c.expr + ")", c.shifted(u.words.width)}, i32.interval, i32.name)
}

func (u shadows) quotient(c value, inverse string, from func(string) string) value {
	return u.words.quotient(value{expr: c.expr + ".low"}, inverse, from)
}

func (u shadows) element(w *writer, rippled []value) []value {
	top := &rippled[len(rippled)-1]
	*top = w.require(value{top.expr + ".low", span(top.lo, top.hi)}, i32.interval, i32.name)
	return rippled
}
