package call

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Shape is a program.Shape whose type is known.
type Shape interface {
	comparable
	program.Shape
}

// Operation is a scheme's part in one call. Its methods are called from many goroutines at once.
// Those that take an item are on the hot path, and allocate nothing unless they run on the CPU.
type Operation[S Shape] interface {
	// Alike reports whether all items are known to have the first one's shape and room.
	Alike() bool
	// Shape returns item i's shape. An error fails the item.
	Shape(i int) (S, error)
	// Room returns the most bytes that item i's output can take. Shape may not yet have been asked.
	Room(i int) int
	// Check may fail item i, just before it is computed in either way.
	Check(i int) error
	// Program returns the program for some items, which have the shape s.
	Program(s S, items batch.Items, v program.Variant) *program.Program
	// CPU computes item i on the host, with the outcome that any program has. It writes the output
	// to room, which may hold anything, and returns its length. Work of over some milliseconds ends with ctx.
	CPU(ctx context.Context, i int, room []byte) (int, error)
}

// Confirmer is an Operation whose outputs may have to be checked, by another call, before their release.
type Confirmer interface {
	NeedsConfirming() bool
	// Confirm returns that call's error. The outputs are secret until it accepts them.
	Confirm(ctx context.Context, outputs *device.Batch) error
	// ConfirmsOnCPU makes the same check on the host, of one output for item i.
	ConfirmsOnCPU(i int, output []byte) bool
}

// Sample returns the first n items of an operation as a sample of the shape s.
func Sample[S Shape](op Operation[S], s S, n int) program.Sample {
	return program.Sample{Task: task(op, s, batch.All(n)), Room: op.Room(0)}
}

func task[S Shape](op Operation[S], s S, items batch.Items) program.Task {
	build := func(v program.Variant) *program.Program { return withCheck(op.Program(s, items, v), op.Check) }
	return program.Task{Shape: s, Items: items, Build: build, CPU: checked(op)}
}

// withCheck gives a check to p, and to any program that p sends items on to.
func withCheck(p *program.Program, check func(i int) error) *program.Program {
	p.Check = check
	if again := p.Again; again != nil {
		p.Again = func(i int) *program.Program { return withCheck(again(i), check) }
	}
	return p
}

// checked returns the operation's CPU function, behind its check.
func checked[S Shape](op Operation[S]) program.CPUFunc {
	return func(ctx context.Context, i int, room []byte) (int, error) {
		if err := op.Check(i); err != nil {
			return 0, err
		}
		return op.CPU(ctx, i, room)
	}
}

// KeyOf returns item i's key, out of one for all items or one for each.
func KeyOf[K any](keys []K, i int) K {
	if len(keys) == 1 {
		return keys[0]
	}
	return keys[i]
}
