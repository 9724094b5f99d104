// Package words builds the steps of wgsl/words: arithmetic on numbers in memory, at any size and
// with any modulus. They are far slower than the kernels that hold a number in registers, and
// serve only a few times an item. Their time depends on lengths alone, unless a function says more.
package words

import (
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Builder adds arithmetic to a program.
type Builder struct {
	*program.Program
	Target program.Target
	One    program.Num
}

// NewBuilder starts a program.
func NewBuilder(t program.Target) *Builder {
	p := new(program.Program)
	return &Builder{Program: p, Target: t, One: p.Constant([]byte{1})}
}

// PassCost is the rough count of instructions that a pass over a number spends on each word.
const PassCost = 30

// ProductFile returns the choice for "import $product": the file with a target's double words.
func ProductFile(t program.Target) string { return "words/product_" + t.Arithmetic() }

func plain(name string) *kernel.Kernel {
	return kernel.New(kernel.Recipe{Name: name, File: "words/" + name})
}

// multiplying returns a kernel for each arithmetic, by its name.
func multiplying(name string) map[string]*kernel.Kernel {
	kernels := map[string]*kernel.Kernel{}
	for _, t := range []program.Target{{Wide: false}, {Wide: true}} {
		kernels[t.Arithmetic()] = kernel.New(kernel.Recipe{Name: name + "-" + t.Arithmetic(), File: "words/" + name,
			Choices: kernel.Choices{"product": ProductFile(t)}})
	}
	return kernels
}

var (
	compareKernel    = plain("compare")
	copyKernel       = plain("copy")
	sumKernel        = plain("sum")
	inverseKernels   = multiplying("inverse")
	liftKernels      = multiplying("lift")
	lowPowerKernels  = multiplying("low_power")
	multiplyKernels  = multiplying("multiply")
	remainderKernels = multiplying("remainder")

	digitBits     = kernel.Constant("words/remainder", "DIGIT_BITS")
	divisionSteps = kernel.Constant("words/inverse", "STEPS")
	stepsForBits  = kernel.Constant("words/division_steps", "STEPS_FOR_BITS")
	bitsForSteps  = kernel.Constant("words/division_steps", "BITS_FOR_STEPS")
)

// Remainders returns x mod m for each of up to two moduli, which have one length. The time
// depends on their lengths in bits.
func (b *Builder) Remainders(x program.Num, moduli ...program.Num) (remainders []program.Num) {
	words := moduli[0].Words
	digits := max(1, (32*x.Words+digitBits-1)/digitBits)
	var parts []program.Operands
	for _, m := range moduli {
		r := b.Scratch(words + 1)
		parts = append(parts, program.Operands{"r": r, "x": x, "m": m})
		remainders = append(remainders, r.Slice(0, words))
	}
	b.Add(program.Step{Kernel: remainderKernels[b.Target.Arithmetic()], Arguments: program.Arguments{"digits": digits},
		Rounds: digits, Cost: PassCost * (words + 4)}, parts...)
	return remainders
}

// Remainder returns x mod m.
func (b *Builder) Remainder(x, m program.Num) program.Num { return b.Remainders(x, m)[0] }

// Factors are two numbers to multiply.
type Factors struct{ X, Y program.Num }

// Products returns the product of each of up to two pairs with the same lengths, cut to `words`.
func (b *Builder) Products(words int, pairs ...Factors) (products []program.Num) {
	var parts []program.Operands
	for _, pair := range pairs {
		z := b.Scratch(words)
		parts = append(parts, program.Operands{"z": z, "x": pair.X, "y": pair.Y, "carry": b.Scratch(2)})
		products = append(products, z)
	}
	column := min(pairs[0].X.Words, pairs[0].Y.Words)
	b.Add(program.Step{Kernel: multiplyKernels[b.Target.Arithmetic()], Rounds: words, Cost: PassCost * (column + 2)}, parts...)
	return products
}

// Product returns x·y mod m.
func (b *Builder) Product(x, y, m program.Num) program.Num {
	whole := b.Products(x.Words+y.Words, Factors{x, y})[0]
	return b.Remainder(whole, m)
}

// Sum returns x + y mod m, for x and y below m.
func (b *Builder) Sum(x, y, m program.Num) program.Num {
	return b.sum(x, y, m, program.Arguments{"subtracts": 0})
}

// Difference returns x - y mod m, for x and y below m.
func (b *Builder) Difference(x, y, m program.Num) program.Num {
	return b.sum(x, y, m, program.Arguments{"subtracts": 1})
}

func (b *Builder) sum(x, y, m program.Num, mode program.Arguments) program.Num {
	const passes = 3
	z := b.Scratch(m.Words + 1)
	b.Add(program.Step{Kernel: sumKernel, Arguments: mode, Cost: passes * PassCost * m.Words},
		program.Operands{"z": z, "x": x, "y": y, "m": m})
	return z.Slice(0, m.Words)
}

// Copy sets to = from.
func (b *Builder) Copy(to, from program.Num) {
	b.Add(program.Step{Kernel: copyKernel, Cost: PassCost * to.Words}, program.Operands{"to": to, "from": from})
}

// RequireEqual fails an item with err unless x = y.
func (b *Builder) RequireEqual(x, y program.Num, err error) {
	b.Add(program.Step{Kernel: compareKernel, Arguments: program.Arguments{"unequal": b.Failure(err)}, Cost: PassCost * x.Words},
		program.Operands{"x": x, "y": y})
}

// Inverse returns 1/x mod m for odd m, or fails the item with err.
func (b *Builder) Inverse(x, m program.Num, err error) program.Num {
	const passes, stepCost = 5, 15
	x = b.Remainder(x, m)
	steps := 32*m.Words*stepsForBits/bitsForSteps + 1
	rounds, words := (steps+divisionSteps-1)/divisionSteps, m.Words+1
	d := b.Scratch(words)
	arguments := program.Arguments{"rounds": rounds, "no_inverse": b.Failure(err), "fault": b.Failure(program.ErrFault)}
	b.Add(program.Step{Kernel: inverseKernels[b.Target.Arithmetic()], Arguments: arguments,
		Rounds: rounds, Cost: passes*PassCost*words + stepCost*divisionSteps},
		program.Operands{"d": d, "x": x, "m": m, "e": b.Scratch(words), "f": b.Scratch(words), "g": b.Scratch(words), "delta": b.Scratch(1)})
	return b.Remainder(d, m)
}
