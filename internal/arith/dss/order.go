// Package dss holds what DSA and ECDSA share: the two encodings of a signature, the number that a
// digest stands for, and nonces.
package dss

import (
	"errors"
	"math/bits"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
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
	program.Align(dst, digest[:min(len(digest), len(n))])
	if shift := 8*len(n) - n.Bits(); len(digest) >= len(n) && shift > 0 {
		var above byte
		for i, b := range dst {
			dst[i], above = above<<(8-shift)|b>>shift, b
		}
	}
}

// Digest adds each item's digest to a program, as the number that it stands for.
func (n Order) Digest(p *program.Program, digest func(i int) []byte) program.Num {
	return p.Input(len(n), func(i int, dst []byte) error {
		n.Truncate(dst, digest(i))
		return nil
	})
}

// ErrUnlucky has a chance of about 2/n an item.
var ErrUnlucky = errors.New("the nonce gave a signature with a zero in it")

// Solve returns s = (e + r·d)/k modulo the order, on the host. It fails if r or s is 0.
func Solve(n *ring.Ring, e, r, d, k []byte) (s []byte, err error) {
	rd := n.Mul(r, d)
	defer clear(rd)
	sum := n.Add(e, rd)
	defer clear(sum)
	inverse, ok := n.Inverse(k)
	defer clear(inverse)
	s = n.Mul(sum, inverse)
	if !ok || nat.IsZero(r) || nat.IsZero(s) {
		return nil, ErrUnlucky
	}
	return s, nil
}
