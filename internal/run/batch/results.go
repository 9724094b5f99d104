package batch

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// ErrEnd marks the index at which a batch ends, past the last of a list of failures.
var ErrEnd = errors.New("the end of the batch")

// Results collects the outputs and failures of one call. Different items may be written from
// different goroutines.
type Results struct {
	rooms Batch // the most memory that each output can take
	// Most calls fill every room and fail no item, and never make these two lists.
	unused   lazyList[int] // bytes at the end of each room; Pack turns it into the list of ends
	failures lazyList[error]
	// given says of each stretch of items whether one of its rooms has been given out. In blank memory the
	// others are still zero, and touching their pages could keep a cancelled call for a second.
	given []atomic.Bool
	blank bool // the rooms held only zeros at the start, and no earlier outputs
}

const stretch = 1 << 12 // items

// newResults gives the rooms size bytes: those of out if it can, or else new ones.
func newResults(rooms Batch, size int, out *Batch, inputs []*Batch) *Results {
	r := &Results{rooms: rooms, given: make([]atomic.Bool, (rooms.n+stretch-1)/stretch)}
	memory := reusable(out, size, inputs)
	r.blank = memory == nil || out.n == 0 && out.zeros >= size
	if memory == nil {
		memory = make([]byte, size)
	} else {
		r.unused.list = out.ends // new pages would cost more than a cheap item
	}
	r.rooms.own(memory)
	return r
}

type lazyList[T any] struct {
	once sync.Once
	made atomic.Bool
	list []T // until it is made, memory to use again
}

// all returns the list, which it makes of zeros if need be.
func (l *lazyList[T]) all(length int) []T {
	l.once.Do(func() {
		if cap(l.list) < length {
			l.list = make([]T, length)
		} else {
			l.list = l.list[:length]
			clear(l.list)
		}
		l.made.Store(true)
	})
	return l.list
}

func (l *lazyList[T]) get(i int) (value T) {
	if l.made.Load() {
		value = l.list[i]
	}
	return value
}

// NewResults prepares n outputs of up to one width. It takes over the memory of out, which may
// be nil, unless one of the inputs lies there.
func NewResults(out *Batch, n, width int, inputs ...*Batch) *Results {
	return newResults(Batch{n: n, width: width}, n*width, out, inputs)
}

// NewMixedResults is NewResults for outputs whose widths differ.
func NewMixedResults(out *Batch, n int, width func(i int) int, inputs ...*Batch) *Results {
	ends, total := make([]int, n), 0
	for i := range ends {
		total += width(i)
		ends[i] = total
	}
	return newResults(Batch{n: n, ends: ends}, total, out, inputs)
}

func reusable(out *Batch, size int, inputs []*Batch) []byte {
	if out == nil || out.borrowed || len(out.buffer.Reveal()) < size {
		return nil
	}
	memory := out.buffer.Reveal()
	for _, in := range inputs {
		if overlap(memory[:size], in.buffer.Reveal()[:in.size]) {
			return nil
		}
	}
	return memory[:size]
}

func overlap(a, b []byte) bool {
	startA := uintptr(unsafe.Pointer(unsafe.SliceData(a)))
	startB := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return startB < startA+uintptr(len(a)) && startA < startB+uintptr(len(b))
}

// Len returns the number of items.
func (r *Results) Len() int { return r.rooms.n }

// Room returns the memory for output i. It may hold anything.
func (r *Results) Room(i int) []byte {
	if given := &r.given[i/stretch]; !given.Load() { // cores share a flag cheaply only while none writes it
		given.Store(true)
	}
	return r.rooms.At(i)
}

// Succeed records that output i fills its room, but for some bytes at the end.
func (r *Results) Succeed(i, unused int) {
	if unused != 0 || r.unused.made.Load() {
		r.unused.all(r.Len())[i] = unused
	}
}

// Fail records why item i failed. The item stays failed, whatever follows.
func (r *Results) Fail(i int, err error) { r.failures.all(r.Len())[i] = err }

// Record fails item i if err is set. Otherwise its output is the first n bytes of its room.
func (r *Results) Record(i, n int, err error) {
	if err != nil {
		r.Fail(i, err)
	} else {
		r.Succeed(i, len(r.rooms.At(i))-n)
	}
}

// Err returns the failure of item i, or nil.
func (r *Results) Err(i int) error { return r.failures.get(i) }

// AnyFailed reports whether an item has failed.
func (r *Results) AnyFailed() bool { return r.failures.made.Load() }

// Output returns output i, which is empty if the item failed.
func (r *Results) Output(i int) []byte {
	if r.Err(i) != nil {
		return nil
	}
	room := r.rooms.At(i)
	return room[:len(room)-r.unused.get(i)]
}

// Discard overwrites the outputs, and returns an empty batch with their memory.
func (r *Results) Discard() Batch {
	parallel.Blocks(r.Len(), stretch, func(lo, hi int) {
		if !r.blank || r.given[lo/stretch].Load() {
			clear(r.rooms.Bytes()[r.rooms.start(lo):r.rooms.start(hi)])
		}
	})
	return Batch{buffer: r.rooms.buffer, zeros: r.rooms.size}
}
