package wordbench

import (
	"fmt"
	"math/rand/v2"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// A round of bench/rate.wgsl is a square of multiply-adds, with as many rows as it has limbs and
// columns. The factors are short enough for every unit.
const (
	rateLimbs  = 16
	factorMask = 1<<16 - 1
)

// Rate returns the kernel of bare multiply-adds on one unit.
func Rate(unit limb.Unit) *Kernel {
	return &Kernel{
		Title:    fmt.Sprint(unit, " multiply-add"),
		PerRound: rateLimbs * rateLimbs,
		operands: []operand{{name: "seed", words: 1}, {name: "limbs", words: rateLimbs}, {name: "sum", words: 1}},
		result:   "sum",
		recipe:   func(t program.Target) kernel.Recipe { return unit.RateRecipe(t.Subnormals) },
		state:    rateState,
		expect:   rateSum,
	}
}

func rateState(i int) []uint32 {
	r := rand.New(rand.NewPCG(uint64(i), 2))
	state := make([]uint32, 1+rateLimbs+1)
	for j := range state {
		state[j] = r.Uint32N(factorMask + 1)
	}
	return state
}

// rateSum is the kernel's result: sum + Σ (2j + 1)·column j, modulo 2^32.
func rateSum(state []uint32, rounds int) uint32 {
	seed, limbs, sum := state[0], state[1:1+rateLimbs], state[1+rateLimbs]
	for round := range uint32(rounds) {
		for i := range uint32(rateLimbs) {
			x := (seed + round*(2*i+1)) & factorMask
			for j := range uint32(rateLimbs) {
				sum += limbs[(i+j)%rateLimbs] * x * (2*j + 1)
			}
		}
	}
	return sum
}
