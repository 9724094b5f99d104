package words

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// DivisionSample tests the division by itself. Its paths and its estimates depend on a modulus's
// length and leading bits, in more ways than whole operations could afford to try. One kernel
// serves every size, so short numbers do, if some outgrow the four words that its loop takes at a time.
func DivisionSample(s program.Shape) program.Sample {
	const xBytes, mBytes = 36, 20 // x fills its words and its digits exactly
	var xs, ms []*big.Int
	one := big.NewInt(1)
	for bits := 1; bits <= 8*mBytes; bits++ {
		if bits > 34 && bits%32 > 1 { // beyond a word, only the lengths at a word's end differ
			continue
		}
		top := new(big.Int).Lsh(one, uint(bits-1))
		random := new(big.Int).SetBytes(program.SampleBytes(bits, mBytes))
		for _, rest := range []*big.Int{one, big.NewInt(-1), random} {
			m := new(big.Int).Mod(rest, top)
			m.Add(m, top)
			x := new(big.Int).SetBytes(program.SampleBytes(len(xs), xBytes))
			multiple := new(big.Int).Sub(x, new(big.Int).Mod(x, m))
			below := new(big.Int).Sub(multiple, one) // an estimate that is too high shows here first
			xs, ms = append(xs, x, multiple, below), append(ms, m, m, m)
		}
	}
	m := new(big.Int).SetBytes(program.SampleOdd(0, mBytes))
	for word := range mBytes / 4 { // one word alone decides the last comparison with m
		step := new(big.Int).Lsh(one, uint(32*word))
		xs, ms = append(xs, new(big.Int).Sub(m, step), new(big.Int).Add(m, step)), append(ms, m, m)
	}
	return pairSample(s, xs, ms, xBytes, mBytes, (*Builder).Remainder, (*big.Int).Mod)
}

// ComparisonSample tests RequireEqual by itself, on numbers that differ in one word alone. A wrong
// signature differs in nearly all, and so would not show a word that is left out.
func ComparisonSample(s program.Shape) program.Sample {
	const size = 36 // two turns of the loop over four words, and a part of a third
	y := new(big.Int).SetBytes(program.SampleOdd(0, size))
	xs := []*big.Int{y}
	for word := range size / 4 {
		bit := 35 * word // at another place in each
		xs = append(xs, new(big.Int).SetBit(y, bit, y.Bit(bit)^1))
	}
	onDevice := func(b *Builder, x, y program.Num) program.Num {
		b.RequireEqual(x, y, errNoResult)
		return x
	}
	onHost := func(_, x, y *big.Int) *big.Int {
		if x.Cmp(y) != 0 {
			return nil
		}
		return x
	}
	return pairSample(s, xs, slices.Repeat([]*big.Int{y}, len(xs)), size, size, onDevice, onHost)
}

var errNoResult = errors.New("no result")

// InverseSample returns a sample for any shape whose program inverts. Random numbers need only nine
// tenths of the steps, and may get by with a wrong δ. Numbers with long runs of equal bits do not.
func InverseSample(s program.Shape) program.Sample {
	const size, items = 32, 48
	one := big.NewInt(1)
	power := func(n int) *big.Int { return new(big.Int).Lsh(one, uint(n)) }
	var xs, ms []*big.Int
	for i := range items {
		m, bit := new(big.Int).SetBytes(program.SampleOdd(i, size)), power(8*size-1-5*i)
		x := [...]*big.Int{bit, new(big.Int).Sub(m, bit), new(big.Int).Sub(bit, one), new(big.Int).SetBytes(program.SampleBytes(items+i, size))}[i%4]
		switch i % 3 {
		case 1:
			m.Sub(power(8*size), power(3*i)).Sub(m, one)
		case 2:
			m.Add(power(8*size-1), power(3*i)).Add(m, one)
		}
		xs, ms = append(xs, x), append(ms, m)
	}
	inverse := func(b *Builder, x, m program.Num) program.Num { return b.Inverse(x, m, errNoResult) }
	return pairSample(s, xs, ms, size, size, inverse, (*big.Int).ModInverse)
}

// pairSample applies a function to each number and its modulus. On the host, nil means errNoResult.
func pairSample(s program.Shape, xs, ms []*big.Int, xBytes, mBytes int,
	onDevice func(b *Builder, x, m program.Num) program.Num, onHost func(z, x, m *big.Int) *big.Int) program.Sample {
	build := func(v program.Variant) *program.Program {
		b := NewBuilder(v.Target)
		x := b.Number(program.Values{Size: xBytes, At: func(i int) []byte { return xs[i].Bytes() }})
		m := b.Number(program.Values{Size: mBytes, At: func(i int) []byte { return ms[i].Bytes() }})
		b.Output = onDevice(b, x, m)
		b.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
		return b.Program
	}
	onCPU := func(_ context.Context, i int, room []byte) (int, error) {
		result := onHost(new(big.Int), xs[i], ms[i])
		if result == nil {
			return 0, errNoResult
		}
		return len(result.FillBytes(room)), nil
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(len(xs)), Build: build, CPU: onCPU}, Room: mBytes}
}
