package dss

import (
	"crypto/subtle"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// SignatureSize returns the most bytes that a signature takes.
func (n Order) SignatureSize(p1363 bool) int {
	if p1363 {
		return 2 * len(n)
	}
	// The sequence has a tag and up to two bytes of length; an integer a tag, a length and a sign.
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
	r, s = nat.Trim(r), nat.Trim(s)
	header, length := append(dst[:0], byte(asn1.SEQUENCE)), integerSize(r)+integerSize(s)
	if length >= 0x80 {
		header = append(header, 0x81)
	}
	header = append(header, byte(length))
	putInteger(dst[len(header):], r)
	putInteger(dst[len(header)+integerSize(r):], s)
	return len(header) + length
}

// integerSize returns the bytes in the INTEGER of an x with no leading zero: a tag, a length, a zero
// if the top bit is set, and x. That bit is random, so a branch on it would cost more than all the rest.
func integerSize(x []byte) int { return 2 + int(x[0]>>7) + len(x) }

func putInteger(dst, x []byte) {
	size := integerSize(x)
	dst[0], dst[1], dst[2] = byte(asn1.INTEGER), byte(size-2), 0
	copy(dst[size-len(x):], x)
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
		r, s = parseDER(sig)
	}
	return r, s, n.Holds(r) && n.Holds(s)
}

// parseDER reads SEQUENCE { r INTEGER, s INTEGER }. What is malformed comes back empty.
func parseDER(sig cryptobyte.String) (r, s []byte) {
	var sequence cryptobyte.String
	if !sig.ReadASN1(&sequence, asn1.SEQUENCE) || !sig.Empty() {
		return nil, nil
	}
	r = readPositive(&sequence)
	s = readPositive(&sequence)
	if !sequence.Empty() {
		return nil, nil
	}
	return r, s
}

// readPositive is ReadASN1Integer for a []byte, which would move its argument to the heap.
func readPositive(s *cryptobyte.String) []byte {
	var x cryptobyte.String
	if !s.ReadASN1(&x, asn1.INTEGER) || len(x) == 0 {
		return nil
	}
	// A zero must stand before a set top bit, and only there. As in Encode, nothing branches on that bit.
	zeros := subtle.ConstantTimeByteEq(x[0], 0)
	if x = x[zeros:]; len(x) == 0 || int(x[0]>>7) != zeros {
		return nil
	}
	return x
}

// Signature adds each item's signature to a program. An error from parse fails the item.
func (n Order) Signature(p *program.Program, parse func(i int) (r, s []byte, err error)) (r, s program.Num) {
	return p.Input(2*4*program.Words(len(n)), func(i int, dst []byte) error {
		r, s, err := parse(i)
		program.Align(dst[:len(dst)/2], r)
		program.Align(dst[len(dst)/2:], s)
		return err
	}).Halves()
}
