package modexp

import (
	"fmt"
	"maps"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The kernels that cut their numbers into limbs themselves, with wgsl/power/cut.wgsl. RNS has none:
// its numbers must be converted too, which it does once for each slot.

// laneWords returns how many words of a number hold the bits of any one lane.
func (f format) laneWords() (most int) {
	bits := f.limbs * f.width
	for lane := range f.lanes {
		most = max(most, (lane*bits%32+bits+31)/32)
	}
	return most
}

// cuttingKernel returns such a kernel, given the method's own choices and constants.
func (m *Multiplier) cuttingKernel(file string, r kernel.Recipe) *kernel.Kernel {
	constants := kernel.Constants{
		"LANES":      m.lanes,
		"CELLS":      m.cells(),
		"LIMBS":      m.limbs,
		"LIMB_BITS":  m.width,
		"CELL_BITS":  m.cellBits,
		"LANE_WORDS": m.laneWords(),
	}
	maps.Copy(constants, r.Constants)
	r.Name, r.File = fmt.Sprintf("power-%s-%d-%s", file, m.Bits, m.Name), "power/"+file
	r.Constants, r.Choices = constants, maps.Clone(r.Choices)
	return kernel.New(r)
}

// addCutting adds a step of such a kernel, with so many limb products in each lane, and returns its
// result, fully reduced. The step's cost is that of any other work.
func (m *Multiplier) addCutting(b *words.Builder, step program.Step, products int, modulus Modulus, operands program.Operands) program.Num {
	if m.unit == limb.F64 {
		checkRounding(b)
	}
	uniform := m.layout.Uniform(modulus.Value)
	defer clear(uniform)
	step.Uniform, step.Lanes = b.Uniform(uniform), m.lanes
	step.Cost += m.productCost * products / step.Rounds
	operands["modulus"] = modulus.Num

	b.Workspace(m.cells() * m.lanes) // the slot ACC
	b.Add(step, operands)
	m.countProducts(b, products)
	return m.collect(b, []Term{{Modulus: modulus}})[0]
}
