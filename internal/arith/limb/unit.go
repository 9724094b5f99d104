package limb

import (
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// Unit is the kind of hardware that multiplies limbs and adds up their products.
type Unit string

// U32 and U64 have column sums of so many bits. F32 and F64 have columns of 32 bits, each with a
// float for a shadow. U32 and F32 are core WGSL.
const (
	U32 Unit = "u32"
	U64 Unit = "u64"
	F32 Unit = "f32"
	F64 Unit = "f64"
)

// File returns the WGSL file that imports the code that is generated for the unit.
func (u Unit) File() string {
	switch u {
	case F32:
		return "limb/shadow"
	case F64:
		return "power/float_limbs"
	}
	return "limb/integers"
}

// RateRecipe returns the kernel of bare multiply-adds on the unit.
func (u Unit) RateRecipe(subnormals bool) kernel.Recipe {
	r := kernel.Recipe{Name: fmt.Sprint("rate-", u), File: "bench/rate", Choices: kernel.Choices{"columns": fmt.Sprint("bench/columns_", u)}}
	switch u {
	case F32:
		r.Generate = shadowConstants
	case F64:
		r.Constants = kernel.Constants{"SUBNORMALS": kernel.Bool(subnormals), "BIASED": 0}
	}
	return r
}

// unit writes the code with which a Unit multiplies limbs and adds the products up in
// columns. A word is a plain integer that holds a limb or a carry.
type unit interface {
	// start returns a new column that holds a word, if that is present. The lowest gets no carry.
	start(word value, lowest bool) value
	// factor prepares a limb to multiply a row, and doubled gives twice such a factor.
	factor(limb value) value
	doubled(factor value) value
	// multiplicand prepares a limb of a row, under a name if that takes any work.
	multiplicand(w *writer, name string, limb value) value
	// short returns the same limb, written so that a compiler can see how few bits it has.
	short(w *writer, limb value) value
	addProduct(w *writer, c, limb, factor value) value
	// addCarry adds the carry of the column below.
	addCarry(w *writer, c, below value) value
	// low and topCarry split a column into words, at the limb width.
	low(c value) value
	topCarry(w *writer, c value) value
	// quotient returns the limb c·inverse mod 2^width, as the lane that `from` reads has it.
	quotient(c value, inverse string, from func(expr string) string) value
}

// integers multiplies limbs into columns of 32 or 64 bits, which are its words too.
type integers struct {
	limb, sum kind
	width     int
}

func (u integers) start(word value, _ bool) value {
	if word.expr == "" {
		return u.sum.literal(0)
	}
	return word
}

func (integers) factor(limb value) value { return limb }

func (integers) multiplicand(_ *writer, _ string, limb value) value { return limb }

func (integers) doubled(x value) value { return value{x.expr + " + " + x.expr, x.plus(x.interval)} }

// halfWord is the number of bits that hold any limb of U32.
const halfWord = 16

func (u integers) portable() bool { return u.sum.name == u.limb.name }

// short serves AMD's GPUs, which multiply 24-bit factors four times as fast as others, but only
// where the compiler can prove their size. It cannot for a value from memory or from another lane.
// The mask, or the extension of the sign, changes no value, and is dropped where it tells nothing new.
func (u integers) short(w *writer, v value) value {
	switch {
	case !u.portable():
		return v
	case v.lo.Sign() < 0:
		w.require(v, signed(halfWord), "a half word")
		return value{fmt.Sprintf("((%s << %[2]du) >> %[2]du)", v.expr, 32-halfWord), v.interval}
	}
	w.require(v, unsigned(halfWord), "a half word")
	return value{fmt.Sprintf("(%s & %s)", v.expr, u.limb.literal(1<<halfWord-1).expr), v.interval}
}

func (u integers) widen(v value) value {
	if u.sum.name != u.limb.name {
		v.expr = u.sum.name + "(" + v.expr + ")"
	}
	return v
}

func (u integers) narrow(w *writer, v value) value {
	if u.sum.name != u.limb.name {
		v.expr = u.limb.name + "(" + v.expr + ")"
	}
	return w.require(v, u.limb.interval, u.limb.name)
}

func (u integers) addProduct(w *writer, c, a, b value) value {
	a, b = w.require(a, u.limb.interval, "a limb"), w.require(b, u.limb.interval, "a limb")
	product := value{u.widen(a).expr + " * " + u.widen(b).expr, a.times(b.interval)}
	sum := w.sum(u.sum, c, product)
	if magnitude, negative := strings.CutPrefix(product.expr, "-"); negative && u.portable() {
		sum.expr = c.expr + " - " + magnitude // a negative digit of a prime is short only without its sign
	}
	return sum
}

func (u integers) addCarry(w *writer, c, below value) value {
	return w.sum(u.sum, c, u.carry(below))
}

func (u integers) carry(c value) value {
	return value{fmt.Sprintf("(%s >> %du)", c.expr, u.width), c.shifted(u.width)}
}

func (u integers) topCarry(_ *writer, c value) value { return u.carry(c) }

func (u integers) low(c value) value {
	return value{fmt.Sprintf("(%s & %s)", c.expr, u.sum.literal(1<<u.width-1).expr), unsigned(u.width)}
}

// quotient wraps on purpose: only the low bits of the product are kept.
func (u integers) quotient(c value, inverse string, from func(string) string) value {
	product, mask := fmt.Sprintf("(%s(%s) * %s)", u.limb.name, c.expr, inverse), " & "+u.limb.literal(1<<u.width-1).expr
	if u.portable() { // a mask after the exchange also does the work of short
		return value{from(product) + mask, unsigned(u.width)}
	}
	return value{from(product + mask), unsigned(u.width)}
}

func (u integers) element(w *writer, rippled []value) []value {
	for j := range rippled {
		rippled[j] = u.narrow(w, rippled[j])
	}
	return rippled
}
