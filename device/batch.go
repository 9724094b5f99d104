package device

import (
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Batch is a list of byte strings in one flat buffer. The zero value is empty and ready to use.
// Integers in it are big-endian.
//
// An operation replaces the contents of its output batch, and reuses its memory. The output
// may also be an input. Many calls may read a batch at once, but none while it is written.
type Batch batch.Batch

func (b *Batch) raw() *batch.Batch { return (*batch.Batch)(b) }

// Wrap returns a batch that reads data as items of width bytes each, without a copy. It never
// writes to data. If data is not a whole number of items, operations on the batch fail.
func Wrap(data []byte, width int) *Batch { return (*Batch)(batch.Wrap(data, width)) }

// Repeat returns a batch of n items that are all value, without a copy. Operations upload such
// a value once, and may take a faster path for it.
func Repeat(value []byte, n int) *Batch { return (*Batch)(batch.Repeat(value, n)) }

// Append adds a copy of item.
func (b *Batch) Append(item []byte) { b.raw().Append(item) }

// Len returns the number of items.
func (b *Batch) Len() int { return b.raw().Len() }

// At returns item i, which stays valid until the batch changes. Like a slice, it panics if i
// is out of range.
func (b *Batch) At(i int) []byte { return b.raw().At(i) }

// Bytes returns all items end to end, valid until the batch changes.
func (b *Batch) Bytes() []byte { return b.raw().Bytes() }

// Reset empties the batch and keeps its memory. It does not overwrite that memory: to wipe a
// secret, clear Bytes first.
func (b *Batch) Reset() { b.raw().Reset() }

// BatchError is returned by a call in which some items failed. Their outputs are empty, and
// the other items stand. Its field Items lists them by rising index, and [errors.Is] looks
// through it at their causes.
type BatchError = batch.Error

// ItemError is the failure of one item: its Index in the batch, and the cause Err.
type ItemError = batch.ItemError

// ItemErr returns what a call's error means for item i: nil if the item succeeded, its own
// failure if a [BatchError] lists it, and any other error as it is. So a verification that was
// cancelled is valid for no item.
func ItemErr(err error, i int) error { return batch.ItemErr(err, i) }

var (
	// ErrClosed is returned by operations on a closed device.
	ErrClosed = engine.ErrClosed
	// ErrFault means that a check caught the GPU computing wrongly. The result was withheld.
	ErrFault = program.ErrFault
)
