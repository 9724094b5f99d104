package ec

import (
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

// splitVarTime is Builder.split on the host, with c1 and c2 rounded to the nearest.
func (e *endomorphism) splitVarTime(k, n *big.Int) (k1, k2 *big.Int) {
	times := func(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
	overN := func(x *big.Int) *big.Int { return x.Div(x.Add(x, new(big.Int).Rsh(n, 1)), n) }
	c1, c2 := overN(times(e.b2, k)), overN(times(e.b1, k))
	k1 = new(big.Int).Sub(k, times(c1, e.a1))
	k1.Sub(k1, times(c2, e.a2))                             // k - c1·a1 - c2·a2
	k2 = new(big.Int).Sub(times(c1, e.b1), times(c2, e.b2)) // c1·b1 - c2·b2
	return k1, k2
}

var (
	splitWindows = kernel.Constant("curve/endomorphism", "WINDOWS")
	halfWords    = kernel.Constant("curve/split", "HALF_WORDS")
)

// multiplySplitVarTime returns k·p on a curve with an endomorphism, with half of the doublings.
func (b *Builder) multiplySplitVarTime(k program.Num, p Affine) Jacobian {
	k1, k2 := b.split(k)
	result := Jacobian{b.field.Slot(jacobianElements)}
	// Four doublings of 3M + 4S, and two additions of 8M + 3S.
	b.field.Add(program.Step{Kernel: b.kernels.endomorphism, Rounds: splitWindows}, Formula{28, 22},
		program.Operands{"k1": k1, "k2": k2, "multiples": b.tabulate(p), "result": result.slot})
	return result
}

// split returns k1 and k2, folded, with k1 + k2·λ = k mod n. It takes a near point of the lattice off (k, 0):
//
//	(k1, k2) = (k, 0) - c1·(a1, -b1) - c2·(a2, b2),    c1 ≈ b2·k/n,    c2 ≈ b1·k/n.
//
// The exact quotients would leave (0, 0), and each c is within 1/2 + 2^-31 of its own. So (k1, k2) has
// hardly more than half of each vector of the basis, and both numbers are below 2^128 in size.
func (b *Builder) split(k program.Num) (k1, k2 program.Num) {
	e, limit := b.curve.endomorphism, new(big.Int).Lsh(big.NewInt(1), uint(32*halfWords))
	constant := func(x *big.Int) program.Num { return b.Constant(x.FillBytes(make([]byte, 4*halfWords))) }
	minus := func(x *big.Int) program.Num { return constant(new(big.Int).Sub(limit, x)) }

	// A ratio is x/n·2^288, rounded down. Its product with k, less the lowest 256 bits, is x·k/n with
	// 32 bits of fraction, and less than 2^-31 too small.
	ratio := func(x *big.Int) program.Num {
		scaled := new(big.Int).Lsh(x, uint(32*(b.words+1)))
		return constant(scaled.Div(scaled, b.curve.N))
	}
	first, second := ratio(e.b2), ratio(e.b1)
	half := func(result, start, firstTerm, secondTerm program.Num) program.Operands {
		return program.Operands{"half": result, "k": k, "first_ratio": first, "second_ratio": second,
			"start": start, "first_term": firstTerm, "second_term": secondTerm}
	}
	k1, k2 = b.Scratch(halfWords), b.Scratch(halfWords)
	b.Add(program.Step{Kernel: b.kernels.split, Cost: 3 * words.PassCost * b.words * halfWords},
		half(k1, k, minus(e.a1), minus(e.a2)),                // k - c1·a1 - c2·a2
		half(k2, program.Num{}, constant(e.b1), minus(e.b2))) // c1·b1 - c2·b2
	return k1, k2
}
