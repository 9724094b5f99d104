package prime

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sort"
	"sync"
)

// Sieve divides by the odd primes up to some bound. It takes each number by itself: a sieve over an
// interval would be faster, but its addresses are the residues of the prime that it finds.
//
// It uses no division instruction, since the time of that depends on its operands. B stands for 2^64.
type Sieve struct{ groups []group }

// group is consecutive primes whose product fits a word.
type group struct {
	product divisor
	primes  []divisor
}

// divisor is an odd word.
type divisor struct {
	value   uint64
	inverse uint64 // 1/value mod B
	most    uint64 // ⌊(B - 1)/value⌋, the largest quotient of a word
}

func newDivisor(value uint64) divisor {
	inverse := value // value² = 1 mod 8, and Newton's step doubles the number of bits that are right
	for right := 3; right < 64; right *= 2 {
		inverse *= 2 - value*inverse
	}
	return divisor{value: value, inverse: inverse, most: math.MaxUint64 / value}
}

// divides reports whether d divides a word. Multiplying by the inverse permutes the words, and takes
// the multiples of d to their quotients.
func (d *divisor) divides(x uint64) bool { return x*d.inverse <= d.most }

// residue returns a word that is -(x - offset)/B^k mod d, for some k. So it has the same factors in
// common with d as x - offset. This is Hensel's division: each step takes off the multiple of d that
// clears the lowest word, and owes the rest to the next.
func (d *divisor) residue(x []byte, offset uint64) uint64 {
	owed := offset
	step := func(word uint64) {
		low, borrow := bits.Sub64(word, owed, 0)
		high, _ := bits.Mul64(low*d.inverse, d.value)
		owed = high + borrow
	}
	for ; len(x) >= 8; x = x[:len(x)-8] {
		step(binary.BigEndian.Uint64(x[len(x)-8:]))
	}
	if len(x) > 0 {
		var top uint64
		for _, b := range x {
			top = top<<8 | uint64(b)
		}
		step(top)
	}
	return owed
}

const (
	// highestBound keeps the table of primes under a megabyte.
	highestBound = 1 << 18
	// SieveBytes is the length up to which a number may be one of a sieve's own primes.
	SieveBytes = 3
)

// allGroups has the odd primes below highestBound, by the sieve of Eratosthenes.
var allGroups = sync.OnceValue(func() (groups []group) {
	composite := make([]bool, highestBound)
	var primes []divisor
	product := uint64(1)
	for p := uint64(3); p < highestBound; p += 2 {
		if composite[p] {
			continue
		}
		for multiple := p * p; multiple < highestBound; multiple += 2 * p {
			composite[multiple] = true
		}
		if product > math.MaxUint64/p {
			groups = append(groups, group{newDivisor(product), primes})
			primes, product = nil, 1
		}
		primes, product = append(primes, newDivisor(p)), product*p
	}
	return groups
})

// SieveFor returns the sieve for numbers of a length, whose survivors go to a GPU or to the host's cores.
//
// Dividing by p pays while it costs less than 1/p of an exponentiation. The one grows with the length
// and the other with its cube, so the bound grows with the square.
func SieveFor(bits int, forGPU bool) Sieve {
	// These are estimates. At 1024 bits, a core divides by some 30,000 primes in the time of its own
	// exponentiation, and 16 cores by some 1,000 in the time of an H100's.
	const hostShare, gpuShare = 32, 1024
	bound := bits * bits / hostShare
	if forGPU {
		bound = bits * bits / gpuShare
	}
	groups := allGroups()
	within := sort.Search(len(groups), func(i int) bool { return groups[i].primes[0].value > uint64(bound) })
	return Sieve{groups[:max(1, within)]}
}

// Divides reports whether one of the sieve's primes divides x. It stops at the first that does.
func (s Sieve) Divides(x []byte) bool { return s.dividesAny(x, 1) }

// dividesAny reports whether one of the sieve's primes divides x, or any x - i for i below count.
func (s Sieve) dividesAny(x []byte, count uint64) bool {
	for k := range s.groups {
		g := &s.groups[k]
		for offset := range count {
			residue := g.product.residue(x, offset)
			for i := range g.primes {
				if g.primes[i].divides(residue) {
					return true
				}
			}
		}
	}
	return false
}
