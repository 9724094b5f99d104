package ec

import (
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

	windowWidth   = kernel.Constant("curve/window", "WINDOW")
	windowEntries = kernel.Constant("curve/window", "ENTRIES")
)

// Multiply returns k·p, for a secret k.
func (b *Builder) Multiply(k program.Num, p Affine) Jacobian { return b.multiply(k, p, constantTime) }

// MultiplyVarTime returns k·p, for a public k.
func (b *Builder) MultiplyVarTime(k program.Num, p Affine) Jacobian { return b.multiply(k, p, varTime) }

// MultiplyFixed returns k·point, for a secret k and one public, valid, uncompressed point.
func (b *Builder) MultiplyFixed(k program.Num, point []byte) Jacobian {
	return b.multiplyFixed(k, point, constantTime)
}

// MultiplyFixedVarTime is MultiplyFixed for a public k.
func (b *Builder) MultiplyFixedVarTime(k program.Num, point []byte) Jacobian {
	return b.multiplyFixed(k, point, varTime)
}

// AddGeneratorVarTime returns k·G + p, for a public k.
func (b *Builder) AddGeneratorVarTime(k program.Num, p Jacobian) Jacobian {
	return b.AddPoints(b.MultiplyFixedVarTime(k, b.curve.Generator), p)
}

func (b *Builder) multiply(k program.Num, p Affine, mode timing) Jacobian {
	if mode == varTime && b.method == program.Window && b.curve.endomorphism != nil {
		return b.multiplySplitVarTime(k, p)
	}
	result, bits := Jacobian{b.slot(jacobianElements)}, b.curve.BitSize
	switch b.method {
	case program.Window:
		step := program.Step{Kernel: b.kernels.window, Arguments: program.Arguments{"var_time": int(mode)},
			Rounds: windowEntries + (bits+windowWidth-1)/windowWidth}
		multiples := b.slot(windowEntries * jacobianElements)
		// Four doublings of 4M + 4S and an addition of 12M + 4S, but less in the table's rounds.
		b.step(step, formula{26, 19}, program.Operands{"k": b.fold(k), "point": p.slot, "multiples": multiples, "result": result.slot})
	case program.Jacobian:
		b.step(program.Step{Kernel: b.kernels.jacobian, Rounds: bits}, formula{12, 7},
			program.Operands{"k": b.fold(k), "point": p.slot, "result": result.slot})
	default:
		step, round := program.Step{Kernel: b.kernels.ladder, Rounds: bits}, formula{12, 5}
		if b.method == program.Ladder7 {
			step.Kernel, step.Lanes, round = b.kernels.ladder7, ladderLanes, formula{3, 0}
		}
		rungs := b.slot(rungsElements)
		b.step(step, round, program.Operands{"k": k, "point": p.slot, "rungs": rungs})
		b.step(program.Step{Kernel: b.kernels.recover}, formula{12, 3}, program.Operands{"point": p.slot, "rungs": rungs, "result": result.slot})
	}
	return result
}

// multiplyFixed builds a table for the point under the window method. The others take it as any point.
func (b *Builder) multiplyFixed(k program.Num, point []byte, mode timing) Jacobian {
	if b.method != program.Window {
		return b.multiply(k, b.Point(program.Shared(point, len(point)), program.ErrFault), mode)
	}
	result := Jacobian{b.slot(jacobianElements)}
	step := program.Step{Kernel: b.kernels.comb, Arguments: program.Arguments{"var_time": int(mode)},
		Rounds: b.curve.combWindows(), Table: b.curve.table(b.kernels.base, point)}
	b.step(step, formula{8, 3}, program.Operands{"k": b.fold(k), "result": result.slot})
	return result
}

// fold returns the smaller of k and n - k, and above it a word that says which.
func (b *Builder) fold(k program.Num) program.Num {
	const costPerWord = 100
	folded := b.Scratch(b.words + 1)
	b.Add(program.Step{Kernel: foldKernel, Cost: costPerWord * b.words}, program.Operands{"result": folded, "k": k, "n": b.Order})
	return folded
}
