package ec

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Steps over a prime field, which a curve of another form, such as Curve25519, shares with these.

// FieldFor returns the limbs for any odd prime of the curves' sizes.
func FieldFor(t program.Target, prime *big.Int) (limb.Field, error) {
	return fieldOf(t, prime, limbChoices[unitFor(t, prime)].fieldWidth).Narrowed()
}

// FieldRecipe returns the recipe of a kernel that is built on wgsl/curve/field.wgsl, and names some elements.
func FieldRecipe(name, file string, f limb.Field, elements func() map[string]*big.Int) kernel.Recipe {
	return kernel.Recipe{Name: name, File: file, Choices: kernel.Choices{"unit": f.Unit.File()},
		Constants: f.Constants(),
		Generate:  func() (string, error) { return f.Generate(elements()) }}
}

// FieldSteps adds the steps of such kernels to a program.
type FieldSteps struct {
	b *words.Builder
	f limb.Field
}

// NewFieldSteps returns what adds steps over a field to b's program, whose products it counts.
func NewFieldSteps(b *words.Builder, f limb.Field) FieldSteps {
	b.Unit = string(f.Unit)
	return FieldSteps{b, f}
}

// Slot adds a slot of so many elements.
func (s FieldSteps) Slot(elements int) program.Slot { return s.b.Slot(elements * s.f.Cells()) }

// Formula counts the field multiplications, and then the squarings, in a round of a kernel.
type Formula [2]int

// Add adds a step.
func (s FieldSteps) Add(step program.Step, round Formula, operands program.Operands) {
	n, multiplications, squarings := s.f.Limbs(), round[0], round[1]
	perProduct := 2*n*n + 20*n // a row of multiply-adds for each limb, and the sums around them
	step.Cost = (multiplications + squarings) * perProduct
	if !step.Pooled {
		products := multiplications*s.f.MultiplyProducts() + squarings*s.f.SquareProducts()
		s.b.Program.Products += max(step.Rounds, 1) * max(step.Lanes, 1) * products
	}
	s.b.Add(step, operands)
}

var pendingElements = kernel.StructOf("curve/invert", "Pending").Len()

// Inverting adds a kernel that is built on wgsl/curve/invert.wgsl, and takes `each` for an item beside
// that. It fails an item with ifZero if its denominator is 0.
func (s FieldSteps) Inverting(k *kernel.Kernel, each Formula, ifZero error, arguments program.Arguments, operands program.Operands) {
	const (
		inversion = 80 // takes about as long as so many multiplications
		sharing   = 3  // multiplications for each item of a pool
		usualPool = 4
	)
	operands["pending"], arguments["zero"] = s.Slot(pendingElements), s.b.Failure(ifZero)
	s.Add(program.Step{Kernel: k, Arguments: arguments, Pooled: true}, Formula{inversion + usualPool*(each[0]+sharing), usualPool * each[1]}, operands)
}
