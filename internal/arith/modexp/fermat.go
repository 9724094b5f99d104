package modexp

import (
	"math/big"
	"math/bits"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// IsFermat reports whether an odd exponent is 2^k + 1, which has a kernel of its own.
func IsFermat(e int) bool { return bits.OnesCount(uint(e)) == 2 }

// OddPowerVarTime returns base^e, fully reduced, for one public and odd e that all items have. The
// base must fit the size class. It is base^(e-1)·base, whose last product leaves the Montgomery form.
func (m *Multiplier) OddPowerVarTime(b *words.Builder, modulus Modulus, base program.Num, e int) program.Num {
	if m.fermat == nil || !IsFermat(e) {
		return m.Power(b, SlidingWindowsVarTime(big.NewInt(int64(e-1)).Bytes()), Term{Modulus: modulus, Base: base, Factor: base})
	}
	return m.shortPower(b, modulus, base, bits.TrailingZeros(uint(e-1)), base)
}

// Product returns x·y, fully reduced, for numbers that fit the size class.
func (m *Multiplier) Product(b *words.Builder, modulus Modulus, x, y program.Num) program.Num {
	if m.fermat == nil {
		return m.Power(b, ProductOnly, Term{Modulus: modulus, Base: x, Factor: y})
	}
	return m.shortPower(b, modulus, x, 0, y)
}

// shortPower returns base^(2^k)·factor.
func (m *Multiplier) shortPower(b *words.Builder, modulus Modulus, base program.Num, k int, factor program.Num) program.Num {
	const multiplications = 2
	squarings := modulus.squarings + k
	step := program.Step{Kernel: m.fermat, Arguments: program.Arguments{"radix_squarings": modulus.squarings, "k": k}, Rounds: squarings + multiplications}
	return m.addCutting(b, step, squarings*m.squareProducts+multiplications*m.multiplyProducts, modulus,
		program.Operands{"radix_squared": modulus.RadixSquared, "base": base, "factor": factor})
}
