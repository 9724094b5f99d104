package program

import (
	"fmt"
	"strconv"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// Operand is a [Num] or a [Slot].
type Operand interface{ kind() kernel.Kind }

func (Num) kind() kernel.Kind  { return kernel.Operand }
func (Slot) kind() kernel.Kind { return kernel.Slot }

// Operands gives a kernel's operands and slots, by the names that its files declare.
type Operands map[string]Operand

// Arguments gives a kernel's arguments and modes, likewise.
type Arguments map[string]int

// Step runs a kernel on every item.
type Step struct {
	Kernel    *kernel.Kernel
	Arguments Arguments
	Table     *Table
	// Uniform is the step's offset into the program's uniform data.
	Uniform int
	// Lanes is the number of threads on each part of an item; 0 means 1.
	Lanes int
	// Pooled kernels have fewer threads than items, and each thread takes several.
	Pooled bool
	// Rounds counts the pieces of the step, after each of which it can stop and resume; 0 means 1.
	Rounds int
	// Cost is a rough count of the instructions that a thread spends on one round.
	Cost int

	// Bind puts the operands of each part, and the arguments, in the kernel's order.
	Parts  [][]Operand
	Values []uint32
	// Path names the kernel with all that chooses between the paths through it.
	Path string
}

// MostParts is how many sets of operands a step can work on side by side.
var MostParts = kernel.Constant(kernel.Prelude, "MOST_PARTS")

// Add appends a step. With two parts, its kernel runs twice on each item at once.
func (p *Program) Add(s Step, parts ...Operands) {
	if err := s.Bind(parts...); err != nil {
		p.Refuse(err)
		return
	}
	p.Steps = append(p.Steps, s)
}

// Bind completes a step. It fails unless the names given are exactly those that the kernel declares.
func (s *Step) Bind(parts ...Operands) error {
	declared, err := s.Kernel.Interface()
	if err != nil {
		return err
	}
	mismatch := func(format string, args ...any) error {
		return fmt.Errorf("kernel %s: %s", s.Kernel.Name, fmt.Sprintf(format, args...))
	}
	if len(parts) < 1 || len(parts) > MostParts {
		return mismatch("a step cannot have %d parts", len(parts))
	}
	s.Lanes, s.Rounds = max(s.Lanes, 1), max(s.Rounds, 1)
	s.Path = s.Kernel.Name + " parts=" + strconv.Itoa(len(parts))

	s.Parts = make([][]Operand, len(parts))
	for i, given := range parts {
		for _, want := range declared.Operands {
			operand := given[want.Name]
			if operand == nil || operand.kind() != want.Kind {
				return mismatch("the %s %s is declared but not given", want.Kind, want.Name)
			}
			if want.Kind == kernel.Slot && i > 0 {
				return mismatch("a step with slots cannot have two parts")
			}
			s.Parts[i] = append(s.Parts[i], operand)
		}
		if len(given) > len(declared.Operands) {
			return mismatch("the operand %s is given but not declared", undeclared(given, declared.Operands))
		}
	}

	s.Values = make([]uint32, len(declared.Arguments))
	for i, want := range declared.Arguments {
		value, ok := s.Arguments[want.Name]
		if !ok {
			return mismatch("the %s %s is declared but not given", want.Kind, want.Name)
		}
		s.Values[i] = uint32(value)
		if want.Kind == kernel.Mode {
			s.Path += " " + want.Name + "=" + strconv.Itoa(value)
		}
	}
	if len(s.Arguments) > len(declared.Arguments) {
		return mismatch("the argument %s is given but not declared", undeclared(s.Arguments, declared.Arguments))
	}
	return nil
}

// undeclared returns a name that is given but not declared.
func undeclared[V any](given map[string]V, declared []kernel.Parameter) string {
	known := map[string]bool{}
	for _, p := range declared {
		known[p.Name] = true
	}
	for name := range given {
		if !known[name] {
			return name
		}
	}
	return ""
}

// Work returns the rough count of instructions that the step spends on one item.
func (s *Step) Work() int { return s.Cost * s.Rounds * s.Lanes * len(s.Parts) }

// Work returns the same for all steps.
func (p *Program) Work() (total int) {
	for i := range p.Steps {
		total += p.Steps[i].Work()
	}
	return total
}
