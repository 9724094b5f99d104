package limb

import (
	"fmt"
	"math/big"
)

// How a sum of elements finds the small multiple of the prime that it must lose.

// topDigit returns the highest of the prime's signed digits.
func (f Field) topDigit() int64 { return f.digits(1)[f.Limbs()-1].lo.Int64() }

// nearPowerOfTwo reports whether the prime's top digit has been rounded up to a power of two.
func (f Field) nearPowerOfTwo() bool { return f.topDigit() == 1<<f.TopBits() }

// divide declares q, which is about top/d for the prime's top digit d, and returns it with top - q·d.
func (g *fieldGenerator) divide(top value) (q, rest value) {
	if g.nearPowerOfTwo() {
		atTop := integers{i32, i32, g.TopBits()}
		return g.let("q", atTop.carry(top)), atTop.low(top)
	}

	// q = floor(floor(top/2^dropped) · reciprocal/2^precision), with reciprocal ≈ 2^(dropped+precision)/d.
	const keptBits, precision = 5, 12
	d, dropped := g.topDigit(), max(g.TopBits()-keptBits, 0)
	reciprocal := (1<<(dropped+precision) + d/2) / d
	leading := integers{i32, i32, dropped}.carry(top)
	estimate := g.require(scaled(leading, reciprocal), i32.interval, i32.name)
	q = g.let("q", value{fmt.Sprintf("(%s) >> %du", estimate.expr, precision), estimate.shifted(precision)})

	// Intervals would forget that q follows top. The leading bits have few values, so each is tried.
	rest = g.sum(i32, top, g.require(scaled(q, -d), i32.interval, i32.name))
	restOf := func(leading int64) interval {
		least := big.NewInt(leading<<dropped - (leading*reciprocal>>precision)*d)
		return span(least, least).plus(unsigned(dropped))
	}
	rest.interval = restOf(leading.lo.Int64())
	for each := leading.lo.Int64(); each <= leading.hi.Int64(); each++ {
		rest.interval = rest.union(restOf(each))
	}
	return q, rest
}
