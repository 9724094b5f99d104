package sha2

import (
	"crypto"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

var (
	stateDoubles = kernel.Constant("sha2/sha512", "STATE_DOUBLES")
	rounds       = kernel.Constant("sha2/sha512", "HASH_ROUNDS")

	// By FIPS 180-4, sections 5.3.5 and 5.3.4, SHA-512 starts from the first eight primes, and SHA-384 from the next.
	table512 = sync.OnceValue(func() *program.Table { return newTable(0) })
	table384 = sync.OnceValue(func() *program.Table { return newTable(stateDoubles) })
)

// Table returns the table of wgsl/sha2/sha512.wgsl, or nil for a hash that needs none.
func Table(h crypto.Hash) *program.Table {
	switch h {
	case crypto.SHA512:
		return table512()
	case crypto.SHA384:
		return table384()
	default:
		return nil
	}
}

// newTable has an initial hash value from the square roots of primes, after it has skipped some,
// and the round constants from the cube roots of the first primes (section 4.2.3).
func newTable(skipped int) *program.Table {
	var primes []int64
	for n := int64(2); len(primes) < rounds; n++ {
		if big.NewInt(n).ProbablyPrime(0) {
			primes = append(primes, n)
		}
	}
	var own []uint32
	addRoots := func(degree int, of []int64) {
		for _, n := range of {
			fraction := rootFraction(n, degree)
			own = append(own, uint32(fraction), uint32(fraction>>32))
		}
	}
	addRoots(2, primes[skipped:skipped+stateDoubles])
	addRoots(3, primes)
	return &program.Table{Words: slices.Repeat(own, program.MostParts)}
}

// rootFraction returns the first 64 bits after the point of a root of n. The root is below 8.
func rootFraction(n int64, degree int) uint64 {
	scaled := new(big.Int).Lsh(big.NewInt(n), uint(64*degree))
	root := new(big.Int)
	for bit := 64 + 2; bit >= 0; bit-- {
		if root.SetBit(root, bit, 1); new(big.Int).Exp(root, big.NewInt(int64(degree)), nil).Cmp(scaled) > 0 {
			root.SetBit(root, bit, 0)
		}
	}
	return root.And(root, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}
