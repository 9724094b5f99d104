package stream

import (
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// grid is the threads of a dispatch.
type grid struct {
	x, y    int // workgroups; y counts the parts
	threads int // those along x that have work
}

func (g grid) groups() int { return g.x * g.y }

func (r *running) grid(step *program.Step, c *chunk) grid {
	threads := c.count * step.Lanes
	if step.Pooled {
		threads = ceilDiv(c.count, r.poolSize(c))
	}
	return grid{x: ceilDiv(threads, step.Kernel.Group), y: len(step.Parts), threads: threads}
}

// poolSize returns how many items a thread of a pooled step takes. They share an inversion, but
// are worked on one after another, so pools grow only once there are threads enough.
func (r *running) poolSize(c *chunk) int {
	const (
		largest   = 16 // by then the inversion is a small part of the work
		rehearsed = 3  // a first, a middle and a last item
	)
	enoughThreads := 1 << 15
	switch {
	case c.rehearsal:
		return rehearsed
	case r.Info.Software:
		enoughThreads = 4
	}
	return max(1, min(c.count/enoughThreads, largest))
}

// dispatch is the struct Dispatch of the prelude, less what a step and its grid say.
type dispatch struct {
	first, last int
	stamp       uint32
	census      bool
}

const (
	dispatchBytes = 512 // the struct, rounded up to the alignment of a uniform binding
	maxDispatches = 64  // in one submission
)

// at holds the word offsets of the struct's members.
var at = func() (at struct{ count, stride, first, last, threads, parts, stamp, census, two, parity, arguments, operands int }) {
	s := kernel.StructOf(kernel.Prelude, "Dispatch")
	at.count, at.stride = s.Offset("count"), s.Offset("stride")
	at.first, at.last = s.Offset("first"), s.Offset("last")
	at.threads, at.parts = s.Offset("threads"), s.Offset("parts")
	at.stamp, at.census = s.Offset("stamp"), s.Offset("census")
	at.two, at.parity = s.Offset("two"), s.Offset("parity")
	at.arguments, at.operands = s.Offset("arguments"), s.Offset("operands")
	return at
}()

// words returns the struct for one dispatch of a step.
func (d dispatch) words(step *program.Step, g grid, l *layout) (w [dispatchBytes / 4]uint32) {
	w[at.count], w[at.stride] = uint32(l.count), uint32(l.stride)
	w[at.first], w[at.last] = uint32(d.first), uint32(d.last)
	w[at.threads], w[at.parts] = uint32(g.threads), uint32(g.y)
	w[at.stamp], w[at.census] = d.stamp, uint32(kernel.Bool(d.census))
	w[at.two] = 2
	copy(w[at.arguments:], step.Values)
	for part, operands := range step.Parts {
		for n, operand := range operands {
			p := l.locate(operand)
			cell := w[at.operands+cellWords*(kernel.MostOperands*part+n):]
			cell[0], cell[1], cell[2], cell[3] = uint32(p.address), uint32(p.itemStride), uint32(p.wordStride), uint32(p.words)
		}
	}
	var parity uint32
	for _, word := range w {
		parity ^= word
	}
	w[at.parity] = parity
	return w
}
