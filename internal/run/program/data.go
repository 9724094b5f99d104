package program

import (
	"encoding/binary"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// Space says where a number lives.
type Space int

// Constants are stored once. Every item has its own inputs and its own scratch numbers.
const (
	ConstantSpace Space = iota
	InputSpace
	ScratchSpace
)

// Num is a natural number in device memory, as 32-bit words from the least significant up.
// The zero Num has no words and reads as 0.
type Num struct {
	Space        Space
	First, Words int
}

// Slice returns words lo..hi-1 of n.
func (n Num) Slice(lo, hi int) Num { return Num{n.Space, n.First + lo, hi - lo} }

// Halves returns the upper and the lower half of n, which come in that order in its bytes.
func (n Num) Halves() (upper, lower Num) { return n.Slice(n.Words/2, n.Words), n.Slice(0, n.Words/2) }

// Words returns how many words hold the given number of bytes.
func Words(bytes int) int { return (bytes + 3) / 4 }

// Constant adds a number, given in big-endian bytes, that all items share.
func (p *Program) Constant(value []byte) Num {
	n := Num{ConstantSpace, len(p.Constants) / 4, Words(len(value))}
	p.Constants = extend(p.Constants, 4*n.Words)
	for i, b := range value {
		p.Constants[4*n.First+len(value)-1-i] = b
	}
	return n
}

// Input is a number that the host gives for each item.
type Input struct {
	Num
	// Fill writes item i's value, big-endian, to the end of dst, which is all zeros. An error
	// fails the item.
	Fill func(i int, dst []byte) error
}

// Input adds a number of at most size bytes that fill supplies for each item.
func (p *Program) Input(size int, fill func(i int, dst []byte) error) Num {
	n := Num{InputSpace, p.InputWords, Words(size)}
	p.InputWords += n.Words
	p.Inputs = append(p.Inputs, Input{n, fill})
	return n
}

// FillRecord checks item i, and writes its inputs to zeros as one big-endian number. So the first input ends the record.
func (p *Program) FillRecord(i int, record []byte) error {
	if p.Check != nil {
		if err := p.Check(i); err != nil {
			return err
		}
	}
	for k := range p.Inputs {
		input := &p.Inputs[k]
		if err := input.Fill(i, input.placeIn(record)); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) placeIn(record []byte) []byte {
	end := len(record) - 4*in.First
	return record[end-4*in.Words : end]
}

// Values gives a big-endian number for every item.
type Values struct {
	At     func(i int) []byte
	Size   int  // no value is longer than this, leading zeros apart
	Shared bool // At returns one value whatever the index
}

// ValuesOf returns the items of a batch as values of at most size bytes.
func ValuesOf(b *batch.Batch, size int) Values {
	return Values{At: b.At, Size: size, Shared: b.Shared()}
}

// Shared returns the values that are all one value of at most size bytes.
func Shared(value []byte, size int) Values {
	return Values{At: func(int) []byte { return value }, Size: size, Shared: true}
}

// Number adds values as a constant if they are shared, and otherwise as an input.
func (p *Program) Number(v Values) Num {
	if v.Shared {
		padded := make([]byte, v.Size)
		defer clear(padded)
		Align(padded, v.At(0))
		return p.Constant(padded)
	}
	return p.Input(v.Size, func(i int, dst []byte) error {
		Align(dst, v.At(i))
		return nil
	})
}

// Align copies a big-endian value to the end of dst. Bytes that do not fit must be zeros.
func Align(dst, value []byte) {
	if extra := len(value) - len(dst); extra >= 0 {
		copy(dst, value[extra:])
	} else {
		clear(dst[:-extra])
		copy(dst[-extra:], value)
	}
}

// Scratch adds a number for each item that starts at 0.
func (p *Program) Scratch(words int) Num {
	n := Num{ScratchSpace, p.ScratchWords, words}
	p.ScratchWords += words
	return n
}

// Slot is a place in `vectors`, where kernels keep limbs between steps: some 16-byte cells for
// each item, which start at 0.
type Slot struct{ First, Cells int }

// Slot adds a slot.
func (p *Program) Slot(cells int) Slot {
	s := Slot{p.SlotCells, cells}
	p.SlotCells += cells
	return s
}

// Workspace reserves the first cells of `vectors`, for steps that arrange their own slots there
// and leave nothing in them for later steps. It reports whether no step has used them before.
func (p *Program) Workspace(cells int) (fresh bool) {
	fresh = p.WorkspaceCells == 0
	p.WorkspaceCells = max(p.WorkspaceCells, cells)
	return fresh
}

// Table is public, read-only data that stays on the device between calls.
type Table struct{ Words []uint32 }

// UniformAlign is WebGPU's alignment of a uniform binding, in bytes.
const UniformAlign = 256

// UniformSize is the most uniform data that a step can read, in bytes.
var UniformSize = 16 * kernel.Constant(kernel.Prelude, "UNIFORM_CELLS")

// Uniform adds data for a step's uniform binding, piece after piece, and returns its offset.
func (p *Program) Uniform(pieces ...[]uint32) int {
	start := len(p.Uniforms)
	for _, words := range pieces {
		at := len(p.Uniforms)
		p.Uniforms = extend(p.Uniforms, 4*len(words))
		for i, word := range words {
			binary.LittleEndian.PutUint32(p.Uniforms[at+4*i:], word)
		}
	}
	if partial := len(p.Uniforms) % UniformAlign; partial > 0 {
		p.Uniforms = extend(p.Uniforms, UniformAlign-partial)
	}
	return start
}

// extend adds n zeros to b, and leaves no copy of a key behind when it has to move.
func extend(b []byte, n int) []byte {
	if len(b)+n > cap(b) {
		moved := append(make([]byte, 0, 2*(len(b)+n)+1024), b...)
		clear(b)
		b = moved
	}
	return b[:len(b)+n]
}
