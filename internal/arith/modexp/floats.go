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
	base := make([]byte, len(modulus)-1)
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	limbs := limb.Layout{Bits: 8 * len(modulus), Width: limb.FloatWidth, Lanes: 1}.Limbs()
	m, q := new(big.Int).SetBytes(modulus), new(big.Int)
	m.Rsh(m, m.TrailingZeroBits()) // the multiplier gets the odd part
	for i := range limbs {
		q.SetBit(q, (i+1)*limb.FloatWidth-1, 1)
	}
	squared := new(big.Int).Mod(power(2*limbs*limb.FloatWidth), m)

	// x = -(Q·m / 2^twos) / (squared / 2^twos) mod 2^(its length)
	twos, limit := squared.TrailingZeroBits(), power(8*len(base))
	inverse := new(big.Int).ModInverse(squared.Rsh(squared, twos), limit)
	if inverse == nil { // m is 1
		return base
	}
	x := new(big.Int).Mul(q, m)
	x.Rsh(x, twos).Neg(x).Mul(x, inverse)
	return x.Mod(x, limit).FillBytes(base)
}
