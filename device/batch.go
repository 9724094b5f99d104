package device

import (
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// Batch is a list of byte strings in one flat buffer. The zero value is empty and ready to use.
// Integers in it are big-endian. No verb of package fmt prints its items.
//
// An operation replaces the contents of its output batch, and reuses its memory. The output
// may also be an input. Many calls may read a batch at once, but none while it is written.
// A copy of a Batch shares its memory, so write to only one of the two.
type Batch struct{ contents }

type contents = hidden.Embedded[batch.Batch]

func (b *Batch) inside() *batch.Batch { return hidden.In(&b.contents) }

func batchOf(inside batch.Batch) *Batch {
	b := new(Batch)
	*b.inside() = inside
	return b
}

// Wrap returns a batch that reads data as items of width bytes each, without a copy. It never
// writes to data. If data is not a whole number of items, operations on the batch fail.
func Wrap(data []byte, width int) *Batch { return batchOf(batch.Wrap(data, width)) }

// Repeat returns a batch of n items that are all value, without a copy. Operations upload such
// a value once, and may take a faster path for it.
func Repeat(value []byte, n int) *Batch { return batchOf(batch.Repeat(value, n)) }

// Append adds a copy of item.
func (b *Batch) Append(item []byte) { b.inside().Append(item) }

// Grow makes room for so many more items, with so many bytes between them, so that appending
// those moves nothing. As with a slice, asking for more than can be allocated leads to a panic.
func (b *Batch) Grow(items, bytes int) { b.inside().Grow(max(items, 0), max(bytes, 0)) }

// Len returns the number of items, which is 0 for a nil batch.
func (b *Batch) Len() int {
	if b == nil {
		return 0
	}
	return b.inside().Len()
}

// At returns item i, which stays valid until the batch changes. Like a slice, it panics if i
// is out of range.
func (b *Batch) At(i int) []byte { return b.inside().At(i) }

// Bytes returns all items end to end, valid until the batch changes.
func (b *Batch) Bytes() []byte { return b.inside().Bytes() }

// Reset empties the batch and keeps its memory. It does not overwrite that memory: to wipe a
// secret, clear Bytes first.
func (b *Batch) Reset() { b.inside().Reset() }
