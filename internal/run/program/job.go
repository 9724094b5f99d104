// Package job describes work for the runner as plain data, with no GPU handle in it.
//
// A scheme hands over a [Task]. The runner picks one of the task's variants, and the task
// builds the [Job] for it: the numbers that go in, the steps, and the number that comes out.
package program

import (
	"encoding/binary"
	"errors"
	"slices"
)

var (
	// ErrFault means that a check caught the GPU computing wrongly.
	ErrFault = errors.New("the GPU's result failed its check")
	// ErrMethod means that a forced method cannot do a task.
	ErrMethod = errors.New("the method cannot do this")
	// ErrAgain, as one of a job's Flags, sends an item to the job that Again returns.
	ErrAgain = errors.New("the item needs other constants")
)

// Space says where a number lives.
type Space int

// Shared numbers are stored once; every item has its own Input and Scratch numbers.
const (
	Shared Space = iota
	Input
	Scratch
)

// Num is a natural number in device memory, as 32-bit words from the least significant up.
// The zero Num has no words and reads as 0.
type Num struct {
	Space        Space
	First, Words int
}

// Slice returns words lo..hi-1 of n.
func (n Num) Slice(lo, hi int) Num { return Num{n.Space, n.First + lo, hi - lo} }

// Words returns how many words hold the given number of bytes.
func Words(bytes int) int { return (bytes + 3) / 4 }

// Kernel is a shader. Kernels with one name have one source.
type Kernel struct {
	Name   string
	Source func() (string, error)
	Group  int // threads in a workgroup
}

// Table is public, read-only data that stays on the device between jobs.
type Table struct{ Words []uint32 }

// Step runs a kernel on every item.
type Step struct {
	Kernel *Kernel
	// Parts holds the kernel's operands. With two parts it runs twice on each item at once.
	Parts [][]Num
	Args  []uint32
	Table *Table
	// Uniform is the step's byte offset into the job's uniform data.
	Uniform int
	// Lanes is the number of threads on each part of an item; 0 means 1.
	Lanes int
	// Pooled kernels have fewer threads than items, and each thread takes several.
	Pooled bool
	// Units counts the points from which the step can resume; 0 means 1.
	Units int
	// Cost is a rough count of the instructions that a thread spends on one unit.
	Cost int
}

// Field is the part of an item's input that fills one number.
type Field struct {
	Num
	// Fill writes item i's value, big-endian, to the end of dst, which is all zeros.
	Fill func(i int, dst []byte) error
}

// Job is a list of steps with their data.
type Job struct {
	Shared       []byte // little-endian words
	Uniform      []byte
	Fields       []Field
	InputWords   int
	ScratchWords int
	Vectors      int // 16-byte cells of working memory for each item
	Steps        []Step

	// Output is the number that Take receives, in big-endian bytes that are valid during the call.
	Output Num
	Take   func(i int, output []byte) error
	// Flags[b] is the failure of an item for which a kernel has set status bit b.
	Flags []error
	// Again returns a job that suits item i, which this one flagged with ErrAgain.
	Again func(i int) (*Job, error)
	// Secret jobs have their staging buffers wiped. Device memory always is.
	Secret bool
	// Products counts the multiplications of the main kernels on one item, on Multiplier.
	Products   int
	Multiplier string
}

// Constant adds a number, given in big-endian bytes, that all items share.
func (j *Job) Constant(value []byte) Num {
	n := Num{Shared, len(j.Shared) / 4, Words(len(value))}
	j.Shared = extend(j.Shared, 4*n.Words)
	for i, b := range value {
		j.Shared[4*n.First+len(value)-1-i] = b
	}
	return n
}

// UniformAlign is the alignment of a step's uniform data, and UniformSize the most it can read.
const (
	UniformAlign = 256
	UniformSize  = 16 << 10
)

// AddUniform adds data for a step's uniform binding, piece after piece, and returns its offset.
func (j *Job) AddUniform(pieces ...[]uint32) int {
	at := len(j.Uniform)
	for _, words := range pieces {
		for _, w := range words {
			j.Uniform = extend(j.Uniform, 4)
			binary.LittleEndian.PutUint32(j.Uniform[len(j.Uniform)-4:], w)
		}
	}
	j.Uniform = extend(j.Uniform, -len(j.Uniform)&(UniformAlign-1))
	return at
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

// Wipe overwrites the job's copies of shared values.
func (j *Job) Wipe() {
	clear(j.Shared)
	clear(j.Uniform)
}

// Field adds a number of at most size bytes that fill supplies for each item.
func (j *Job) Field(size int, fill func(i int, dst []byte) error) Num {
	n := Num{Input, j.InputWords, Words(size)}
	j.InputWords += n.Words
	j.Fields = append(j.Fields, Field{n, fill})
	return n
}

// Operand is a big-endian number for every item.
type Operand struct {
	At   func(i int) []byte
	Size int // no value is longer than this, leading zeros apart
	// Same is set if At returns one value whatever the index.
	Same bool
}

// One returns the operand that is value for every item.
func One(value []byte) Operand {
	return Operand{At: func(int) []byte { return value }, Size: len(value), Same: true}
}

// Add adds an operand as a constant or a field.
func (j *Job) Add(o Operand) Num {
	if o.Same {
		value := o.At(0)
		padded := make([]byte, o.Size)
		defer clear(padded)
		Align(padded, value)
		return j.Constant(padded)
	}
	return j.Field(o.Size, func(i int, dst []byte) error {
		Align(dst, o.At(i))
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

// Temporary adds a number for each item that starts at 0.
func (j *Job) Temporary(words int) Num {
	j.ScratchWords += words
	return Num{Scratch, j.ScratchWords - words, words}
}

// Flag returns the status bit with which a kernel fails an item with err.
func (j *Job) Flag(err error) uint32 {
	if !slices.Contains(j.Flags, err) {
		j.Flags = append(j.Flags, err)
	}
	return 1 << slices.Index(j.Flags, err)
}

// Then appends a step.
func (j *Job) Then(s Step) {
	s.Lanes, s.Units = max(s.Lanes, 1), max(s.Units, 1)
	if s.Parts == nil {
		s.Parts = [][]Num{nil}
	}
	j.Steps = append(j.Steps, s)
}
