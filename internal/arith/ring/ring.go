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
	"slices"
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
	shifted := slices.Clone(m[twos/wordBits:]).shiftRight(twos % wordBits)
	return newDivisor(shifted[:wordsFor(r.whole.bits()-twos)]), twos
}

func trailingZeros(m words) int {
	i := 0
	for m[i] == 0 {
		i++
	}
	return i*wordBits + bits.TrailingZeros(m[i])
}

// room returns a zero in which a number of so many words can be reduced.
func (r *Ring) room(length int) words { return make(words, max(length, len(r.whole.value))+1) }

// result returns the bytes of u mod m, and wipes u, which is a room.
func (r *Ring) result(u words) []byte {
	defer clear(u)
	return r.whole.reduce(u).bytes(r.size)
}

// Reduce returns x mod m.
func (r *Ring) Reduce(x []byte) []byte { return r.result(r.room(wordsFor(8 * len(x))).load(x)) }

// terms returns x and y in two equal rooms, which also have space for x + y or x + m.
func (r *Ring) terms(x, y []byte) (a, b words) {
	length := wordsFor(8*max(len(x), len(y), r.size)) + 1
	return r.room(length).load(x), r.room(length).load(y)
}

// Add returns x + y mod m.
func (r *Ring) Add(x, y []byte) []byte {
	a, b := r.terms(x, y)
	defer clear(b)
	return r.result(a.add(b))
}

// Sub returns x - y mod m.
func (r *Ring) Sub(x, y []byte) []byte {
	a, b := r.terms(x, y)
	defer clear(b)
	r.whole.reduce(b)
	subtract(a.add(r.whole.value), b, 1) // x + m - (y mod m)
	return r.result(a)
}

// Mul returns x·y mod m.
func (r *Ring) Mul(x, y []byte) []byte {
	a, b := fromBytes(x), fromBytes(y)
	defer clear(a)
	defer clear(b)
	u := r.room(len(a) + len(b))
	setProduct(u, a, b)
	return r.result(u)
}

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
	u := r.room(max(len(a), len(odd.value)) + len(h))
	setProduct(u, odd.value, h)
	return r.result(u.add(a)) // below odd·(h + 1)
}
