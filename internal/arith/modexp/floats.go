package modexp

import (
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The guard for what the proof in wgsl/power/floats.wgsl needs, and ordinary operands do not show.

var roundingKernel = kernel.New(kernel.Recipe{Name: "float-rounding", File: "power/float_rounding"})

// checkRounding makes a program fail unless doubles round to nearest. That is a setting of the
// driver's, and no choice of its compiler's, so a kernel of its own can show it.
func checkRounding(b *words.Builder) {
	if !slices.ContainsFunc(b.Steps, func(s program.Step) bool { return s.Kernel == roundingKernel }) {
		b.Add(program.Step{Kernel: roundingKernel, Arguments: program.Arguments{"unfit": b.Failure(program.ErrFault)}, Cost: words.PassCost},
			program.Operands{})
	}
}
