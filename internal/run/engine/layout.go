package engine

import (
	"math/bits"
	"sort"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// WebGPU's default limits.
const (
	maxBinding = 128 << 20
	maxBuffer  = 256 << 20
	maxGroups  = 65535
	alignment  = 256
)

// layout places one chunk in the arena, which is all zeros between chunks. The binding
// `memory` holds, in words:
//
//	shared numbers | input records | status row, input rows, scratch rows | census, output records
//
// A row has one word for each item. The bindings `vectors` and `tally` follow, in bytes.
type layout struct {
	count, stride           int
	records, rows, output   int // word offsets into memory
	memory, vectors, tally  int // byte sizes of the bindings
	inputWords, outputWords int
}

// recordTail is the number of words that follow an output: its status and checksum.
const recordTail = 2

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func newLayout(j *program.Job, count int) layout {
	l := layout{count: count, stride: roundUp(count, padding(j)), records: len(j.Shared) / 4, inputWords: j.InputWords, outputWords: j.Output.Words + recordTail}
	l.rows = roundUp(l.records+count*j.InputWords, 32)
	l.output = l.rows + (1+j.InputWords+j.ScratchWords)*l.stride
	l.memory = roundUp(4*l.output+l.downloadSize(), alignment)
	l.vectors = roundUp(16*max(1, j.Vectors*l.stride), alignment)
	l.tally = roundUp(4*(2+count), alignment)
	return l
}

// padding is the multiple that rows are rounded up to, so that they hold whole workgroups.
func padding(j *program.Job) int {
	most := 32
	for _, s := range j.Steps {
		most = max(most, s.Kernel.Group/s.Lanes)
	}
	return 1 << bits.Len(uint(most-1))
}

func (l layout) size() int         { return l.memory + l.vectors + l.tally }
func (l layout) uploadSize() int   { return 4 * (l.records + l.count*l.inputWords) }
func (l layout) downloadSize() int { return 4 * (1 + l.count*l.outputWords) }

// locate returns a number's address, item stride, word stride and length, as kernels take them.
func (l layout) locate(n program.Num) [4]int {
	switch n.Space {
	case program.Input:
		return [4]int{l.rows + (1+n.First)*l.stride, 1, l.stride, n.Words}
	case program.Scratch:
		return [4]int{l.rows + (1+l.inputWords+n.First)*l.stride, 1, l.stride, n.Words}
	}
	return [4]int{n.First, 0, 1, n.Words}
}

// The arena and each of the four staging buffers get a fixed share of the memory. The
// remaining sixteenth is for tables and uniforms.
func (q *queue) arenaLimit() int   { return min(q.Memory/16*11, maxBuffer) }
func (q *queue) stagingLimit() int { return min(q.Memory/16, maxBuffer) }

// capacity returns the most items of j that fit in one chunk.
func (q *queue) capacity(j *program.Job) int {
	most := maxGroups * loadKernel.Group
	for _, s := range j.Steps {
		most = min(most, maxGroups*s.Kernel.Group/s.Lanes)
	}
	return sort.Search(most, func(n int) bool {
		l := newLayout(j, n+1)
		return l.size() > q.arenaLimit() || max(l.memory, l.vectors) > maxBinding ||
			max(len(j.Uniform)+l.uploadSize(), l.downloadSize()) > q.stagingLimit()
	})
}
