package nat

import (
	"math/bits"
	"slices"

	"filippo.io/bigmod"
)

// Inverse returns 1/x mod m, if there is one. Its time depends on the length of m and on
// its number of trailing zero bits.
func Inverse(x *bigmod.Nat, m *bigmod.Modulus) (*bigmod.Nat, bool) {
	// m = odd·2^twos
	twos := m.Nat().TrailingZeroBitsVarTime()
	odd := m.Nat().ShiftRightVarTime(twos).Bits()
	y, ok := oddInverse(x.Bits(), odd)
	if !ok || twos > 0 && x.IsOdd() == 0 {
		return nil, false
	}
	result := bigmod.NewNat().ExpandFor(m)
	// Of y and y + odd, one is odd, and so is an inverse modulo 2 as well.
	if twos > 0 {
		add(y, odd, 1^y[0]&1)
	}
	copy(result.Bits(), y)
	// Newton's step, y = y·(2 - x·y), doubles the number of low bits that are right.
	for right := uint(1); right < twos; right *= 2 {
		xy := bigmod.NewNat().ExpandFor(m).Add(x, m).Mul(result, m)
		correction := Reduce([]byte{2}, m).Sub(xy, m)
		result.Mul(correction, m)
	}
	return result, true
}

// oddInverse is the binary GCD of wgsl/words/inverse.wgsl. x need not be reduced.
func oddInverse(x, m []uint) (v []uint, ok bool) {
	a, b := slices.Clone(x), slices.Clone(m)
	u, v, t := make([]uint, len(m)), make([]uint, len(m)), make([]uint, len(m))
	u[0] = notOne(m) // modulo 1, u = 0
	swap := func(x, y []uint, on uint) {
		copy(t, x)
		choose(x, y, on)
		choose(y, t, on)
	}
	for range 2 * bits.UintSize * len(m) {
		// If a is odd, see that a >= b, and then (a, u) -= (b, v).
		odd := a[0] & 1
		copy(t, a)
		less := subtract(t, b, 1)
		swap(a, b, odd&less)
		swap(u, v, odd&less)
		subtract(a, b, odd)
		borrow := subtract(u, v, odd)
		add(u, m, borrow)
		// Now a is even: (a, u) /= 2. An odd u is first made even by adding m.
		halve(a, 0)
		carry := add(u, m, u[0]&1)
		halve(u, carry)
	}
	return v, notOne(b) == 0
}

// notOne returns 0 if x is 1, and 1 otherwise.
func notOne(x []uint) uint {
	rest := x[0] ^ 1
	for _, w := range x[1:] {
		rest |= w
	}
	return (rest | -rest) >> (bits.UintSize - 1)
}

// add sets x += y if on is 1, and leaves x if on is 0.
func add(x, y []uint, on uint) (carry uint) {
	for i := range x {
		x[i], carry = bits.Add(x[i], y[i]&-on, carry)
	}
	return carry
}

// subtract is add for x -= y.
func subtract(x, y []uint, on uint) (borrow uint) {
	for i := range x {
		x[i], borrow = bits.Sub(x[i], y[i]&-on, borrow)
	}
	return borrow
}

// halve shifts x right by one bit, and top in from above.
func halve(x []uint, top uint) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i], top = x[i]>>1|top<<(bits.UintSize-1), x[i]&1
	}
}
