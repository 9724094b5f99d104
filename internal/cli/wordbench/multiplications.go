package wordbench

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// productsPerRound is the length of the inner loop of rns/multiplications.wgsl.
const productsPerRound = 8

// modulus is a modulus d, with the constants that a method derives from it.
type modulus struct{ d, first, second uint32 }

// Multiplications returns Harrison and Waldron's six methods, and then the one that RNS uses.
// rns/multiplications.wgsl says which moduli each of them takes.
func Multiplications() []*Kernel {
	return []*Kernel{
		multiplication(1, "32-bit long division", near(math.MaxUint32, 1<<31)),
		multiplication(2, "32-bit invariant division", withReciprocal),
		multiplication(3, "32-bit residue multiplication", near(math.MaxUint32, 1<<11-1)),
		multiplication(4, "32-bit native with CRT", withFactors),
		multiplication(5, "16-bit native", near(1<<16-1, 1<<15)),
		multiplication(6, "12-bit floats", near(1<<12-1, 1<<11)),
		multiplication(7, "28-bit residue multiplication", near(1<<28-1, 15999)), // within GAP of rns/residue.wgsl
	}
}

// near draws moduli with top - gap < d ≤ top.
func near(top, gap uint32) func(*rand.Rand) modulus {
	return func(r *rand.Rand) modulus { return modulus{d: top - r.Uint32N(gap)} }
}

// withReciprocal draws d with its top bit set, and gives ⌊(2^64 - 1)/d⌋ - 2^32.
func withReciprocal(r *rand.Rand) modulus {
	d := r.Uint32() | 1<<31
	return modulus{d: d, first: uint32(math.MaxUint64/uint64(d) - 1<<32)}
}

// withFactors draws d = p·q, for an odd p of 16 bits and q = p - 2, which are coprime. It gives
// p + 2^16·q, and 1/q mod p. That is (p - 1)/2, since -2·(p - 1)/2 = 1 mod p.
func withFactors(r *rand.Rand) modulus {
	p := 0xffff - 2*r.Uint32N(1000)
	q := p - 2
	return modulus{d: p * q, first: p | q<<16, second: (p - 1) / 2}
}

// multiplication returns the kernel that multiplies x by y modulo d, again and again.
func multiplication(method int, title string, draw func(*rand.Rand) modulus) *Kernel {
	return &Kernel{
		Title:    title,
		PerRound: productsPerRound,
		operands: []operand{
			{name: "x", words: 1}, {name: "y", words: 1}, {name: "d", words: 1}, {name: "first", words: 1}, {name: "second", words: 1},
		},
		result: "x",
		recipe: func(t program.Target) kernel.Recipe {
			return kernel.Recipe{
				Name:      fmt.Sprintf("multiplication-%d-%s", method, t.Arithmetic()),
				File:      "rns/multiplications",
				Choices:   kernel.Choices{"product": words.ProductFile(t)},
				Constants: kernel.Constants{"METHOD": method},
			}
		},
		state: func(i int) []uint32 {
			const kinds = 16 // every 16·16 items have each pair of kinds once
			r := rand.New(rand.NewPCG(uint64(i), 1))
			m := draw(r)
			x, y := residue(r, m.d, i%kinds), residue(r, m.d, i/kinds%kinds)
			return []uint32{x, y, m.d, m.first, m.second}
		},
		expect: func(state []uint32, rounds int) uint32 {
			x, y, d := int64(state[0]), int64(state[1]), int64(state[2])
			power := new(big.Int).Exp(big.NewInt(y), big.NewInt(int64(productsPerRound*rounds)), big.NewInt(d))
			return uint32(power.Uint64() * uint64(x) % uint64(d))
		},
	}
}

// residue returns a number below d: an extreme one for the first four kinds, or else a random one.
func residue(r *rand.Rand, d uint32, kind int) uint32 {
	choices := [...]uint32{0, 1, d - 1, d - 2, r.Uint32N(d)}
	return choices[min(kind, len(choices)-1)]
}
