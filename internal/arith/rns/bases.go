// Package rns builds the bases and tables of the residue number system in wgsl/rns.
package rns

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// MaxBits is the largest modulus. A base for twice that has more primes than a workgroup
// has threads, and than a column has room for.
const MaxBits = 4096

const extendFile = "rns/extend"

var (
	// Width is the size of the primes in bits, and of the limbs that numbers enter and leave as.
	Width = kernel.Constant("rns/residue", "RESIDUE_BITS")
	// maxGap bounds 2^Width - prime.
	maxGap     = uint64(kernel.Constant("rns/residue", "GAP"))
	mostPrimes = int64(kernel.Constant(extendFile, "MOST_LANES"))

	// A and B index the two bases.
	A, B = kernel.Constant(extendFile, "A"), kernel.Constant(extendFile, "B")
)

// Extensions gives each base extension's constant, by its name in a method.
var Extensions = map[string]int{
	"mrs":      kernel.Constant(extendFile, "MIXED_RADIX"),
	"bajard":   kernel.Constant(extendFile, "BAJARD"),
	"shenoy":   kernel.Constant(extendFile, "SHENOY"),
	"kawamura": kernel.Constant(extendFile, "KAWAMURA"),
}

// UnluckyPrime is the largest prime of the usual base A at every size. A modulus that it divides
// needs other bases.
const UnluckyPrime = 1<<28 - 89

// Size returns the number of primes in each base, for moduli of up to bits bits. It leaves 16
// bits for the factor (n + 1)², and is a multiple of four.
func Size(bits int) int { return (bits + 16 + 4*Width - 1) / (4 * Width) * 4 }

// Bases is a pair of bases.
type Bases struct {
	Primes [2][]uint64
	Range  [2]*big.Int // the product of each base's primes
}

// New builds bases for moduli of up to bits bits. If avoid is not nil, no prime divides it; that
// takes a time that depends on its value.
func New(bits int, avoid *big.Int) (*Bases, error) {
	n, b := Size(bits), &Bases{Range: [2]*big.Int{big.NewInt(1), big.NewInt(1)}}
	// From the largest prime down, B and A take one in turn.
	s, other := B, A
	for candidate := int64(1)<<Width - 1; len(b.Primes[A]) < n; candidate -= 2 {
		p := big.NewInt(candidate)
		avoided := avoid != nil && new(big.Int).Mod(avoid, p).Sign() == 0
		if avoided || !p.ProbablyPrime(0) {
			continue
		}
		b.Primes[s] = append(b.Primes[s], uint64(candidate))
		b.Range[s].Mul(b.Range[s], p)
		s, other = other, s
	}
	if err := b.check(bits); err != nil {
		return nil, fmt.Errorf("no RNS bases for %d bits: %w", bits, err)
	}
	return b, nil
}

// Offset returns the bound on Kawamura's error for base s, in units of 2^-Width.
func (b *Bases) Offset(s int) uint64 {
	var sum uint64
	for _, p := range b.Primes[s] {
		sum += 1<<Width - p
	}
	return sum
}

// KawamuraLimit returns the first number that Kawamura's extension from base s may get wrong.
func (b *Bases) KawamuraLimit(s int) *big.Int {
	limit := new(big.Int).Mul(b.Range[s], new(big.Int).SetUint64(1<<Width-b.Offset(s)))
	return limit.Rsh(limit, uint(Width))
}

// check tests the conditions that the shaders derive.
func (b *Bases) check(bits int) error {
	n := int64(len(b.Primes[A]))
	largest := new(big.Int).Lsh(big.NewInt(n+1), uint(bits)) // every number is below this
	switch {
	case n > mostPrimes:
		return errors.New("a sum of products could overflow 64 bits")
	case 1<<Width-b.Primes[A][n-1] >= maxGap:
		return errors.New("the primes are too far below 2^28 for the reduction")
	case b.Range[A].Cmp(new(big.Int).Mul(largest, big.NewInt(n+1))) < 0:
		return errors.New("base A is too small for Bajard's offset")
	case b.KawamuraLimit(B).Cmp(largest) < 0:
		return errors.New("base B is too small for Kawamura's error")
	}
	return nil
}
