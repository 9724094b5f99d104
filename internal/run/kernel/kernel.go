// Package kernel joins WGSL files, constants and generated code into kernels, and checks that
// Go and WGSL agree on every name that they share.
//
// A file declares its interface in comments that begin with "//!":
//
//	//! import PATH            needs the file wgsl/PATH.wgsl
//	//! import $NAME           needs the file that the recipe chooses for NAME
//	//! import generated       needs the code that the recipe generates
//	//! expects NAME...        uses these, which some other part of the kernel defines
//	//! constant NAME: text    the recipe gives this u32
//	//! operand NAME: text     each step gives this number, read as operand_NAME()
//	//! slot NAME: text        each step gives this slot, read as slot_NAME()
//	//! argument NAME: text    each step gives this u32, read as argument_NAME()
//	//! mode NAME: text        an argument that chooses between paths, read as mode_NAME()
//
// Every value of a mode must pass a known-answer test before a call may use it.
package kernel

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Prelude is the file that every kernel begins with.
const Prelude = "stream/prelude"

// The most that a step can pass. Slots count as operands, and modes as arguments.
var (
	MostOperands  = Constant(Prelude, "MOST_OPERANDS")
	MostArguments = Constant(Prelude, "MOST_ARGUMENTS")
)

// DefaultGroup is the usual number of threads in a workgroup.
const DefaultGroup = 64

// Constants become WGSL constants of type u32.
type Constants map[string]int

// Choices name the file behind each "import $NAME".
type Choices map[string]string

// Recipe says what a kernel is made of. Recipes with one name give one source.
type Recipe struct {
	Name string
	// File is the kernel's main file, as its path under wgsl/ without the extension.
	File string
	// Text, if set, is the content of File. Tests use it for kernels of their own.
	Text string
	// Group is the number of threads in a workgroup; 0 means DefaultGroup.
	Group     int
	Choices   Choices
	Constants Constants
	// Generate writes the generated code. It runs only when the source is asked for.
	Generate func() (string, error)
}

// Kernel is a shader, ready to be compiled.
type Kernel struct {
	Recipe
	resolve func() (*Interface, error)
}

// Kind is what a step passes under a name.
type Kind string

// The kinds are spelt as in a declaration.
const (
	Operand  Kind = "operand"
	Slot     Kind = "slot"
	Argument Kind = "argument"
	Mode     Kind = "mode"
)

// Parameter is something that each step must pass.
type Parameter struct {
	Kind Kind
	Name string
}

// Interface is what a kernel's files declare between them.
type Interface struct {
	// Operands, with the slots, and Arguments, with the modes, are in the order of a dispatch.
	Operands, Arguments []Parameter

	files     []*file // each after those that it imports
	constants []string
	choices   []string
	generated bool
}

// New returns the kernel of a recipe. Its files are read and checked when it is first used.
func New(r Recipe) *Kernel {
	if r.Group == 0 {
		r.Group = DefaultGroup
	}
	return &Kernel{Recipe: r, resolve: sync.OnceValues(func() (*Interface, error) {
		in, err := r.resolve()
		if err != nil {
			return nil, fmt.Errorf("kernel %s: %w", r.Name, err)
		}
		return in, nil
	})}
}

// Interface returns what the kernel takes. It fails if the recipe and the files disagree.
func (k *Kernel) Interface() (*Interface, error) { return k.resolve() }

func (r *Recipe) resolve() (*Interface, error) {
	in, seen := new(Interface), map[string]bool{}
	for _, path := range []string{Prelude, r.File} {
		if err := r.include(in, path, seen); err != nil {
			return nil, err
		}
	}
	if err := sameNames("constant", in.constants, slices.Collect(maps.Keys(r.Constants))); err != nil {
		return nil, err
	}
	if err := sameNames("choice", in.choices, slices.Collect(maps.Keys(r.Choices))); err != nil {
		return nil, err
	}
	switch {
	case in.generated && r.Generate == nil:
		return nil, fmt.Errorf("%s imports generated code, but there is none", r.File)
	case !in.generated && r.Generate != nil:
		return nil, fmt.Errorf("%s imports no generated code", r.File)
	case len(in.Operands) > MostOperands:
		return nil, fmt.Errorf("%d operands are declared, but a step has room for %d", len(in.Operands), MostOperands)
	case len(in.Arguments) > MostArguments:
		return nil, fmt.Errorf("%d arguments are declared, but a step has room for %d", len(in.Arguments), MostArguments)
	}
	return in, nil
}

// include adds a file to the interface, after all that it imports.
func (r *Recipe) include(in *Interface, path string, seen map[string]bool) error {
	if seen[path] {
		return nil
	}
	seen[path] = true
	f, err := r.read(path)
	if err != nil {
		return err
	}
	imports := slices.Clone(f.imports)
	for _, name := range f.choices {
		in.choices = append(in.choices, name)
		if chosen, ok := r.Choices[name]; ok {
			imports = append(imports, chosen)
		}
	}
	for _, imported := range imports {
		if err := r.include(in, imported, seen); err != nil {
			return err
		}
	}

	for _, p := range f.parameters {
		list := &in.Operands
		if p.Kind == Argument || p.Kind == Mode {
			list = &in.Arguments
		}
		if slices.ContainsFunc(*list, func(other Parameter) bool { return other.Name == p.Name }) {
			return fmt.Errorf("%s declares the %s %s a second time", path, p.Kind, p.Name)
		}
		*list = append(*list, p)
	}
	in.files = append(in.files, f)
	in.constants = append(in.constants, f.constants...)
	in.generated = in.generated || f.generated
	return nil
}

func (r *Recipe) read(path string) (*file, error) {
	if path == r.File && r.Text != "" {
		return parse(path, r.Text)
	}
	return read(path)
}

// sameNames fails unless Go gives exactly the names that WGSL declares.
func sameNames(what string, declared, given []string) error {
	for _, name := range declared {
		if !slices.Contains(given, name) {
			return fmt.Errorf("the %s %s is declared but not given", what, name)
		}
	}
	for _, name := range given {
		if !slices.Contains(declared, name) {
			return fmt.Errorf("the %s %s is given but not declared", what, name)
		}
	}
	return nil
}

// Bool converts a switch to the value of a constant or a mode.
func Bool(on bool) int {
	if on {
		return 1
	}
	return 0
}
