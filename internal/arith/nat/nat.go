package nat

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"filippo.io/bigmod"
)

// Constant-time arithmetic on the host, for the CPU device and for a job's constants.

// Trim drops the leading zeros of a big-endian number, whose length is then public.
func Trim(x []byte) []byte { return bytes.TrimLeft(x, "\x00") }

// Reduce returns x mod m, for x of any length.
func Reduce(x []byte, m *bigmod.Modulus) *bigmod.Nat {
	if 8*len(x) <= m.BitLen() { // then x < 2m
		n, _ := bigmod.NewNat().SetOverflowingBytes(x, m)
		return n
	}
	return bigmod.NewNat().Mod(Natural(x), m)
}

// Natural returns x with a length that depends on len(x) alone.
func Natural(x []byte) *bigmod.Nat {
	bound := make([]byte, len(x)+2)
	bound[0] = 1
	m, _ := bigmod.NewModulus(bound) // even, so it needs no Montgomery constants
	n, _ := bigmod.NewNat().SetBytes(x, m)
	return n
}

// RadixSquared returns radix² mod m, for a public radix and a modulus that may be secret.
func RadixSquared(radix, modulus []byte) []byte {
	m, err := bigmod.NewModulus(Trim(modulus))
	if err != nil { // the modulus is 1
		return nil
	}
	r := Reduce(radix, m)
	return r.Mul(r, m).Bytes(m)
}

// Exp returns x^e mod m. Its time depends on the lengths and on whether m is even.
func Exp(x *bigmod.Nat, e []byte, m *bigmod.Modulus) *bigmod.Nat {
	if m.Nat().IsOdd() == 1 {
		return bigmod.NewNat().Exp(x, e, m)
	}
	result, product := Reduce([]byte{1}, m), bigmod.NewNat().ExpandFor(m)
	for _, b := range e {
		for bit := 7; bit >= 0; bit-- {
			result.Mul(result, m)
			copy(product.Bits(), result.Bits())
			choose(result.Bits(), product.Mul(x, m).Bits(), uint(b>>bit&1))
		}
	}
	return result
}

// ExpVarTime returns x^e mod m, in a time that depends on e.
func ExpVarTime(x *bigmod.Nat, e []byte, m *bigmod.Modulus) *bigmod.Nat {
	e = Trim(e)
	if short := new(big.Int).SetBytes(e); len(e) > 0 && len(e) <= 4 && m.Nat().IsOdd() == 1 {
		return bigmod.NewNat().ExpShortVarTime(x, uint(short.Uint64()), m)
	}
	return Exp(x, e, m)
}

// choose sets x = y if on is 1, and leaves it if on is 0.
func choose(x, y []uint, on uint) {
	for i := range x {
		x[i] ^= (x[i] ^ y[i]) & -on
	}
}

// Inverse returns 1/x mod m, if there is one. Its time depends on the length of m and on
// whether m is even.
func Inverse(x *bigmod.Nat, m *bigmod.Modulus) (*bigmod.Nat, bool) {
	modulus := m.Nat().Bits()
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
	copy(result.Bits(), y[:len(modulus)])
	for right := uint(1); right < twos; right *= 2 { // Newton: y = y·(2 - x·y)
		t := bigmod.NewNat().ExpandFor(m).Add(x, m).Mul(result, m)
		result.Mul(Reduce([]byte{2}, m).Sub(t, m), m)
	}
	return result, true
}

// oddInverse is the binary GCD of wgsl/words/inverse.wgsl. x need not be reduced.
func oddInverse(x, m []uint) (v []uint, ok bool) {
	a, b := slices.Clone(x), slices.Clone(m)
	u, v, t := make([]uint, len(m)), make([]uint, len(m)), make([]uint, len(m))
	u[0] = notOne(m) // modulo 1, u = 0
	swap := func(x, y []uint, on uint) { copy(t, x); choose(x, y, on); choose(y, t, on) }
	for range 2 * bits.UintSize * len(m) {
		odd := a[0] & 1
		copy(t, a)
		exchange := odd & subtract(t, b, 1)
		swap(a, b, exchange)
		swap(u, v, exchange)
		subtract(a, b, odd)
		add(u, m, subtract(u, v, odd))
		halve(a, 0)
		halve(u, add(u, m, u[0]&1))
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

func add(x, y []uint, on uint) (carry uint) {
	for i := range x {
		x[i], carry = bits.Add(x[i], y[i]&-on, carry)
	}
	return carry
}

func subtract(x, y []uint, on uint) (borrow uint) {
	for i := range x {
		x[i], borrow = bits.Sub(x[i], y[i]&-on, borrow)
	}
	return borrow
}

func halve(x []uint, top uint) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i], top = x[i]>>1|top<<(bits.UintSize-1), x[i]&1
	}
}

// Less reports whether x < y, for big-endian numbers of any lengths, in constant time.
func Less(x, y []byte) bool {
	var borrow uint64
	for len(x) >= 8 && len(y) >= 8 {
		_, borrow = bits.Sub64(binary.BigEndian.Uint64(x[len(x)-8:]), binary.BigEndian.Uint64(y[len(y)-8:]), borrow)
		x, y = x[:len(x)-8], y[:len(y)-8]
	}
	for i := 1; i <= max(len(x), len(y)); i++ {
		var a, b uint64
		if i <= len(x) {
			a = uint64(x[len(x)-i])
		}
		if i <= len(y) {
			b = uint64(y[len(y)-i])
		}
		_, borrow = bits.Sub64(a, b, borrow)
	}
	return borrow == 1
}

// IsZero reports whether x is 0, in constant time.
func IsZero(x []byte) bool {
	var ored byte
	for _, b := range x {
		ored |= b
	}
	return ored == 0
}
