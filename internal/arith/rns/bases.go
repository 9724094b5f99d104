// Package rns builds the bases and tables of the residue number system in wgsl/rns.
package rns

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
)

const (
	// MaxBits is the largest modulus. A base for twice that has more primes than a workgroup
	// has threads, and than a column has room for.
	MaxBits = 4096
	// Width is the size of the primes in bits, and of the limbs that numbers enter and leave as.
	Width = 28
	// maxGap bounds 2^Width - prime, as wgsl/rns/residue.wgsl needs.
	maxGap = 16000
)

// Extensions names the base extensions, in the order of their constants in wgsl/rns/extend.wgsl.
var Extensions = []string{"mrs", "bajard", "shenoy", "kawamura"}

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
	for candidate, s := int64(1<<Width-1), 1; len(b.Primes[0]) < n; candidate -= 2 {
		p := big.NewInt(candidate)
		if !p.ProbablyPrime(0) || avoid != nil && new(big.Int).Mod(avoid, p).Sign() == 0 {
			continue
		}
		b.Primes[s] = append(b.Primes[s], uint64(candidate))
		b.Range[s].Mul(b.Range[s], p)
		s = 1 - s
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
	return limit.Rsh(limit, Width)
}

// check tests the conditions that the shaders derive.
func (b *Bases) check(bits int) error {
	n := int64(len(b.Primes[0]))
	largest := new(big.Int).Lsh(big.NewInt(n+1), uint(bits)) // every number is below this
	switch {
	case n >= 255:
		return errors.New("a sum of products could overflow 64 bits")
	case 1<<Width-b.Primes[0][n-1] >= maxGap:
		return errors.New("the primes are too far below 2^28 for the reduction")
	case b.Range[0].Cmp(new(big.Int).Mul(largest, big.NewInt(n+1))) < 0:
		return errors.New("base A is too small for Bajard's offset")
	case b.KawamuraLimit(1).Cmp(largest) < 0:
		return errors.New("base B is too small for Kawamura's error")
	}
	return nil
}

func inverse(x, prime uint64) uint64 {
	result := uint64(1)
	for e, power := prime-2, x%prime; e > 0; e, power = e/2, power*power%prime {
		if e%2 == 1 {
			result = result * power % prime
		}
	}
	return result
}

// prefixes returns the products of the first 0..n primes, modulo m.
func prefixes(primes []uint64, m uint64) []uint64 {
	out := append(make([]uint64, 0, len(primes)+1), 1)
	for j, p := range primes {
		out = append(out, out[j]*p%m)
	}
	return out
}

// cofactors returns the products of all primes but one, modulo m.
func cofactors(primes []uint64, m uint64) []uint64 {
	out, suffix := prefixes(primes, m)[:len(primes)], uint64(1)
	for j := len(primes) - 1; j >= 0; j-- {
		out[j], suffix = out[j]*suffix%m, suffix*primes[j]%m
	}
	return out
}

// Table returns the constants and matrices, as wgsl/rns/extend.wgsl reads them.
func (b *Bases) Table() []uint32 {
	const cofactorsAt, prefixesAt, inversesAt, powersAt, limbsAt, matrices = 0, 2, 4, 6, 8, 10
	n := len(b.Primes[0])
	words := make([]uint32, 16*n+matrices*n*(n+1))
	set := func(matrix, row, column int, v uint64) {
		words[16*n+4*((matrix*n/4+row/4)*(n+1)+column)+row%4] = uint32(v)
	}
	for s, source := range b.Primes {
		for i, t := range append(b.Primes[1-s][:n:n], 1<<32) {
			before, without := prefixes(source, t), cofactors(source, t)
			for j := range n {
				set(cofactorsAt+s, j, i, without[j])
				set(prefixesAt+s, j, i, before[j])
			}
		}
		negated := new(big.Int).Lsh(big.NewInt(1), uint(Width*n))
		minusLimbs := limb.Split(negated.Sub(negated, b.Range[s]).Bytes(), Width, n)
		for i, p := range source {
			t := b.Primes[1-s][i]
			whole := prefixes(source, t)[n]
			for k, v := range []uint64{p, inverse(cofactors(source, p)[i], p), t - whole, inverse(whole, t),
				prefixes(source, 1<<32)[n], b.Offset(s), uint64(minusLimbs[i])} {
				words[8*(s*n+i)+k] = uint32(v)
			}
			cofactor := limb.Split(new(big.Int).Div(b.Range[s], new(big.Int).SetUint64(p)).Bytes(), Width, n)
			for j, power := 0, uint64(1); j < n; j, power = j+1, power<<Width%p {
				if j < i {
					set(inversesAt+s, j, i, inverse(source[j], p))
				}
				set(powersAt+s, j, i, power)
				set(limbsAt+s, i, j, uint64(cofactor[j]))
			}
		}
	}
	return words
}
