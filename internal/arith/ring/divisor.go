package ring

import "math/bits"

// divisor divides by a number of n words whose top word is not 0, with Knuth's algorithm D. It
// uses no division instruction, since the time of that depends on its operands.
type divisor struct {
	value      words
	shift      int   // leading zero bits
	d          words // value·2^shift, whose top bit is set
	complement words // B^n - d
	reciprocal uint  // ⌊(B² - 1)/top⌋ - B, for the top word of d
}

func newDivisor(value words) *divisor {
	n := len(value)
	v := &divisor{value: value, shift: leadingZeros(value[n-1]), complement: make(words, n)}
	v.d = value.resized(n).shiftLeft(v.shift)
	subtract(v.complement, v.d, 1)
	v.reciprocal = reciprocal(v.d[n-1])
	return v
}

// leadingZeros is bits.LeadingZeros, which on some processors looks its argument up in a table.
func leadingZeros(x uint) (count int) {
	for half := wordBits / 2; half > 0; half /= 2 {
		empty := half & (int(isNotZero(x>>(wordBits-half))) - 1) // half if so many top bits are 0
		x, count = x<<empty, count+empty
	}
	return count
}

func (v *divisor) bits() int { return wordBits*len(v.value) - v.shift }

// reciprocal divides B² - 1 - B·d by d, a bit at a time. Its low word is all ones.
func reciprocal(d uint) (q uint) {
	rest := ^d // below d
	for range wordBits {
		overflow := rest >> (wordBits - 1)
		rest = rest<<1 | 1
		_, borrow := bits.Sub(rest, d, 0)
		bit := overflow | (1 - borrow)
		rest -= d & -bit
		q = q<<1 | bit
	}
	return q
}

// estimate returns min(⌊(hi·B + lo)/d⌋, B - 1), for the top word d and hi <= d. That is algorithm 4 of
// Möller and Granlund, "Improved division by invariant integers", with masks for its two corrections.
func (v *divisor) estimate(hi, lo uint) uint {
	d := v.d[len(v.d)-1]
	q, fraction := bits.Mul(v.reciprocal, hi)
	fraction, carry := bits.Add(fraction, lo, 0)
	q += hi + carry + 1
	rest := lo - q*d

	_, tooLarge := bits.Sub(fraction, rest, 0) // rest > fraction
	q -= tooLarge
	rest += d & -tooLarge
	_, fits := bits.Sub(rest, d, 0) // rest < d
	q += 1 - fits

	return q | (isNotZero(hi^d) - 1) // all ones if hi = d
}

// remainder returns x mod the divisor, in n new words.
func (v *divisor) remainder(x words) words {
	n := len(v.d)
	if len(x) < n {
		return x.resized(n)
	}
	return v.reduce(x.resized(len(x) + 1))
}

// reduce sets u = u mod the divisor, and returns its low n words. u has more than n, and its top word is 0.
func (v *divisor) reduce(u words) words {
	n := len(v.d)
	u.shiftLeft(v.shift)
	for j := len(u) - n - 1; j >= 0; j-- {
		// top·B^n + low is below d·B. Take its multiple of d off, which leaves the next such number.
		top, low := u[j+n], u[j:j+n]
		q := v.estimate(top, low[n-1])
		top += addProduct(low, v.complement, q) - q // - q·d = q·(B^n - d) - q·B^n
		// The estimate is at most 2 too large (Knuth, theorem 4.3.1 B), so top is 0, -1 or -2.
		top += addProduct(low, v.d, top>>(wordBits-1))
		addProduct(low, v.d, top>>(wordBits-1))
	}
	clear(u[n:])
	return u[:n].shiftRight(v.shift)
}
