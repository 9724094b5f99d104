package modexp

import (
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Guards for what the proof in wgsl/power/floats.wgsl needs, and ordinary operands do not show.

var roundingKernel = kernel.New(kernel.Recipe{Name: "float-rounding", File: "power/float_rounding"})

// checkRounding makes a program fail unless doubles round to nearest. That is a setting of the
// driver's, and no choice of its compiler's, so a kernel of its own can show it.
func checkRounding(b *words.Builder) {
	if !slices.ContainsFunc(b.Steps, func(s program.Step) bool { return s.Kernel == roundingKernel }) {
		b.Add(program.Step{Kernel: roundingKernel, Arguments: program.Arguments{"unfit": b.Failure(program.ErrFault)}, Cost: words.PassCost},
			program.Operands{})
	}
}

// TieBase returns a base for samples, a byte shorter than the public modulus, which fills a size
// class. It shows whether a compiler has moved the rounding in add_whole_carry ahead of the column's
// last product, q·n. That goes wrong where the column lies half-way between two multiples of the
// radix, as it does when the limb q is half the radix: by chance, in one row of thousands.
//
// An exponentiation first multiplies its base x by R² mod m, and the limbs q are those of the Q for
// which x·(R² mod m) + Q·m ≡ 0 mod R. So x is solved for, with half the radix in each limb of Q.
func TieBase(modulus []byte) []byte {
	m, radix := floatRing(modulus)
	return tie(modulus, new(big.Int).Exp(radix, big.NewInt(2), m)).FillBytes(make([]byte, len(modulus)-1))
}

// combTieBase is TieBase for a comb, with an odd modulus and the exponent 1 in one byte. That first
// multiplies the base's entry x = g·R mod m by R mod m.
func combTieBase(modulus []byte) []byte {
	m, radix := floatRing(modulus)
	g := tie(modulus, new(big.Int).Mod(radix, m))
	return g.Mul(g, new(big.Int).ModInverse(radix, m)).Mod(g, m).Bytes()
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// floatRing returns the odd part m of a modulus, which a multiplier gets, and R for floats in one lane.
func floatRing(modulus []byte) (m, radix *big.Int) {
	limbs := limb.Layout{Bits: 8 * len(modulus), Width: limb.FloatWidth, Lanes: 1}.Limbs()
	m = new(big.Int).SetBytes(modulus)
	return m.Rsh(m, m.TrailingZeroBits()), powerOfTwo(limbs * limb.FloatWidth)
}

// tie returns the x, a byte shorter than the modulus, whose product with y has that Q.
func tie(modulus []byte, y *big.Int) *big.Int {
	m, radix := floatRing(modulus)
	q := new(big.Int)
	for end := limb.FloatWidth; end < radix.BitLen(); end += limb.FloatWidth {
		q.SetBit(q, end-1, 1)
	}

	// x = -(Q·m / 2^twos) / (y / 2^twos) mod 2^(its length)
	twos, limit := y.TrailingZeroBits(), powerOfTwo(8*(len(modulus)-1))
	inverse := new(big.Int).ModInverse(new(big.Int).Rsh(y, twos), limit)
	if inverse == nil { // m is 1
		return new(big.Int)
	}
	x := new(big.Int).Mul(q, m)
	x.Rsh(x, twos).Neg(x).Mul(x, inverse)
	return x.Mod(x, limit)
}
