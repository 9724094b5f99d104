// Package ring is arithmetic on the host modulo any number, for work that bigmod does slowly or not
// at all: a new modulus for each item, even moduli, moduli of over 2048 bits, inversion, and powers
// that can be cancelled.
//
// Numbers are big-endian bytes. Operands may have any length and need not be reduced, and a result is
// as long as the modulus without its leading zeros. No branch or address depends on a value, except
// on the modulus's length in bits, on its number of trailing zero bits, and as ExpVarTime says.
package ring

import (
	"bytes"
	"context"
	"math/bits"
)

// Ring is the integers modulo m = odd·2^twos. It is safe for concurrent use.
type Ring struct {
	size       int // bytes
	whole, odd *divisor
	twos       int
}

// New returns the ring of a modulus that is not 0.
func New(modulus []byte) *Ring {
	modulus = bytes.TrimLeft(modulus, "\x00")
	m := fromBytes(modulus)
	r := &Ring{size: len(modulus), whole: newDivisor(m), twos: trailingZeros(m)}
	r.odd = r.whole
	if r.twos > 0 {
		odd := shiftedRight(m[r.twos/wordBits:], r.twos%wordBits)
		r.odd = newDivisor(odd[:wordsFor(r.whole.bits()-r.twos)])
	}
	return r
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
	number := fromBytes(x)
	defer clear(number)
	modOdd, ok := oddInverse(r.odd.remainder(number), r.odd)
	low := number.resized(wordsFor(r.twos))
	defer clear(low)
	if !ok || r.twos > 0 && low[0]&1 == 0 {
		return nil, false
	}
	return r.join(modOdd, lowQuotient(words{1}.resized(len(low)), low)), true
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
	base, exponent := fromBytes(x), exponent(e)
	defer clear(base)

	m := newMontgomery(r.odd)
	defer m.wipe()
	modOdd := m.leave(raise(ctx, m, m.enter(base), exponent))
	var modTwos words
	if n := wordsFor(r.twos); n > 0 {
		modTwos = raise(ctx, truncating{make(words, n)}, base.resized(n), exponent)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return r.join(modOdd, modTwos), nil
}

// join returns the number that is a modulo the odd part, and b modulo 2^twos:
//
//	a + odd·h,    h = (b - a)/odd mod 2^twos.
//
// Taking h modulo a higher power of two adds only a multiple of m.
func (r *Ring) join(a, b words) []byte {
	defer clear(a)
	defer clear(b)
	subtract(b, a.resized(len(b)), 1)
	h := lowQuotient(b, r.odd.value.resized(len(b)))
	return r.result(sum(a, product(r.odd.value, h)))
}
