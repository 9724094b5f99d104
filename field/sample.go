package field

import (
	"bytes"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings.

// briefExponent is the length of a sample's exponents, in bytes: enough to cross a word.
const briefExponent = 5

func (s shape) Samples() []program.Sample {
	samples := s.edgeSamples()
	if s.fixedBase {
		samples = append(samples, modexp.CombSamples(s, s.Bits)...)
	}
	if s.divides() {
		samples = append(samples, words.DivisionSample(s))
	}
	if s.op == opInverse {
		samples = append(samples, words.InverseSample(s))
	}
	return samples
}

// divides reports whether the program takes a remainder, of an operand or of R².
func (s shape) divides() bool {
	fits := s.xBytes <= s.Bits/8 && (s.op.isExp() || s.yBytes <= s.Bits/8)
	return !s.usesMultiplier() || !s.Shared || !fits && !s.fixedBase
}

// edgeSamples has an edgeSample for each modulus, or one for all if they need not be shared.
func (s shape) edgeSamples() []program.Sample {
	moduli, yBytes := s.sampleModuli(), s.yBytes
	switch {
	case s.sharedExponent:
		yBytes = min(yBytes, modexp.WidestSlidingFrom/8)
	case s.fixedBase:
		yBytes = min(yBytes, modexp.CombSampleBytes)
	case s.op.isExp():
		yBytes = min(yBytes, briefExponent)
	}
	if !s.Shared {
		return []program.Sample{s.edgeSample(moduli, yBytes)}
	}
	samples := []program.Sample{s.edgeSample(moduli[:1], yBytes)}
	if s.op.isExp() { // the first has covered the exponent loop
		yBytes = min(yBytes, 1)
	}
	for i := 1; i < len(moduli); i++ {
		samples = append(samples, s.edgeSample(moduli[i:i+1], yBytes))
	}
	return samples
}

// sampleModuli returns a random modulus of full length, and then those that take rarer paths: one
// that fills every limb, one of under a word, and one that RNS needs other bases for.
func (s shape) sampleModuli() [][]byte {
	size := s.Bits / 8
	if s.Bits == modexp.P224Bits {
		return [][]byte{p224}
	}
	moduli := [][]byte{program.SampleOdd(0, size), bytes.Repeat([]byte{0xff}, size), make([]byte, size)}
	moduli[2][size-1] = 45
	if s.usesMultiplier() {
		moduli = append(moduli, modexp.UnluckyModulus(size))
	}
	if s.evenBytes == 0 {
		return moduli
	}
	// The first has nearly as many trailing zeros as the shape allows, and the others a few.
	zeros := min(8*s.evenBytes, s.Bits) - 3
	for _, m := range moduli {
		x := new(big.Int).SetBytes(m)
		x.Rsh(x, uint(max(0, x.BitLen()+zeros-s.Bits))).SetBit(x, 0, 1)
		x.Lsh(x, uint(zeros)).FillBytes(m)
		zeros = 2
	}
	return moduli
}

// edgeSample has, for each modulus, random operands and those at the ends of their range.
func (s shape) edgeSample(moduli [][]byte, yBytes int) program.Sample {
	x, y, m := new(batch.Batch), new(batch.Batch), new(batch.Batch)
	for i, modulus := range moduli {
		ones := func(n int) []byte { return bytes.Repeat([]byte{0xff}, n) }
		random := func(seed int) []byte { return program.SampleBytes(8*i+seed, yBytes) }
		pairs := [][2][]byte{
			{program.SampleOdd(8*i+1, s.xBytes), random(2)},
			{ones(s.xBytes), ones(yBytes)},
			{modulus, random(3)},
		}
		if i == 0 {
			pairs = append(pairs, [][2][]byte{{program.SampleOdd(4, s.xBytes), random(5)}, {{1}, random(6)}, {{7}, nil}, {nil, nil}, {modulus, nil}}...)
		}
		for _, pair := range pairs {
			x.Append(pair[0])
			y.Append(pair[1])
			m.Append(modulus)
		}
	}
	if s.sharedExponent && yBytes > 0 {
		exponent := program.SampleOdd(7, yBytes)
		clear(exponent[(yBytes+1)/2:][:min(2, yBytes/2)]) // a long run of zeros takes a move of its own
		y = batch.Of(exponent)
	}
	return s.sample(x, y, m)
}

func (s shape) Typical() program.Sample {
	const items = 3
	x, y, m := new(batch.Batch), new(batch.Batch), new(batch.Batch)
	for i := range items {
		x.Append(program.SampleOdd(2*i+1, s.xBytes))
		y.Append(program.SampleBytes(2*i+2, s.yBytes))
		m.Append(s.sampleModuli()[0])
	}
	return s.sample(x, y, m)
}

// sample gives all items the first modulus, base and exponent, if the shape shares those.
func (s shape) sample(x, y, m *batch.Batch) program.Sample {
	if s.Shared {
		m = new(batch.Repeat(m.At(0), x.Len()))
	}
	if s.fixedBase {
		x = new(batch.Repeat(x.At(0), x.Len()))
	}
	if s.sharedExponent {
		y = new(batch.Repeat(y.At(0), x.Len()))
	}
	return call.Sample(newOperation(s.op, x, y, m), s, x.Len())
}
