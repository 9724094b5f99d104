// Package ring is arithmetic on the host modulo any number, for work that bigmod does slowly or not
// at all: a new modulus for each item, even moduli, moduli of over 2048 bits, inversion, and powers
// that can be cancelled.
//
// Numbers are big-endian bytes. Operands may have any length and need not be reduced, and a result is
// as long as the modulus without its leading zeros. No branch or address depends on a value, except
// on the modulus's length in bits, in a power or an inverse on its number of trailing zero bits, and
// as ExpVarTime says.
package ring

import (
	"bytes"
	"context"
	"math/bits"
)

// Ring is the integers modulo m. It is safe for concurrent use.
type Ring struct {
	size  int // bytes
	whole *divisor
}

// New returns the ring of a modulus that is not 0.
func New(modulus []byte) *Ring {
	modulus = bytes.TrimLeft(modulus, "\x00")
	return &Ring{size: len(modulus), whole: newDivisor(fromBytes(modulus))}
}

// split writes m as odd·2^twos.
func (r *Ring) split() (odd *divisor, twos int) {
	m := r.whole.value
	if twos = trailingZeros(m); twos == 0 {
		return r.whole, 0
	}
	shifted := shiftedRight(m[twos/wordBits:], twos%wordBits)
	return newDivisor(shifted[:wordsFor(r.whole.bits()-twos)]), twos
}

func trailingZeros(m words) int {
	i := 0
	for m[i] == 0 {
		i++
	}
	return i*wordBits + bits.TrailingZeros(m[i])
}

// result returns the bytes of x mod m.
func (r *Ring) result(x words) []byte {
	defer clear(x)
	rest := r.whole.remainder(x)
	defer clear(rest)
	return rest.bytes(r.size)
}

// Reduce returns x mod m.
func (r *Ring) Reduce(x []byte) []byte { return r.result(fromBytes(x)) }

// Add returns x + y mod m.
func (r *Ring) Add(x, y []byte) []byte { return r.result(sum(fromBytes(x), fromBytes(y))) }

// Sub returns x - y mod m.
func (r *Ring) Sub(x, y []byte) []byte {
	opposite := r.whole.value.resized(len(r.whole.value))
	subtract(opposite, r.whole.remainder(fromBytes(y)), 1) // m - (y mod m)
	return r.result(sum(fromBytes(x), opposite))
}

// Mul returns x·y mod m.
func (r *Ring) Mul(x, y []byte) []byte { return r.result(product(fromBytes(x), fromBytes(y))) }

// Inverse returns 1/x mod m, if there is one.
func (r *Ring) Inverse(x []byte) ([]byte, bool) {
	odd, twos := r.split()
	number := fromBytes(x)
	defer clear(number)
	modOdd, ok := oddInverse(odd.remainder(number), odd)
	low := number.resized(wordsFor(twos))
	defer clear(low)
	if !ok || twos > 0 && low[0]&1 == 0 {
		return nil, false
	}
	return r.join(odd, modOdd, lowQuotient(words{1}.resized(len(low)), low)), true
}

// Exp returns x^e mod m, or the cause if ctx ends first.
func (r *Ring) Exp(ctx context.Context, x, e []byte) ([]byte, error) {
	return r.power(ctx, x, e, fixedWindows)
}

// ExpVarTime is Exp in a time that depends on e. It keeps x and m as secret as Exp does.
func (r *Ring) ExpVarTime(ctx context.Context, x, e []byte) ([]byte, error) {
	return r.power(ctx, x, e, slidingWindowsVarTime)
}

func (r *Ring) power(ctx context.Context, x, e []byte, raise powerFunc) ([]byte, error) {
	odd, twos := r.split()
	base, exponent := fromBytes(x), exponent(e)
	defer clear(base)

	m := newMontgomery(odd)
	defer m.wipe()
	modOdd := m.leave(raise(ctx, m, m.enter(base), exponent))
	var modTwos words
	if n := wordsFor(twos); n > 0 {
		modTwos = raise(ctx, truncating{make(words, n)}, base.resized(n), exponent)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return r.join(odd, modOdd, modTwos), nil
}

// join returns the number that is a modulo the odd part, and b modulo 2^twos:
//
//	a + odd·h,    h = (b - a)/odd mod 2^twos.
//
// Taking h modulo a higher power of two adds only a multiple of m.
func (r *Ring) join(odd *divisor, a, b words) []byte {
	defer clear(a)
	defer clear(b)
	subtract(b, a.resized(len(b)), 1)
	h := lowQuotient(b, odd.value.resized(len(b)))
	return r.result(sum(a, product(odd.value, h)))
}
