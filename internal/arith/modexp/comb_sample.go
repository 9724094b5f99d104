package modexp

import (
	"bytes"
	"context"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// CombSampleBytes is a length of exponent, for samples, that takes every table, and has a first, a
// middle and a last column.
const CombSampleBytes = 24

// CombSamples tests FixedPower by itself, for a shape whose plans are multipliers of a size class.
// A scheme's own samples have few bases, and may not be free to choose their exponents.
func CombSamples(s program.Shape, bits int) []program.Sample {
	modulus, full := program.SampleOdd(0, bits/8), bytes.Repeat([]byte{0xff}, bits/8)
	if bits == P224Bits {
		modulus, full = P224.Bytes(), P224.Bytes()
	}
	var everyEntry [][]byte // of two tables
	for d := range byte(1 << combTeeth) {
		everyEntry = append(everyEntry, []byte{d<<combTeeth | (d+5)%(1<<combTeeth)})
	}
	return []program.Sample{
		combSample(s, program.SampleBytes(1, bits/8), full, everyEntry),
		combSample(s, program.SampleBytes(2, bits/8), modulus, [][]byte{{1}}),
	}
}

// combSample takes exponents of one byte.
func combSample(s program.Shape, base, modulus []byte, exponents [][]byte) program.Sample {
	build := func(v program.Variant) *program.Program {
		b, m := words.NewBuilder(v.Target), v.Plan.(*Multiplier)
		exponent := b.Number(program.Values{Size: 1, At: func(i int) []byte { return exponents[i] }})
		b.Output = m.FixedPower(b, FixedBase{Base: base, Modulus: modulus, Bits: 8, UsualBits: 8}, exponent)
		b.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
		return b.Program
	}
	onCPU := func(_ context.Context, i int, room []byte) (int, error) {
		g, e, m := new(big.Int).SetBytes(base), new(big.Int).SetBytes(exponents[i]), new(big.Int).SetBytes(modulus)
		return len(g.Exp(g, e, m).FillBytes(room)), nil
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(len(exponents)), Build: build, CPU: onCPU}, Room: len(modulus)}
}
