package limb

import (
	"fmt"
	"math/big"
	"math/bits"
)

// ShadowWidth is the usual limb width of the unit F32, and MostShadowLimbs the most such limbs that
// a lane's columns have room for.
const (
	ShadowWidth     = 22
	MostShadowLimbs = 24
)

// shadows calls wgsl/limb/shadow.wgsl, and works out the bound that is derived there.
type shadows struct {
	words integers
	// lag is what carry_of adds to its estimate, for a carry that the shadow has left out.
	lag int64
}

func newShadows(width int, lag int64) shadows { return shadows{integers{i32, i32, width}, lag} }

// ShadowConstants returns the generated code of a kernel that uses the columns of F32 by themselves.
func ShadowConstants() (string, error) {
	w := new(writer)
	newShadows(ShadowWidth, 0).declare(w)
	return w.result()
}

func (u shadows) declare(w *writer) {
	w.line("const SHADOW_WIDTH = %du;", u.words.width)
	w.line("const LAG = %di;", u.lag)
}

// load is what has gone into a column of this unit.
type load struct {
	products, weight int
	// The range of the sum of the words, which the shadow leaves out.
	leastUnseen, mostUnseen int64
}

func (a load) plus(b load) load {
	return load{a.products + b.products, a.weight + b.weight, a.leastUnseen + b.leastUnseen, a.mostUnseen + b.mostUnseen}
}

const (
	floatPrecision = 24 // bits
	weightBits     = 2 * ShadowWidth
	// unitWeight has room for the small carry that lanes leave in a limb.
	unitWeight = 1<<weightBits + 1<<31
)

// roundingError returns the most by which the shadow can differ from the sum of its products.
func (a load) roundingError() int64 {
	total := int64(a.weight)*unitWeight>>(floatPrecision-1) + 1
	for i := range a.products - 1 {
		total += 1 << (weightBits + bits.Len(uint(a.weight-i)) - floatPrecision)
	}
	return total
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

func (u shadows) multiplicand(w *writer, name string, limb value) value {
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

func (shadows) addProduct(w *writer, c, a, b value) value {
	exact := between(-1<<floatPrecision, 1<<floatPrecision)
	product := w.require(a, exact, "a float").times(w.require(b, exact, "a float").interval)
	size := max(new(big.Int).Neg(product.lo).Int64(), product.hi.Int64())
	product.load = load{products: 1, weight: int(size/unitWeight) + 1}
	return value{fmt.Sprintf("add_product(%s, %s, %s)", c.expr, a.expr, b.expr), c.plus(product)}
}

func (u shadows) addCarry(w *writer, c, below value, _ bool) value {
	return value{fmt.Sprintf("with_carry(%s, %s)", c.expr, below.expr), c.plus(unseen(u.topCarry(w, below).interval))}
}

func (u shadows) low(c value) value { return u.words.low(value{expr: c.expr + ".low"}) }

func (u shadows) topCarry(w *writer, c value) value {
	radix := int64(1) << u.words.width
	margin := c.load.roundingError() + radix // the estimate is cut to a whole number
	rest := between(c.load.leastUnseen-u.lag*radix-margin, c.load.mostUnseen-u.lag*radix+margin)
	w.require(value{"the rest of " + c.expr, rest}, i32.interval, "what a shadow may miss")
	// An i32 would do. This also keeps weights so low that the errors never lift a sum past a power of two.
	return w.require(value{"carry_of(" + c.expr + ")", c.shifted(u.words.width)}, signed(30), "a shadow's carry")
}

func (u shadows) quotient(c value, inverse string, from func(string) string) value {
	return u.words.quotient(value{expr: c.expr + ".low"}, inverse, from)
}

func (u shadows) element(w *writer, rippled []value) []value {
	top := &rippled[len(rippled)-1]
	*top = w.require(value{top.expr + ".low", span(top.lo, top.hi)}, i32.interval, i32.name)
	return rippled
}
