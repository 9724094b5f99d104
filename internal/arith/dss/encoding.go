// Package dss holds what DSA and ECDSA share on the host: the two encodings of a signature,
// the number that a digest stands for, and nonces.
package dss

import (
	"math/bits"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Order is the order of a group: a prime, big-endian, with no leading zero.
type Order []byte

// Bits returns the order's length in bits.
func (n Order) Bits() int { return 8*(len(n)-1) + bits.Len8(n[0]) }

// Holds reports whether x is in 1..n-1, in constant time.
func (n Order) Holds(x []byte) bool { return nat.Less(x, n) && !nat.IsZero(x) }

// Truncate writes to dst the leftmost bits of digest, as many as the order has. They are
// counted on the string, so leading zero bytes count too. dst has at least len(n) bytes.
func (n Order) Truncate(dst, digest []byte) {
	extra := 8*len(digest) - n.Bits()
	program.Align(dst, digest[:min(len(digest), len(n))])
	if shift := 8*len(n) - n.Bits(); extra > 0 && shift > 0 {
		var above byte
		for i, b := range dst {
			dst[i], above = above<<(8-shift)|b>>shift, b
		}
	}
}

// SignatureSize returns the most bytes that a signature takes.
func (n Order) SignatureSize(p1363 bool) int {
	if p1363 {
		return 2 * len(n)
	}
	return 3 + 2*(3+len(n))
}

// Encode writes the signature (r, s) to dst, which has SignatureSize bytes, and returns its length.
func (n Order) Encode(dst, r, s []byte, p1363 bool) int {
	if p1363 {
		program.Align(dst[:len(n)], r)
		program.Align(dst[len(n):], s)
		return len(dst)
	}
	// A cryptobyte.Builder would allocate for every item.
	integers := [2][]byte{nat.Trim(r), nat.Trim(s)}
	size := func(x []byte) int { return len(x) + int(x[0]>>7) }
	out, length := append(dst[:0], byte(asn1.SEQUENCE)), 4+size(integers[0])+size(integers[1])
	if length >= 0x80 {
		out = append(out, 0x81)
	}
	out = append(out, byte(length))
	for _, x := range integers {
		out = append(out, byte(asn1.INTEGER), byte(size(x)))
		if size(x) > len(x) {
			out = append(out, 0)
		}
		out = append(out, x...)
	}
	return len(out)
}

// Parse returns the parts of a signature, if its encoding is the one that Encode gives and both
// are in 1..n-1. They point into sig.
func (n Order) Parse(sig []byte, p1363 bool) (r, s []byte, ok bool) {
	if p1363 {
		if len(sig) != 2*len(n) {
			return nil, nil, false
		}
		r, s = sig[:len(n)], sig[len(n):]
	} else {
		var inner cryptobyte.String
		input := cryptobyte.String(sig)
		if !input.ReadASN1(&inner, asn1.SEQUENCE) || !input.Empty() || !readNatural(&inner, &r) || !readNatural(&inner, &s) || !inner.Empty() {
			return nil, nil, false
		}
	}
	return r, s, n.Holds(r) && n.Holds(s)
}

// readNatural is ReadASN1Integer for a []byte, which would move its argument to the heap.
func readNatural(s *cryptobyte.String, out *[]byte) bool {
	var x cryptobyte.String
	if !s.ReadASN1(&x, asn1.INTEGER) || len(x) == 0 || x[0]&0x80 != 0 || len(x) > 1 && x[0] == 0 && x[1]&0x80 == 0 {
		return false
	}
	*out = x
	return true
}
