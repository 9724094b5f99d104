package ring

import "math/bits"

// Arithmetic with no modulus, or with one whose length in bits is secret too. The time of these
// functions depends only on their operands' lengths in bytes, leading zeros included.

func wipe[S ~[]E, E any](secrets ...S) {
	for _, secret := range secrets {
		clear(secret)
	}
}

// Product returns x·y, as long as both together.
func Product(x, y []byte) []byte {
	a, b := fromBytes(x), fromBytes(y)
	z := product(a, b)
	defer wipe(a, b, z)
	return z.bytes(len(x) + len(y))
}

// RemoveTwos divides x, which is not 0, by 2 until it is odd. Up to 8192 bits it allocates nothing.
func RemoveTwos(x []byte) {
	var onStack [8192 / wordBits]uint
	number := append(words(onStack[:0]), make(words, wordsFor(8*len(x)))...)
	defer clear(number)
	number.load(x)
	removeCommonTwos(number)
	number.store(x)
}

// removeCommonTwos divides numbers of one length by the highest power of two that divides them all.
// It finds the exponent of that power bit by bit, from the top.
func removeCommonTwos(numbers ...words) {
	length := wordBits * len(numbers[0])
	for count := (1 << bits.Len(uint(length-1))) / 2; count > 0; count /= 2 {
		var low uint
		for _, x := range numbers {
			low |= x.anyBelow(count)
		}
		for _, x := range numbers {
			x.shiftRightIf(count, 1-isNotZero(low))
		}
	}
}

// anyBelow returns a word that is 0 only if the low `count` bits of x are. x has more than those.
func (x words) anyBelow(count int) uint {
	ored := x[count/wordBits] & (1<<(count%wordBits) - 1)
	for _, w := range x[:count/wordBits] {
		ored |= w
	}
	return ored
}

// shiftRightIf sets x = ⌊x/2^count⌋ if on is 1, and leaves x if on is 0.
func (x words) shiftRightIf(count int, on uint) {
	at := func(i int) uint {
		if i < len(x) {
			return x[i]
		}
		return 0
	}
	skipped, shift := count/wordBits, count%wordBits
	for i := range x {
		shifted := at(i+skipped)>>shift | at(i+skipped+1)<<(wordBits-shift)
		x[i] ^= (x[i] ^ shifted) & -on
	}
}

// LCM returns the least common multiple of two numbers that have one length and are not 0. It is as
// long as both together.
func LCM(x, y []byte) []byte {
	whole, a, b := fromBytes(x), fromBytes(x), fromBytes(y)
	// gcd(x, y) = 2^t·g, with an odd g.
	removeCommonTwos(a, b) // b = y/2^t
	removeCommonTwos(a)
	g := oddGCD(a, b)
	// lcm(x, y) = x·(y/2^t)/g
	cofactor := lowQuotient(b, g)
	z := product(whole, cofactor)
	defer wipe(whole, a, b, g, cofactor, z)
	return z.bytes(len(x) + len(y))
}

// InverseOfPublic returns 1/e mod m, as long as m is given, if there is one. e is odd, above 1 and
// public. Unlike [Ring.Inverse] it shows nothing of m, not even its trailing zeros:
//
//	1/e = (1 + k·m)/e,    k = -1/m mod e.
func InverseOfPublic(e, m []byte) ([]byte, bool) {
	modE := New(e)
	inverse, ok := modE.Inverse(m)
	if !ok {
		return nil, false
	}
	k := modE.Sub(nil, inverse)
	multiple := Product(k, m)
	dividend := fromBytes(multiple).add(words{1})
	// The quotient is exact, and below m as k < e. So it can be taken modulo a power of two.
	n := wordsFor(8 * len(m))
	quotient := lowQuotient(dividend[:n], fromBytes(e).resized(n))
	defer wipe(inverse, k, multiple)
	defer wipe(dividend, quotient)
	return quotient.bytes(len(m)), true
}
