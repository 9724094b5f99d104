package stream

import (
	"sort"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// layout places one chunk in the arena, which is all zeros between chunks. The arena is three
// bindings, one after the other:
//
//	vectors   workspace | slots
//	memory    constants | input records | inputs | scratch | output records
//	tally     census, ledger | stamps | failures
//
// The upload fills the constants and the input records. The download takes the output records,
// the census and the ledger. A record has one item's words side by side. Everywhere else the same
// word of all items lies side by side, so that the words of one number are `stride` apart.
type layout struct {
	program       *program.Program
	count, stride int

	records, inputs, scratch, outputs int // word offsets into memory
	vectors, memory, tally            int // byte sizes of the bindings
}

const (
	cellWords = 4
	cellBytes = 16
	// recordTail is the number of words that follow an output: its status and checksum.
	recordTail = 2
	// warp is the number of words that a GPU reads at once, if they are aligned.
	warp = 32
)

// Word offsets into the tally.
var (
	tallyStruct   = kernel.StructOf(kernel.Prelude, "Tally")
	tallyResident = tallyStruct.Offset("resident")
	tallyLedger   = tallyStruct.Offset("ledger")
	tallyItems    = tallyStruct.Offset("items")
)

func ceilDiv(n, divisor int) int  { return (n + divisor - 1) / divisor }
func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

func newLayout(p *program.Program, count int) layout {
	l := layout{program: p, count: count, stride: strideFor(padded(p, count))}
	l.records = len(p.Constants) / 4
	l.inputs = roundUp(l.records+count*p.InputWords, warp)
	l.scratch = l.inputs + p.InputWords*l.stride
	l.outputs = l.scratch + p.ScratchWords*l.stride

	l.vectors = roundUp(cellBytes*max(1, l.cells()), alignment)
	l.memory = roundUp(4*(l.outputs+count*l.outputWords()), alignment)
	l.tally = roundUp(4*(tallyItems+2*l.stride), alignment)
	return l
}

// strideFor returns a multiple of the usual workgroup that holds count items. Where there are many it is an
// odd multiple, since words that lie a large power of two apart compete for one place in a cache.
func strideFor(count int) int {
	const many = 16
	multiple := ceilDiv(count, kernel.DefaultGroup)
	if multiple >= many {
		multiple |= 1
	}
	return multiple * kernel.DefaultGroup
}

// padded returns the most items that whole workgroups of a step cover, since some kernels work on those too.
func padded(p *program.Program, count int) (most int) {
	for i := range p.Steps {
		step := &p.Steps[i]
		most = max(most, ceilDiv(roundUp(count*step.Lanes, step.Kernel.Group), step.Lanes))
	}
	return max(most, count)
}

func (l *layout) cells() int       { return (l.program.WorkspaceCells + l.program.SlotCells) * l.stride }
func (l *layout) outputWords() int { return l.program.Output.Words + recordTail }
func (l *layout) size() int        { return l.vectors + l.memory + l.tally }

// uploadSize counts the bytes that go to memory. The uniforms go before them in the staging buffer.
func (l *layout) uploadSize() int { return 4 * (l.records + l.count*l.program.InputWords) }

// A download starts at the output records, and ends where the tally's items begin.
func (l *layout) downloadStart() int { return l.vectors + 4*l.outputs }
func (l *layout) downloadTally() int { return l.memory - 4*l.outputs }
func (l *layout) downloadSize() int  { return l.downloadTally() + 4*tallyItems }

// The records are numbers too, in spaces that only the stream's own steps know.
const (
	inputRecordSpace program.Space = -1 - iota
	outputRecordSpace
)

// place is an operand as nth_operand in the prelude reads it.
type place struct{ address, itemStride, wordStride, words int }

func (l *layout) locate(operand program.Operand) place {
	if slot, ok := operand.(program.Slot); ok {
		return place{address: (l.program.WorkspaceCells + slot.First) * l.stride, words: slot.Cells}
	}
	n := operand.(program.Num)
	switch n.Space {
	case inputRecordSpace:
		return place{l.records, n.Words, 1, n.Words}
	case outputRecordSpace:
		return place{l.outputs, n.Words, 1, n.Words}
	case program.InputSpace:
		return place{l.inputs + n.First*l.stride, 1, l.stride, n.Words}
	case program.ScratchSpace:
		return place{l.scratch + n.First*l.stride, 1, l.stride, n.Words}
	}
	return place{n.First, 0, 1, n.Words}
}

// capacityFor returns the most items of p that fit in one chunk.
func (b *bay) capacityFor(p *program.Program) int {
	most := maxGroups * loadKernel.Group
	for i := range p.Steps {
		most = min(most, maxGroups*p.Steps[i].Kernel.Group/p.Steps[i].Lanes)
	}
	return sort.Search(most, func(n int) bool {
		l := newLayout(p, n+1)
		staged := max(len(p.Uniforms)+l.uploadSize(), l.downloadSize())
		return l.size() > b.arenaLimit() || max(l.memory, l.vectors) > maxBinding || staged > b.stagingLimit()
	})
}
