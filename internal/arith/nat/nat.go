// Package nat handles natural numbers on the host, as big-endian bytes. Its time depends only on
// lengths, unless a function says more.
package nat

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Trim drops the leading zeros of a number, whose length is then public.
func Trim(x []byte) []byte { return bytes.TrimLeft(x, "\x00") }

// Within returns the last `size` bytes of x, or all if it has fewer, and whether those are the whole number.
func Within(x []byte, size int) ([]byte, bool) {
	extra := max(0, len(x)-size)
	return x[extra:], IsZero(x[:extra])
}

// Less reports whether x < y, for big-endian numbers of any lengths, in constant time.
func Less(x, y []byte) bool {
	var borrow uint64
	for len(x) >= 8 && len(y) >= 8 {
		_, borrow = bits.Sub64(binary.BigEndian.Uint64(x[len(x)-8:]), binary.BigEndian.Uint64(y[len(y)-8:]), borrow)
		x, y = x[:len(x)-8], y[:len(y)-8]
	}
	for i := 1; i <= max(len(x), len(y)); i++ {
		var a, b uint64
		if i <= len(x) {
			a = uint64(x[len(x)-i])
		}
		if i <= len(y) {
			b = uint64(y[len(y)-i])
		}
		_, borrow = bits.Sub64(a, b, borrow)
	}
	return borrow == 1
}

// IsZero reports whether x is 0, in constant time.
func IsZero(x []byte) bool {
	var ored uint64
	for ; len(x) >= 8; x = x[8:] {
		ored |= binary.LittleEndian.Uint64(x)
	}
	for _, b := range x {
		ored |= uint64(b)
	}
	return ored == 0
}
