// Package nat is arithmetic on the host, for the CPU device and for a program's constants. Its
// time depends only on lengths, unless a function says more.
package nat

import (
	"math/big"

	"filippo.io/bigmod"
)

// Reduce returns x mod m, for x of any length.
func Reduce(x []byte, m *bigmod.Modulus) *bigmod.Nat {
	if 8*len(x) <= m.BitLen() { // then x < 2m
		n, _ := bigmod.NewNat().SetOverflowingBytes(x, m)
		return n
	}
	return bigmod.NewNat().Mod(natural(x), m)
}

// natural returns x with a length that depends on len(x) alone.
func natural(x []byte) *bigmod.Nat {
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
	// bigmod has no even moduli here: square and multiply, and keep the product under a mask.
	result, product := Reduce([]byte{1}, m), bigmod.NewNat().ExpandFor(m)
	for _, b := range e {
		for bit := 7; bit >= 0; bit-- {
			result.Mul(result, m)
			copy(product.Bits(), result.Bits())
			product.Mul(x, m)
			choose(result.Bits(), product.Bits(), uint(b>>bit&1))
		}
	}
	return result
}

// ExpVarTime returns x^e mod m, in a time that depends on e.
func ExpVarTime(x *bigmod.Nat, e []byte, m *bigmod.Modulus) *bigmod.Nat {
	e = Trim(e)
	if len(e) > 0 && len(e) <= 4 && m.Nat().IsOdd() == 1 {
		short := uint(new(big.Int).SetBytes(e).Uint64())
		return bigmod.NewNat().ExpShortVarTime(x, short, m)
	}
	return Exp(x, e, m)
}

// choose sets x = y if on is 1, and leaves it if on is 0.
func choose(x, y []uint, on uint) {
	for i := range x {
		x[i] ^= (x[i] ^ y[i]) & -on
	}
}
