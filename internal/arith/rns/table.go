package rns

import (
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// The layout of the table, from wgsl/rns/extend.wgsl, which also says what each entry is.
var (
	baseStruct = kernel.StructOf(extendFile, "Base")
	baseWords  = 4 * kernel.Constant(extendFile, "BASE_CELLS")

	cofactorsMatrix = kernel.Constant(extendFile, "COFACTORS")
	prefixesMatrix  = kernel.Constant(extendFile, "PREFIXES")
	inversesMatrix  = kernel.Constant(extendFile, "INVERSES")
	powersMatrix    = kernel.Constant(extendFile, "POWERS")
	limbsMatrix     = kernel.Constant(extendFile, "LIMBS_OF")
	matrices        = kernel.Constant(extendFile, "MATRICES")
)

// redundantModulus is Shenoy and Kumaresan's.
const redundantModulus = 1 << 32

// table is a struct Base for each base and lane, and then the matrices.
type table struct {
	n     int // primes in a base
	words []uint32
}

func (t table) setBase(s, lane int, members map[string]uint64) {
	for name, value := range members {
		t.words[(s*t.n+lane)*baseWords+baseStruct.Offset(name)] = uint32(value)
	}
}

// set writes an entry where entries() reads it: four rows of a column share a cell.
func (t table) set(matrix, row, column int, value uint64) {
	cell := (matrix*t.n/4+row/4)*(t.n+1) + column
	t.words[2*t.n*baseWords+4*cell+row%4] = uint32(value)
}

// Table returns the constants and matrices of the extensions.
func (b *Bases) Table() []uint32 {
	n := len(b.Primes[A])
	t := table{n, make([]uint32, 2*n*baseWords+matrices*n*(n+1))}
	b.fill(t, A, B)
	b.fill(t, B, A)
	return t.words
}

// fill writes what an extension from base s to the other base needs.
func (b *Bases) fill(t table, s, other int) {
	n, source, whole := t.n, b.Primes[s], b.Range[s]
	for i, target := range append(slices.Clone(b.Primes[other]), redundantModulus) {
		before, without := prefixes(source, target), cofactors(source, target)
		for j := range n {
			t.set(cofactorsMatrix+s, j, i, without[j])
			t.set(prefixesMatrix+s, j, i, before[j])
		}
	}

	negated := new(big.Int).Lsh(big.NewInt(1), uint(Width*n))
	minusLimbs := limb.Split(negated.Sub(negated, whole).Bytes(), Width, n)
	for i, prime := range source {
		target := b.Primes[other][i]
		wholeModTarget := prefixes(source, target)[n]
		t.setBase(s, i, map[string]uint64{
			"prime":         prime,
			"weight":        inverse(cofactors(source, prime)[i], prime),
			"minus_range":   target - wholeModTarget,
			"range_inverse": inverse(wholeModTarget, target),
			"range_word":    prefixes(source, redundantModulus)[n],
			"offset":        b.Offset(s),
			"minus_limb":    uint64(minusLimbs[i]),
		})

		cofactor := new(big.Int).Div(whole, new(big.Int).SetUint64(prime))
		power := uint64(1)
		for j, cofactorLimb := range limb.Split(cofactor.Bytes(), Width, n) {
			if j < i {
				t.set(inversesMatrix+s, j, i, inverse(source[j], prime))
			}
			t.set(powersMatrix+s, j, i, power)
			t.set(limbsMatrix+s, i, j, uint64(cofactorLimb))
			power = power << Width % prime
		}
	}
}

// inverse returns 1/x mod prime, as x^(prime - 2).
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
