package modexp

import (
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// floatRace shows whether doubles beat 64-bit integers. The products of a number go with the square of its
// limbs, so each unit gets rounds by the square of the other's width. Doubles that are slow at all are
// several times slower, and one workgroup shows that, on a GPU of any size.
func (c chooser) floatRace() *program.Race {
	integers := integerUnitOf(c.target)
	return &program.Race{
		From:  max(2*c.manyUpTo, 8*c.rnsUpTo), // about a full GPU; below that the floats' longer threads lose
		Trial: func() *program.Program { return c.multiplyAdds(limb.F64, integers.widest) },
		Rival: func() *program.Program { return c.multiplyAdds(integers.Unit, limb.FloatWidth) },
		Items: kernel.DefaultGroup,
	}
}

// multiplyAdds returns a program that only keeps a unit busy, for rounds that go with the square of otherWidth.
func (c chooser) multiplyAdds(unit limb.Unit, otherWidth int) *program.Program {
	const limbs, costOfARound = 16, 2500
	p := &program.Program{Public: true}
	state := p.Input(4*(limbs+2), func(i int, dst []byte) error {
		copy(dst, program.SampleBytes(i, len(dst)))
		return nil
	})
	p.Output = state.Slice(limbs+1, limbs+2)
	step := program.Step{Kernel: kernel.New(unit.RateRecipe(c.target.Subnormals)), Rounds: 4 * otherWidth * otherWidth, Cost: costOfARound}
	p.Add(step, program.Operands{"seed": state.Slice(0, 1), "limbs": state.Slice(1, limbs+1), "sum": p.Output})
	return p
}
