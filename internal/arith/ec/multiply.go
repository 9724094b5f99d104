package ec

import (
	"math"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Scalar multiplication. Every scalar k here is below the order n.

// timing is the mode "var_time" of the kernels that read a table.
type timing int

const (
	constantTime timing = iota // every entry is read, under a mask
	varTime                    // the addresses give the scalar away
)

var (
	foldKernel = kernel.New(kernel.Recipe{Name: "fold", File: "curve/fold"})

	windowWidth       = kernel.Constant("curve/multiples", "WINDOW")
	multiplesElements = kernel.Constant("curve/multiples", "ENTRIES") * kernel.Constant("curve/multiples", "ENTRY_ELEMENTS")
)

// Multiply returns k·p, for a secret k.
func (b *Builder) Multiply(k program.Num, p Affine) Jacobian { return b.multiply(k, p, constantTime) }

// MultiplyVarTime returns k·p, for a public k.
func (b *Builder) MultiplyVarTime(k program.Num, p Affine) Jacobian { return b.multiply(k, p, varTime) }

// MultiplyGenerator returns k·G, for a secret k.
func (b *Builder) MultiplyGenerator(k program.Num) Jacobian {
	return b.multiplyFixed(k, b.curve.Generator, b.secretComb(), constantTime)
}

// MultiplyFixedVarTime returns k·point, for a public k and one public, valid, uncompressed point that
// so many items have.
func (b *Builder) MultiplyFixedVarTime(k program.Num, point []byte, items int) Jacobian {
	return b.multiplyFixed(k, point, b.publicComb(items), varTime)
}

// AddGeneratorVarTime returns k·G + p, for a public k.
func (b *Builder) AddGeneratorVarTime(k program.Num, p Jacobian) Jacobian {
	return b.AddPoints(b.MultiplyFixedVarTime(k, b.curve.Generator, math.MaxInt), p)
}

func (b *Builder) multiply(k program.Num, p Affine, mode timing) Jacobian {
	if mode == varTime && b.method == program.Window && b.curve.endomorphism != nil {
		return b.multiplySplitVarTime(k, p)
	}
	result, bits := Jacobian{b.field.Slot(jacobianElements)}, b.curve.BitSize
	switch b.method {
	case program.Window:
		step := program.Step{Kernel: b.kernels.window, Arguments: program.Arguments{"var_time": int(mode)}, Rounds: (bits + windowWidth - 1) / windowWidth}
		// Four doublings of 4M + 4S, and an addition of 8M + 3S.
		b.field.Add(step, Formula{24, 19}, program.Operands{"k": b.fold(k), "multiples": b.tabulate(p), "result": result.slot})
	case program.Jacobian:
		b.field.Add(program.Step{Kernel: b.kernels.jacobian, Rounds: bits}, Formula{12, 7},
			program.Operands{"k": b.fold(k), "point": p.slot, "result": result.slot})
	default:
		step, round := program.Step{Kernel: b.kernels.ladder, Rounds: bits}, Formula{12, 5}
		if b.method == program.Ladder7 {
			step.Kernel, step.Lanes, round = b.kernels.ladder7, ladderLanes, Formula{3, 0}
		}
		rungs := b.field.Slot(rungsElements)
		b.field.Add(step, round, program.Operands{"k": k, "point": p.slot, "rungs": rungs})
		b.field.Add(program.Step{Kernel: b.kernels.recover}, Formula{12, 3}, program.Operands{"point": p.slot, "rungs": rungs, "result": result.slot})
	}
	return result
}

// tabulate returns the table of wgsl/curve/multiples.wgsl.
func (b *Builder) tabulate(p Affine) program.Slot {
	multiples := b.field.Slot(multiplesElements)
	// A doubling, 3M + 1S for P, six additions of 5M + 2S, and 4M + 1S for each of eight entries.
	// No multiple of a valid point is infinity.
	b.field.Inverting(b.kernels.tabulate, Formula{69, 25}, program.ErrFault, program.Arguments{}, program.Operands{"point": p.slot, "multiples": multiples})
	return multiples
}

// multiplyFixed builds a table for the point under the window method. The others take it as any point.
func (b *Builder) multiplyFixed(k program.Num, point []byte, c comb, mode timing) Jacobian {
	if b.method != program.Window {
		return b.multiply(k, b.Point(program.Shared(point, len(point)), program.ErrFault), mode)
	}
	result := Jacobian{b.field.Slot(jacobianElements)}
	step := program.Step{Kernel: b.kernels.comb, Arguments: program.Arguments{"window": c.width, "var_time": int(mode)},
		Rounds: c.windows(), Table: c.table(point)}
	b.field.Add(step, Formula{8, 3}, program.Operands{"k": b.fold(k), "result": result.slot})
	return result
}

// fold returns the smaller of k and n - k, and above it a word that says which.
func (b *Builder) fold(k program.Num) program.Num {
	const costPerWord = 100
	folded := b.Scratch(b.words + 1)
	b.Add(program.Step{Kernel: foldKernel, Cost: costPerWord * b.words}, program.Operands{"result": folded, "k": k, "n": b.Order})
	return folded
}
