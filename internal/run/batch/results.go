package batch

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Results collects the outputs and failures of one call. Different items may be written from
// different goroutines.
type Results struct {
	slots   Batch
	lengths []int32 // how much of each slot is used, once Trim has been called
	trim    sync.Once

	errs     []error
	allocate sync.Once
	failed   atomic.Bool
}

// NewResults prepares n outputs of one width. It takes over the memory of out, which may be
// nil, unless one of the inputs lies there.
func NewResults(out *Batch, n, width int, inputs ...*Batch) *Results {
	return &Results{slots: Batch{data: reuse(out, n*width, inputs), n: n, width: width}}
}

// NewMixedResults is NewResults for outputs whose widths differ.
func NewMixedResults(out *Batch, n int, width func(i int) int, inputs ...*Batch) *Results {
	ends, total := make([]int, n), 0
	for i := range ends {
		total += width(i)
		ends[i] = total
	}
	return &Results{slots: Batch{data: reuse(out, total, inputs), n: n, ends: ends}}
}

func reuse(out *Batch, size int, inputs []*Batch) []byte {
	if out == nil || out.borrowed || cap(out.data) < size {
		return make([]byte, size)
	}
	start := uintptr(unsafe.Pointer(unsafe.SliceData(out.data)))
	for _, in := range inputs {
		at := uintptr(unsafe.Pointer(unsafe.SliceData(in.data)))
		if at < start+uintptr(size) && start < at+uintptr(len(in.data)) {
			return make([]byte, size)
		}
	}
	return out.data[:size]
}

// Len returns the number of items.
func (r *Results) Len() int { return r.slots.n }

// Slot returns the memory for output i.
func (r *Results) Slot(i int) []byte { return r.slots.At(i) }

// Trim says that output i is the first n bytes of its slot. A call that trims one output
// trims all that succeed.
func (r *Results) Trim(i, n int) {
	r.trim.Do(func() { r.lengths = make([]int32, r.slots.n) })
	r.lengths[i] = int32(n)
}

// Fail records why item i failed. A nil error does nothing.
func (r *Results) Fail(i int, err error) {
	if err != nil {
		r.allocate.Do(func() { r.errs = make([]error, r.slots.n); r.failed.Store(true) })
		r.errs[i] = err
	}
}

// Err returns the failure recorded for item i.
func (r *Results) Err(i int) error {
	if !r.failed.Load() {
		return nil
	}
	return r.errs[i]
}

// Copy returns the outputs so far. Those of failed items are empty.
func (r *Results) Copy() *Batch {
	out := &Batch{data: make([]byte, 0, len(r.slots.data))}
	for i := range r.slots.n {
		out.Append(r.output(i))
	}
	return out
}

func (r *Results) output(i int) []byte {
	switch {
	case r.Err(i) != nil:
		return nil
	case r.lengths != nil:
		return r.Slot(i)[:r.lengths[i]]
	}
	return r.Slot(i)
}

// Finish moves the results to out, which may be nil. If err is set the whole call has failed,
// and out is left empty. Otherwise failed items are empty, and the error lists them.
func (r *Results) Finish(out *Batch, err error) error {
	if out == nil {
		out = new(Batch)
	}
	switch {
	case err != nil:
		clear(r.slots.data)
		*out = Batch{data: r.slots.data[:0]}
		return err
	case r.errs == nil && r.lengths == nil:
		*out = r.slots
		return nil
	}
	var failures []ItemError
	packed := Batch{data: r.slots.data[:0]} // items only ever move towards the front
	for i := range r.slots.n {
		if err := r.Err(i); err != nil {
			failures = append(failures, ItemError{i, err})
		}
		packed.Append(r.output(i))
	}
	clear(r.slots.data[len(packed.data):])
	*out = packed
	if failures == nil {
		return nil
	}
	return &Error{Items: failures}
}

// Refuse empties out and returns err, for a call that fails before it has any results.
func Refuse(out *Batch, err error) error {
	if out != nil {
		out.Reset()
	}
	return err
}

// Equal finishes r and other, and reports whether they have the same outputs and failures.
func (r *Results) Equal(other *Results) bool {
	var a, b Batch
	errA, errB := r.Finish(&a, nil), other.Finish(&b, nil)
	for i := range a.n {
		if !bytes.Equal(a.At(i), b.At(i)) || !errors.Is(ItemErr(errA, i), ItemErr(errB, i)) {
			return false
		}
	}
	return a.n == b.n
}
