// Package batch holds the representation behind device.Batch, and collects a call's results.
package batch

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// Batch is a list of byte strings in one buffer.
type Batch struct {
	buffer   hidden.Secret[[]byte] // the items end to end, and room for more
	size     int                   // bytes of the buffer that hold items
	n, width int
	ends     []int // where each item ends; empty while all items have one width
	expected int   // items, as Grow was told
	zeros    int   // bytes that Discard has left zero; it holds only while the batch is empty
	repeated bool  // the buffer is the one value of every item
	borrowed bool  // the buffer is the caller's, and is never written to
	err      error
}

// Wrap views data as items of one width.
func Wrap(data []byte, width int) Batch {
	if width <= 0 || len(data)%width != 0 {
		return Batch{err: fmt.Errorf("%d bytes cannot be cut into items of %d bytes", len(data), width)}
	}
	return Batch{buffer: hidden.NewSecret(data), size: len(data), n: len(data) / width, width: width, borrowed: true}
}

// Repeat returns n items that are all value.
func Repeat(value []byte, n int) Batch {
	if n < 0 {
		return Batch{err: fmt.Errorf("a value cannot be repeated %d times", n)}
	}
	return Batch{buffer: hidden.NewSecret(value), size: len(value), n: n, width: len(value), repeated: true, borrowed: true}
}

// Of returns a batch with a copy of the items.
func Of(items ...[]byte) *Batch {
	b := new(Batch)
	for _, item := range items {
		b.Append(item)
	}
	return b
}

// Err returns why Wrap or Repeat could not make the batch, or nil.
func (b *Batch) Err() error { return b.err }

// Len returns the number of items.
func (b *Batch) Len() int { return b.n }

// At returns item i.
func (b *Batch) At(i int) []byte {
	if uint(i) >= uint(b.n) {
		panic(fmt.Sprintf("pkgpu: item %d of a batch of %d", i, b.n))
	}
	lo, hi := i*b.width, (i+1)*b.width
	switch {
	case b.repeated:
		lo, hi = 0, b.width
	case len(b.ends) > 0 && i == 0:
		lo, hi = 0, b.ends[0]
	case len(b.ends) > 0:
		lo, hi = b.ends[i-1], b.ends[i]
	}
	return b.buffer.Reveal()[lo:hi:hi]
}

// Bytes returns the items end to end.
func (b *Batch) Bytes() []byte {
	data := b.buffer.Reveal()[:b.size]
	if b.repeated {
		return bytes.Repeat(data, b.n)
	}
	return data
}

// Append adds a copy of item, which may lie in the batch's own buffer.
func (b *Batch) Append(item []byte) {
	if b.borrowed {
		b.own(bytes.Clone(b.Bytes()))
	}
	if buffer := b.buffer.Reveal(); b.size+len(item) <= len(buffer) {
		b.size += copy(buffer[b.size:], item)
	} else {
		b.move(append(buffer[:b.size], item...))
	}

	if b.n == 0 {
		b.width = len(item)
	}
	if len(b.ends) > 0 || len(item) != b.width {
		b.ends = slices.Grow(b.ends, max(b.expected-len(b.ends), 0))
		for i := len(b.ends); i < b.n; i++ {
			b.ends = append(b.ends, (i+1)*b.width)
		}
		b.ends = append(b.ends, b.size)
	}
	b.n++
}

// Grow makes room for more items and bytes.
func (b *Batch) Grow(items, bytes int) {
	b.expected = b.n + items
	if b.borrowed || b.size+bytes > len(b.buffer.Reveal()) {
		b.move(slices.Grow(slices.Clip(b.Bytes()), max(bytes, 1))) // which always copies
	}
}

// own makes data the items' bytes, and the rest of its capacity the room for more.
func (b *Batch) own(data []byte) {
	b.buffer, b.size = hidden.NewSecret(data[:cap(data)]), len(data)
	b.borrowed, b.repeated = false, false
}

// move is own for a copy of the items' bytes. It copies their ends too, so two batches share those only
// if they share the buffer, and a call that may reuse the one may reuse the other.
func (b *Batch) move(data []byte) {
	b.own(data)
	b.ends = append(make([]int, 0, cap(b.ends)), b.ends...)
}

// Reset empties the batch and keeps the memory that it owns.
func (b *Batch) Reset() {
	if b.borrowed {
		*b = Batch{}
		return
	}
	*b = Batch{buffer: b.buffer, ends: b.ends[:0]}
}

// Wipe overwrites the memory that the batch owns, and empties it.
func (b *Batch) Wipe() {
	b.Reset()
	clear(b.buffer.Reveal())
}

// Shared reports whether all items are known to be one value.
func (b *Batch) Shared() bool { return b.n == 1 || b.repeated && b.n > 0 }

// OneWidth reports whether all items have one length.
func (b *Batch) OneWidth() bool { return len(b.ends) == 0 }

// Longest returns the length of the longest of some items.
func (b *Batch) Longest(items Items) int {
	if b.OneWidth() {
		return b.width
	}
	longest := 0
	for k := range items.Len() {
		longest = max(longest, len(b.At(items.At(k))))
	}
	return longest
}
