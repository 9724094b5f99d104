// Package prime holds the arithmetic of primality tests: trial division, random candidates, and the
// part of a Miller-Rabin round that follows its exponentiation.
//
// Numbers are big-endian bytes. The time and the addresses depend only on a number's length, unless
// the number proves to be composite: then they may show why.
package prime

import (
	"crypto/subtle"
	"math"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
)

// Halve sets x = ⌊x/2⌋.
func Halve(x []byte) {
	var above byte
	for i, b := range x {
		x[i], above = above<<7|b>>1, b
	}
}

// IsPlusOrMinusOne reports whether z is 1 or n - 1, without showing which. n is odd, or is 2 and
// stands for 3. z is at least as long.
func IsPlusOrMinusOne(z, n []byte) bool {
	z, fits := nat.Within(z, len(n))
	last := len(n) - 1
	fromOne, fromMinusOne := z[last]^1, z[last]^(n[last]&^1)
	for i := range last {
		fromOne |= z[i]
		fromMinusOne |= z[i] ^ n[i]
	}
	return fits && subtle.ConstantTimeByteEq(fromOne, 0)|subtle.ConstantTimeByteEq(fromMinusOne, 0) == 1
}

// RoundsForAny rounds of Miller-Rabin let any composite through with a chance below 2^-128. At most a
// quarter of the bases fail to expose it (Rabin, Monier), and the 65th round pays for their slight bias.
const RoundsForAny = 65

// RoundsForRandom returns how many rounds a candidate from [Sieve.Draw] needs, for a chance below
// 2^-128 that the first to pass is composite.
//
// For random odd numbers of k bits and 3 <= t <= k/9 rounds, Damgård, Landrock and Pomerance bound
// that chance by k^(3/2)·2^t·t^(-1/2)·4^(2 - √(t·k)).
func RoundsForRandom(bits int) int {
	const (
		least = 5    // the most that FIPS 186-5 asks for any p or q, in table B.1
		goal  = -130 // Draw takes only the upper half of those numbers, which may double the chance
	)
	k := float64(bits)
	for rounds := least; rounds <= min(bits/9, RoundsForAny); rounds++ {
		t := float64(rounds)
		if 1.5*math.Log2(k)+t-0.5*math.Log2(t)+2*(2-math.Sqrt(t*k)) <= goal {
			return rounds
		}
	}
	return RoundsForAny
}
