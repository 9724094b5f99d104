// Package curve25519 builds the steps of wgsl/curve25519: Curve25519 in its Montgomery form
// (RFC 7748) and its Edwards form (RFC 8032), and the scalars and hashes of Ed25519.
//
// In a program, every string of those RFCs is the number that has it for its little-endian bytes.
package curve25519

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Size is the number of bytes in a coordinate, a scalar or an encoded point.
const Size = 32

const sizeWords = Size / 4

// a24 is (486662 - 2)/4, for the Montgomery curve's doubling.
const a24 = 121665

var (
	prime = new(big.Int).Sub(powerOfTwo(255), big.NewInt(19))
	// order is L, that of the base point. The whole group's is 8L.
	order, _ = new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	// edwardsD is the d of -x² + y² = 1 + d·x²·y².
	edwardsD = fraction(-a24, a24+1)
)

func powerOfTwo(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }

// fraction returns a number that is numerator/denominator modulo the prime.
func fraction(numerator, denominator int64) *big.Int {
	inverse := new(big.Int).ModInverse(big.NewInt(denominator), prime)
	return inverse.Mul(inverse, big.NewInt(numerator))
}

// Variants returns the one variant of an operation that has some methods. The first is its default.
func Variants(method string, methods ...string) ([]program.Variant, error) {
	for _, own := range methods {
		if method == own || method == program.Auto {
			return []program.Variant{{Method: own, Name: own}}, nil
		}
	}
	return nil, fmt.Errorf("%w: on Curve25519 this operation has only %s, and not %s", program.ErrMethod, strings.Join(methods, " and "), method)
}
