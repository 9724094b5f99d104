package prime

import (
	"context"
	"encoding/binary"
	"math"
)

// LeastBits is the shortest candidate. Even half of it is above the primes of its sieve.
const LeastBits = 16

// Form is the kind of number that a search looks for. Its top two bits are set, so that the product
// of two has twice the length.
type Form struct {
	Bits int
	Safe bool // (p - 1)/2 is prime too
}

// Size returns the length in bytes.
func (f Form) Size() int { return (f.Bits + 7) / 8 }

// impose sets the bits of x that the form fixes.
func (f Form) impose(x []byte) {
	excess := 8*len(x) - f.Bits
	binary.BigEndian.PutUint16(x, binary.BigEndian.Uint16(x)&(0xffff>>excess)|0xc000>>excess)
	x[len(x)-1] |= 1
	if f.Safe {
		x[len(x)-1] |= 2 // (p - 1)/2 is odd
	}
}

// primes returns how many numbers must be prime.
func (f Form) primes() uint64 {
	if f.Safe {
		return 2
	}
	return 1
}

// Draw fills dst with candidates, end to end. Each is uniform among those of the form that pass the
// sieve. It shares no random bit with any other, so those that are thrown away say nothing of it.
//
// If ctx ends, it soon gives up.
func (s Sieve) Draw(ctx context.Context, f Form, dst []byte, random func(dst []byte)) {
	const atOnce = 64 // numbers for each call of random
	size := f.Size()
	drawn := make([]byte, atOnce*size)
	defer clear(drawn)
	for len(dst) > 0 && ctx.Err() == nil {
		random(drawn)
		for rest := drawn; len(rest) > 0 && len(dst) > 0; rest = rest[size:] {
			x := rest[:size]
			f.impose(x)
			if !s.dividesAny(x, f.primes()) { // an odd prime divides (x - 1)/2 if it divides x - 1
				dst = dst[copy(dst, x):]
			}
		}
	}
}

// CandidatesForOne returns about how many candidates it takes to find a prime of the form. By Mertens's
// theorem, a number x with no factor up to b is prime with a chance of e^γ·ln b / ln x.
func (s Sieve) CandidatesForOne(f Form) float64 {
	const expGamma = 1.781
	last := s.groups[len(s.groups)-1].primes
	bound := float64(last[len(last)-1].value)
	return math.Pow(float64(f.Bits)*math.Ln2/(expGamma*math.Log(bound)), float64(f.primes()))
}
