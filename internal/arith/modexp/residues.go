package modexp

import (
	"fmt"
	"math/big"
	"math/bits"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// inResidues returns the RNS multiplier with two base extensions.
func inResidues(t program.Target, size int, first, second string) *Multiplier {
	const (
		reductions = 24 // word products beside the two extensions' weighted sums
		// mostKept is the largest base whose two columns stay in a lane's registers.
		mostKept = 56
	)
	n, unit := rns.Size(size), integerUnitOf(t)
	products := (2*n + reductions) * unit.wordProducts
	m := &Multiplier{
		Name: fmt.Sprintf("rns-%s-%s-%s", first, second, t.Arithmetic()), Bits: size,
		format: format{width: rns.Width, cellBits: 32, limbs: 1, lanes: n},
		window: 5, excess: bits.Len(uint(n)), bases: usualBases[size],
		multiplyProducts: products, squareProducts: products, unit: unit.Unit, productCost: 6,
	}
	if first == "mrs" || second == "mrs" { // it waits at a barrier for every digit
		m.productCost *= 8
	}
	return m.withKernel(kernel.Recipe{
		Group:   barrierGroup(t, n, 64),
		Choices: kernel.Choices{"entry": "entry/lanes_workgroup", "method": "rns/montgomery", "product": words.ProductFile(t)},
		Constants: kernel.Constants{
			"QUADS":            n / 4,
			"KEEPS_COLUMNS":    kernel.Bool(n <= mostKept && !t.Software),
			"FIRST_EXTENSION":  rns.Extensions[first],
			"SECOND_EXTENSION": rns.Extensions[second],
		},
	})
}

// residueBases returns a pair of bases, which it builds when first called.
type residueBases func() (builtBases, error)

type builtBases struct {
	table *program.Table
	radix *big.Int
}

func newBases(size int, avoid *big.Int) residueBases {
	return sync.OnceValues(func() (builtBases, error) {
		b, err := rns.New(size, avoid)
		if err != nil {
			return builtBases{radix: new(big.Int)}, err
		}
		return builtBases{&program.Table{Words: b.Table()}, b.Range[rns.A]}, nil
	})
}

// in returns the bases for use in a program, which is refused if there are none.
func (bases residueBases) in(p *program.Program) builtBases {
	built, err := bases()
	if err != nil {
		p.Refuse(err)
	}
	return built
}

var usualBases = func() map[int]residueBases {
	all := map[int]residueBases{}
	for _, c := range classes {
		all[c.bits] = newBases(c.bits, nil)
	}
	return all
}()

// AvoidingVarTime returns m, with RNS bases that share no factor with the odd number n. It serves
// an item that m has failed with program.ErrAgain, and its time depends on n.
func (m *Multiplier) AvoidingVarTime(n []byte) *Multiplier {
	if m.bases == nil {
		return m
	}
	other := *m
	other.bases = newBases(m.Bits, new(big.Int).SetBytes(n))
	return &other
}

// UnluckyModulus returns an odd modulus of n bytes, for samples, that the usual bases cannot take.
func UnluckyModulus(n int) []byte {
	prime := big.NewInt(rns.UnluckyPrime)
	cofactor := new(big.Int).SetBytes(program.SampleOdd(n, n))
	cofactor.Div(cofactor, prime).SetBit(cofactor, 0, 1)
	return cofactor.Mul(cofactor, prime).FillBytes(make([]byte, n))
}
