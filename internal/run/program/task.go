package program

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// Shape is what items must have in common to run in one program. Programs of one shape and
// variant have the same kernels in the same modes, and cost about the same for each item. A shape
// is comparable. It outlives the call, so it holds none of the call's data.
type Shape interface {
	// Name is for errors and logs. No two shapes have the same.
	Name() string
	// Variants lists the ways in which a method can do it. It fails with ErrMethod if there is none.
	Variants(t Target, method string) ([]Variant, error)
	// Samples returns the known-answer test. Between them the samples take every path that a real
	// item can, failures included, though they may cut long loops short. The first is the one that
	// is run in several chunks, pooled and resumed.
	Samples() []Sample
	// Typical returns the load for timings, which costs the GPU what real items do.
	Typical() Sample
}

// Task is a request to compute those items of a call that have one shape.
type Task struct {
	Shape Shape
	Items batch.Items
	Build func(v Variant) *Program
	CPU   CPUFunc
}

// CPUFunc computes item i on the host, with the same outcome as any program. It writes the result
// to room, and returns its length. It may give up if ctx ends.
type CPUFunc func(ctx context.Context, i int, room []byte) (int, error)

// Sample is a task of a few items on public data, always the same. It may run many times, and
// on several goroutines at once.
type Sample struct {
	Task
	Room int // bytes for each result
}

// SampleBytes returns n bytes that depend only on seed, for samples.
func SampleBytes(seed, n int) []byte {
	out := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(out)
	return out
}

// SampleOdd returns an odd number of n bytes whose top two bits are set.
func SampleOdd(seed, n int) []byte {
	x := SampleBytes(seed, n)
	x[0] |= 0xc0
	x[n-1] |= 1
	return x
}

// Describe returns a shape's name: what it does, and then those of its traits that hold.
func Describe(what string, traits map[string]bool) string {
	for _, trait := range slices.Sorted(maps.Keys(traits)) {
		if traits[trait] {
			what += ", " + trait
		}
	}
	return what
}
