package ec

import (
	"bytes"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// endomorphism is the map (x, y) ↦ (β·x, y), which multiplies every point by some λ. The pairs (i, j)
// with i + j·λ = 0 mod n are a lattice, with the short basis (a1, -b1) and (a2, b2). Those four
// numbers are positive, and a1·b2 + a2·b1 = n.
type endomorphism struct{ beta, a1, b1, a2, b2 *big.Int }

var koblitzEndomorphism = &endomorphism{
	beta: fromHex("7ae96a2b657c07106e64479eac3434e99cf0497512f58995c1396c28719501ee"),
	a1:   fromHex("3086d221a7d46bcde86c90e49284eb15"),
	b1:   fromHex("e4437ed6010e88286f547fa90abfe4c3"),
	a2:   fromHex("114ca50f7a8e2f3f657c1108d9d44cfd8"),
	b2:   fromHex("3086d221a7d46bcde86c90e49284eb15"),
}

func fromHex(digits string) *big.Int {
	x, _ := new(big.Int).SetString(digits, 16)
	return x
}

var (
	splitWindows      = kernel.Constant("curve/endomorphism", "WINDOWS")
	multiplesElements = kernel.Constant("curve/multiples", "DENOMINATOR") + 1
)

// multiplySplitVarTime returns k·p on a curve with an endomorphism, with half of the doublings.
func (b *Builder) multiplySplitVarTime(k program.Num, p Affine) Jacobian {
	k1, k2 := b.split(k)
	multiples, result := b.slot(multiplesElements), Jacobian{b.slot(jacobianElements)}
	// A doubling of 3M + 4S, six additions of 8M + 3S, and 5M + 1S for each of eight entries.
	b.step(program.Step{Kernel: b.kernels.tabulate}, formula{91, 30}, program.Operands{"point": p.slot, "multiples": multiples})
	// Four doublings and two additions.
	b.step(program.Step{Kernel: b.kernels.endomorphism, Rounds: splitWindows}, formula{28, 22},
		program.Operands{"k1": b.fold(k1), "k2": b.fold(k2), "multiples": multiples, "result": result.slot})
	return result
}

// split returns k1 and k2 modulo n, with k1 + k2·λ = k. It takes a near point of the lattice off (k, 0):
//
//	(k1, k2) = (k, 0) - c1·(a1, -b1) - c2·(a2, b2),    c1 ≈ b2·k/n,    c2 ≈ b1·k/n.
//
// The exact quotients would leave (0, 0), and each c is within 1/2 + 2^-31 of its own. So (k1, k2) has
// hardly more than half of each vector of the basis, and both numbers are below 2^128 in size.
func (b *Builder) split(k program.Num) (k1, k2 program.Num) {
	e, n := b.curve.endomorphism, b.Order
	fixed := b.words/2 + 1 // words in a number of half the length, with one of fraction or to spare
	constant := func(x *big.Int) program.Num { return b.Constant(x.FillBytes(make([]byte, 4*fixed))) }

	// A ratio is x/n·2^288, rounded down. Its product with k, less the lowest 256 bits, is x·k/n with
	// 32 bits of fraction, and less than 2^-31 too small. Adding a half then rounds it.
	ratio := func(x *big.Int) program.Num {
		scaled := new(big.Int).Lsh(x, uint(32*(b.words+1)))
		return constant(scaled.Div(scaled, b.curve.N))
	}
	half, unreached := constant(big.NewInt(1<<31)), b.Constant(bytes.Repeat([]byte{0xff}, 4*fixed))
	c := b.Products(b.words+fixed, words.Factors{X: k, Y: ratio(e.b2)}, words.Factors{X: k, Y: ratio(e.b1)})
	for i, product := range c {
		c[i] = b.Sum(product.Slice(b.words, b.words+fixed), half, unreached).Slice(1, fixed)
	}

	// With c1 <= b2 and c2 <= b1, all four products are below n.
	times := func(x1, x2 *big.Int) []program.Num {
		return b.Products(b.words, words.Factors{X: c[0], Y: constant(x1)}, words.Factors{X: c[1], Y: constant(x2)})
	}
	ca, cb := times(e.a1, e.a2), times(e.b1, e.b2)
	k1 = b.Difference(b.Difference(k, ca[0], n), ca[1], n) // k - c1·a1 - c2·a2
	k2 = b.Difference(cb[0], cb[1], n)                     // c1·b1 - c2·b2
	return k1, k2
}
