package words

import (
	"context"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// DivisionSample tests the division by itself. Its paths and its estimates depend on a modulus's
// length and leading bits, in more ways than whole operations could afford to try. One kernel
// serves every size, so short numbers do.
func DivisionSample(s program.Shape) program.Sample {
	const xBytes, mBytes = 24, 12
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

	build := func(v program.Variant) *program.Program {
		b := NewBuilder(v.Target)
		x := b.Number(program.Values{Size: xBytes, At: func(i int) []byte { return xs[i].Bytes() }})
		m := b.Number(program.Values{Size: mBytes, At: func(i int) []byte { return ms[i].Bytes() }})
		b.Output = b.Remainder(x, m)
		b.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
		return b.Program
	}
	onCPU := func(_ context.Context, i int, room []byte) (int, error) {
		return len(new(big.Int).Mod(xs[i], ms[i]).FillBytes(room)), nil
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(len(xs)), Build: build, CPU: onCPU}, Room: mBytes}
}
