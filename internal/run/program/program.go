// Package program describes work for the GPU as plain data, with no GPU handle in it.
//
// A call hands the engine a [Task] for each shape among its items. The engine picks one of the
// shape's variants, and the task builds the [Program] for it: the numbers that go in, the steps,
// and the number that comes out.
package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

var (
	// ErrFault means that a check caught the GPU computing wrongly.
	ErrFault = errors.New("the GPU's result failed its check")
	// ErrAgain, as the failure of an item, sends it to the program that Again returns.
	ErrAgain = errors.New("the item needs other constants")
)

// Program is a list of steps with their data. The zero value is empty and ready to be built on.
type Program struct {
	// Constants and Uniforms hold what all items share, as little-endian words.
	Constants, Uniforms []byte
	Inputs              []Input
	// What each item takes of `memory`, in words, and of `vectors`, in cells.
	InputWords, ScratchWords  int
	WorkspaceCells, SlotCells int

	Steps []Step
	// Output is the number that leaves the device. A program that only judges has none.
	Output Num
	// Failures[b] is the failure of an item for which a kernel has set bit b.
	Failures []error

	// Check, if set, may refuse item i before its inputs are filled.
	Check func(i int) error
	// Take writes the result of item i to room, and returns its length. It gets Output in
	// big-endian bytes, which are valid until it returns. It is nil if there is nothing to take.
	Take func(i int, output, room []byte) (int, error)
	// Again returns a program that suits item i, which this one failed with ErrAgain.
	Again func(i int) *Program

	// HostBytes is about the most that Fill or Take hashes for an item. With it, a few items that cost
	// the host much are still spread over all cores.
	HostBytes int

	// Public says that nothing in the program is secret, so its staging buffers need no wiping.
	Public bool

	// Products counts the limb products of the main kernels on one item, all on one Unit.
	Products int
	Unit     string

	err error
}

// Err returns the first mistake in building the program. Such a program must not run.
func (p *Program) Err() error { return p.err }

// Refuse records that the program cannot be built.
func (p *Program) Refuse(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Incomplete is the failure bit of an item that missed a step. A program's own lie below it.
var Incomplete = kernel.Constant("stream/seal", "INCOMPLETE")

// Failure returns the argument with which a kernel fails an item with err.
func (p *Program) Failure(err error) int {
	if !slices.Contains(p.Failures, err) {
		p.Failures = append(p.Failures, err)
	}
	bit := 1 << slices.Index(p.Failures, err)
	if bit >= Incomplete {
		p.Refuse(fmt.Errorf("a program cannot have %d kinds of failure", len(p.Failures)))
	}
	return bit
}

// Tables returns the distinct tables that the steps read.
func (p *Program) Tables() (tables []*Table) {
	for i := range p.Steps {
		if t := p.Steps[i].Table; t != nil && !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	return tables
}

// Wipe overwrites the program's copies of shared values.
func (p *Program) Wipe() {
	clear(p.Constants)
	clear(p.Uniforms)
}

// Cycle makes item i stand for item i mod n, so that a few items serve as a batch of any size.
func (p *Program) Cycle(n int) {
	for k, input := range p.Inputs {
		p.Inputs[k].Fill = func(i int, dst []byte) error { return input.Fill(i%n, dst) }
	}
	if check := p.Check; check != nil {
		p.Check = func(i int) error { return check(i % n) }
	}
	if take := p.Take; take != nil {
		p.Take = func(i int, output, room []byte) (int, error) { return take(i%n, output, room) }
	}
	if again := p.Again; again != nil {
		p.Again = func(i int) *Program {
			other := again(i % n)
			other.Cycle(n)
			return other
		}
	}
}

// Replay is Cycle for timings: it makes the n items' inputs once, and then only copies them. Making
// them takes as long for every variant, and would hide the differences of those that are faster than it.
func (p *Program) Replay(n int) {
	made, errs := make([][]byte, n), make([]error, n)
	for i := range n {
		made[i] = make([]byte, 4*p.InputWords)
		errs[i] = p.FillRecord(i, made[i])
	}
	p.Check = func(i int) error { return errs[i] }
	for k, input := range p.Inputs {
		p.Inputs[k].Fill = func(i int, dst []byte) error {
			copy(dst, input.placeIn(made[i]))
			return nil
		}
	}
	p.Cycle(n)
}
