// Package batch holds the representation behind device.Batch, and collects a call's results.
package batch

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Batch is a list of byte strings in one buffer.
type Batch struct {
	data     []byte
	n, width int
	ends     []int // where each item ends; empty while all items have one width
	repeated bool  // data is the one value of every item
	borrowed bool  // data is the caller's, and is never written to
	err      error // why the batch could not be made
}

// Wrap views data as items of one width.
func Wrap(data []byte, width int) *Batch {
	if width <= 0 || len(data)%width != 0 {
		return &Batch{err: fmt.Errorf("%d bytes cannot be cut into items of %d bytes", len(data), width)}
	}
	return &Batch{data: data, n: len(data) / width, width: width, borrowed: true}
}

// Repeat returns n items that are all value.
func Repeat(value []byte, n int) *Batch {
	if n < 0 {
		return &Batch{err: fmt.Errorf("a value cannot be repeated %d times", n)}
	}
	return &Batch{data: value, n: n, width: len(value), repeated: true, borrowed: true}
}

// Len returns the number of items.
func (b *Batch) Len() int {
	if b == nil {
		return 0
	}
	return b.n
}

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
	return b.data[lo:hi:hi]
}

// Bytes returns the items end to end.
func (b *Batch) Bytes() []byte {
	if b.repeated {
		return bytes.Repeat(b.data, b.n)
	}
	return b.data
}

// Append adds a copy of item.
func (b *Batch) Append(item []byte) {
	if b.borrowed {
		b.data, b.borrowed, b.repeated = slices.Clone(b.Bytes()), false, false
	}
	if b.n == 0 {
		b.width = len(item)
	}
	b.data = append(b.data, item...)
	if len(b.ends) > 0 || len(item) != b.width {
		for i := len(b.ends); i < b.n; i++ {
			b.ends = append(b.ends, (i+1)*b.width)
		}
		b.ends = append(b.ends, len(b.data))
	}
	b.n++
}

// Reset empties the batch and keeps the memory that it owns.
func (b *Batch) Reset() {
	if b.borrowed {
		b.data = nil
	}
	*b = Batch{data: b.data[:0], ends: b.ends[:0]}
}

// Wipe overwrites the memory that the batch owns, and empties it.
func (b *Batch) Wipe() {
	b.Reset()
	clear(b.data[:cap(b.data)])
}

// Shared reports whether all items are known to be one value.
func (b *Batch) Shared() bool { return b.n == 1 || b.repeated && b.n > 0 }

// Uniform reports whether all items have one length.
func (b *Batch) Uniform() bool { return len(b.ends) == 0 }

// Longest returns the length of the longest of the listed items; nil lists all.
func (b *Batch) Longest(index []int) int {
	if b.Uniform() {
		return b.width
	}
	longest := 0
	for _, i := range index {
		longest = max(longest, len(b.At(i)))
	}
	for i := 0; index == nil && i < b.n; i++ {
		longest = max(longest, len(b.At(i)))
	}
	return longest
}

// Named is an operand, with its name for error messages.
type Named struct {
	Name  string
	Batch *Batch
}

// Count returns the common length of a call's operands.
func Count(operands ...Named) (int, error) {
	first := operands[0]
	for _, o := range operands {
		switch {
		case o.Batch == nil:
			return 0, errors.New("the batch of " + o.Name + " is nil")
		case o.Batch.err != nil:
			return 0, fmt.Errorf("%s: %w", o.Name, o.Batch.err)
		case o.Batch.n != first.Batch.n:
			return 0, fmt.Errorf("there are %d %s but %d %s", first.Batch.n, first.Name, o.Batch.n, o.Name)
		}
	}
	return first.Batch.n, nil
}

// CountWithKeys is Count for a call that takes one key, or one for each item.
func CountWithKeys(keys int, operands ...Named) (int, error) {
	n, err := Count(operands...)
	if err == nil && keys != 1 && keys != n {
		err = fmt.Errorf("there are %d %s but %d keys; give one key, or one for each", n, operands[0].Name, keys)
	}
	return n, err
}
