package limb

import (
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// FloatWidth is the limb width of the unit F64.
var FloatWidth = kernel.Constant("power/floats", "FLOAT_WIDTH")

// floats calls wgsl/power/floats.wgsl, and checks what the proof there assumes.
type floats struct{ biased bool }

// mostUnbiasedLimbs give a column 31 products, which fit below 2^79.
const mostUnbiasedLimbs = 15

var (
	mostFloatLimbs = kernel.Constant("power/floats", "MOST_LIMBS")
	carriedBias    = int64(mostFloatLimbs) << FloatWidth // BIAS / RADIX

	floatWords = integers{u64, u64, FloatWidth}
	floatLimit = new(big.Int).Sub(unsigned(79).hi, power(53))
)

// column checks that a sum is within what the proof allows a column.
func (u floats) column(w *writer, sum value) value {
	least := new(big.Int)
	if u.biased {
		least.Neg(floatLimit)
	}
	return w.require(sum, span(least, floatLimit), "a float column")
}

func (u floats) start(word value, lowest bool) value {
	word = floatWords.start(word, lowest)
	column := value{"column_of(" + word.expr + ")", word.interval}
	if !u.biased {
		return column
	}
	name, start := "LOWEST_START", between(-carriedBias, -carriedBias).times(between(1<<FloatWidth, 1<<FloatWidth))
	if !lowest {
		name, start = "START", start.plus(between(carriedBias, carriedBias))
	}
	return value{fmt.Sprintf("biased(%s, %s)", column.expr, name), column.plus(start)}
}

func (floats) factor(limb value) value { return value{"factor_of(" + limb.expr + ")", limb.interval} }

func (floats) multiplicand(_ *writer, _ string, limb value) value { return limb }

func (floats) doubled(x value) value { return value{"doubled(" + x.expr + ")", x.plus(x.interval)} }

func (floats) short(_ *writer, limb value) value { return limb }

func (u floats) addProduct(w *writer, c, limb, x value) value {
	return u.addProductBy(w, "add_product", c, limb, x)
}

func (u floats) addProductBy(w *writer, function string, c, limb, x value) value {
	limb, x = w.require(limb, unsigned(52), "a double"), w.require(x, unsigned(52), "a double")
	return u.column(w, value{fmt.Sprintf("%s(%s, %s, %s)", function, c.expr, limb.expr, x.expr), c.plus(limb.times(x.interval))})
}

func (u floats) addCarry(w *writer, c, below value) value {
	return u.column(w, value{fmt.Sprintf("add_carry(%s, %s)", c.expr, below.expr), c.plus(below.shifted(FloatWidth))})
}

func (floats) low(c value) value { return floatWords.low(value{expr: "word_of(" + c.expr + ")"}) }

func (u floats) topCarry(w *writer, c value) value {
	carry := value{"top_carry(" + c.expr + ", 0lu)", c.shifted(FloatWidth)}
	if u.biased {
		carry = value{"top_carry(" + c.expr + ", u64(BIAS / 0x1p32))", carry.plus(between(carriedBias, carriedBias))}
	}
	return w.require(carry, unsigned(42), "a top carry")
}

func (floats) quotient(c value, inverse string, from func(string) string) value {
	q := floatWords.low(value{expr: fmt.Sprintf("(word_of(%s) * %s)", c.expr, inverse)})
	return value{from(q.expr), q.interval}
}
