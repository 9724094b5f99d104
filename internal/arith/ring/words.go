package ring

import (
	"encoding/binary"
	"math/bits"
)

// words is a natural number, least significant word first. B stands for 2^wordBits.
type words []uint

const (
	wordBits  = bits.UintSize
	wordBytes = wordBits / 8
)

func wordsFor(bits int) int { return (bits + wordBits - 1) / wordBits }

func fromBytes(b []byte) words { return make(words, wordsFor(8*len(b))).load(b) }

// load sets x, which is 0 and long enough, to a big-endian number, and returns it.
func (x words) load(b []byte) words {
	i := 0
	for ; wordBytes == 8 && len(b) >= 8; i, b = i+1, b[:len(b)-8] {
		x[i] = uint(binary.BigEndian.Uint64(b[len(b)-8:]))
	}
	for k := range b {
		x[i+k/wordBytes] |= uint(b[len(b)-1-k]) << (8 * (k % wordBytes))
	}
	return x
}

// bytes returns the low `size` bytes of x, which has at least so many.
func (x words) bytes(size int) []byte {
	out := make([]byte, size)
	x.store(out)
	return out
}

// store fills b with the low bytes of x, which has at least so many.
func (x words) store(b []byte) {
	for ; wordBytes == 8 && len(b) >= 8; x, b = x[1:], b[:len(b)-8] {
		binary.BigEndian.PutUint64(b[len(b)-8:], uint64(x[0]))
	}
	for k := range b {
		b[len(b)-1-k] = byte(x[k/wordBytes] >> (8 * (k % wordBytes)))
	}
}

// resized returns x mod B^n, in n new words.
func (x words) resized(n int) words {
	z := make(words, n)
	copy(z, x)
	return z
}

// shiftLeft sets x = x·2^s mod B^len(x), for s < wordBits, and returns it.
func (x words) shiftLeft(s int) words {
	var below uint
	for i, w := range x {
		x[i], below = w<<s|below>>(wordBits-s), w
	}
	return x
}

// shiftRight sets x = ⌊x/2^s⌋, for s < wordBits, and returns it.
func (x words) shiftRight(s int) words {
	var above uint
	for i := len(x) - 1; i >= 0; i-- {
		x[i], above = above<<(wordBits-s)|x[i]>>s, x[i]
	}
	return x
}

// subtract sets z = z - y mod B^len(z) if on is 1, and leaves z if on is 0.
func subtract(z, y words, on uint) {
	y = y[:len(z)]
	var borrow uint
	for i := range z {
		z[i], borrow = bits.Sub(z[i], y[i]&-on, borrow)
	}
}

// add sets x = x + y mod B^len(x), for a y that is no longer than x, and returns it.
func (x words) add(y words) words {
	carry := addProduct(x[:len(y)], y, 1)
	for i := len(y); i < len(x); i++ {
		x[i], carry = bits.Add(x[i], 0, carry)
	}
	return x
}

// wordInverse returns 1/x mod B, for an odd x.
func wordInverse(x uint) uint {
	y := x // x² = 1 mod 8
	for right := 3; right < wordBits; right *= 2 {
		y *= 2 - x*y // Newton's step doubles the number of low bits that are right
	}
	return y
}

// lowQuotient returns y/x mod B^n, for an odd x. Both have n words.
func lowQuotient(y, x words) words {
	// Each word of q clears one of q·x - y.
	q, rest := make(words, len(y)), make(words, len(y))
	subtract(rest, y, 1)
	for i := range q {
		q[i] = -rest[i] * wordInverse(x[0])
		addProduct(rest[i:], x, q[i])
	}
	return q
}

// isNotZero returns 0 for 0, and 1 otherwise.
func isNotZero(x uint) uint { return (x | -x) >> (wordBits - 1) }
