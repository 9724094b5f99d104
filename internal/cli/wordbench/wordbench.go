// Package wordbench runs the kernels that work on single words: Harrison and Waldron's modular
// multiplications, and bare multiply-adds, whose rate is the ceiling for every other kernel.
package wordbench

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

const wordSize = 4 // bytes

// Kernel repeats an operation on a few words of state. It is a program.Shape.
type Kernel struct {
	Title    string
	PerRound int // operations in a round
	recipe   func(t program.Target) kernel.Recipe
	// operands cuts the state into the kernel's operands, of which `result` is the output.
	operands []operand
	result   string
	// state returns the i-th input, and expect its output.
	state  func(i int) []uint32
	expect func(state []uint32, rounds int) uint32
}

type operand struct {
	name  string
	words int
}

// Name implements program.Shape.
func (k *Kernel) Name() string { return k.recipe(program.Target{}).Name }

// Variants implements program.Shape.
func (k *Kernel) Variants(program.Target, string) ([]program.Variant, error) {
	return []program.Variant{{Name: "words"}}, nil
}

// Samples implements program.Shape.
func (k *Kernel) Samples() []program.Sample { return []program.Sample{k.Typical()} }

// Typical implements program.Shape.
func (k *Kernel) Typical() program.Sample {
	const items, rounds = 64, 3
	return program.Sample{Task: k.task(items, rounds), Room: wordSize}
}

func (k *Kernel) task(n, rounds int) program.Task {
	return program.Task{
		Shape: k,
		Items: batch.All(n),
		Build: func(v program.Variant) *program.Program { return k.program(v.Target, rounds) },
		CPU: func(_ context.Context, i int, room []byte) (int, error) {
			binary.BigEndian.PutUint32(room, k.expect(k.state(i), rounds))
			return len(room), nil
		},
	}
}

func (k *Kernel) program(t program.Target, rounds int) *program.Program {
	const costPerOperation = 10 // a rough figure, which only sizes the dispatches
	p := &program.Program{Public: true}
	state := p.Input(wordSize*len(k.state(0)), func(i int, dst []byte) error {
		// dst is one big-endian number, of which the state's first word is the lowest.
		for w, value := range k.state(i) {
			binary.BigEndian.PutUint32(dst[len(dst)-wordSize*(w+1):], value)
		}
		return nil
	})
	operands, at := program.Operands{}, 0
	for _, o := range k.operands {
		operands[o.name] = state.Slice(at, at+o.words)
		at += o.words
	}
	p.Add(program.Step{Kernel: kernel.New(k.recipe(t)), Rounds: rounds, Cost: costPerOperation * k.PerRound}, operands)
	p.Output = operands[k.result].(program.Num)
	p.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
	return p
}

// Run runs n items for some rounds, and compares every stride-th with the host's answer.
func (k *Kernel) Run(ctx context.Context, h engine.Handle, n, rounds, stride int) error {
	results := batch.NewResults(nil, n, wordSize)
	if err := h.Run(ctx, k.task(n, rounds), results); err != nil {
		return err
	}
	for i := 0; i < n; i += stride {
		got, want := binary.BigEndian.Uint32(results.Room(i)), k.expect(k.state(i), rounds)
		if got != want {
			return fmt.Errorf("%s gave %#x for %#x, not %#x", k.Title, got, k.state(i), want)
		}
	}
	return nil
}
