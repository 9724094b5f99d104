package field

import (
	"bytes"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings of primality rounds. They reveal z, since nearly any
// wrong z would give the right verdict on a composite.

// briefRound is how many bytes of its exponent a sample's round takes: enough to cross a word.
const briefRound = 8

// shortSampleNumbers fit briefRound, so their rounds are whole.
var shortSampleNumbers = []uint64{
	2,
	1<<61 - 1,           // a prime with s = 1
	27<<59 + 1,          // a prime with s = 59, whose descent takes nearly every stride
	3825123056546413051, // a Carmichael number that a quarter of the bases pass
}

func (s primeShape) Samples() []program.Sample {
	size := s.Bits / 8
	numbers := batch.Of(program.SampleOdd(0, size), bytes.Repeat([]byte{0xff}, size), modexp.UnluckyModulus(size))
	for _, n := range shortSampleNumbers {
		numbers.Append(new(big.Int).SetUint64(n).Bytes())
	}
	samples := []program.Sample{s.sample(numbers, briefRound), words.DivisionSample(s)}
	if s.strong {
		samples = append(samples, prime.DescentSample(s))
	}
	return samples
}

func (s primeShape) Typical() program.Sample {
	size := s.Bits / 8
	return s.sample(batch.Of(program.SampleOdd(0, size), program.SampleOdd(1, size)), size)
}

// sample has a round for each number.
func (s primeShape) sample(numbers *batch.Batch, longest int) program.Sample {
	o := &primeRounds{numbers: numbers, each: 1, strong: s.strong, longest: longest, revealed: s.Bits / 8}
	if !s.strong {
		o.base = program.SampleBytes(2, s.Bits/8-1)
	}
	// A short number gets fewer bytes on the CPU, so only the last few may count.
	o.random = func(i int, dst []byte) { program.Align(dst, program.SampleBytes(i, len(o.number(i))+spareBaseBytes)) }
	return call.Sample(o, s, numbers.Len())
}
