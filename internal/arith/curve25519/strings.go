package curve25519

import (
	"encoding/binary"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Reverse copies src to the end of dst, last byte first. That turns a little-endian string into a
// program's big-endian number, and back.
func Reverse(dst, src []byte) {
	for len(src) >= 8 {
		binary.BigEndian.PutUint64(dst[len(dst)-8:], binary.LittleEndian.Uint64(src))
		dst, src = dst[:len(dst)-8], src[8:]
	}
	for i, b := range src {
		dst[len(dst)-1-i] = b
	}
}

// SharedString adds a string that all items share.
func (b *Builder) SharedString(value []byte) program.Num {
	reversed := make([]byte, len(value))
	defer clear(reversed)
	Reverse(reversed, value)
	return b.Constant(reversed)
}

// Strings adds a string of at most size bytes for each item.
func (b *Builder) Strings(size int, at func(i int) []byte) program.Num {
	return b.Input(size, func(i int, dst []byte) error {
		Reverse(dst, at(i))
		return nil
	})
}

// Concatenate returns the strings end to end.
func (b *Builder) Concatenate(strings ...program.Num) program.Num {
	words := 0
	for _, s := range strings {
		words += s.Words
	}
	whole := b.Scratch(words)
	rest := whole
	for _, s := range strings {
		b.Copy(rest.Slice(0, s.Words), s)
		rest = rest.Slice(s.Words, rest.Words)
	}
	return whole
}

// Return makes a string each item's result, and returns the finished program.
func (b *Builder) Return(result program.Num) *program.Program {
	b.Output = result
	b.Take = func(_ int, output, room []byte) (int, error) {
		Reverse(room, output)
		return len(room), nil
	}
	return b.Program
}
