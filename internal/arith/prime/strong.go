package prime

import (
	"context"
	"crypto/subtle"
	"iter"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// With n - 1 = 2^s·d for an odd d, a round of Miller-Rabin (FIPS 186-5, B.3.1) takes z = a^d and its
// squares z_i = z^(2^i). It passes n if z_0 = 1, or z_i = -1 for some i < s. A loop to s would give
// s away, so this file decides the same without it.
//
// Once a square is 1, all later ones are. Descend bisects the first k squares, for any k >= s, and
// ends at the last that is not 1, or at z_0 if that is 1. Then n passes if and only if that is ±1:
//
//   - If z_i = -1 for some i < s <= k, it is the last that is not 1.
//   - If the search ends at z_i = -1, then i < s. For a^d has order 2^(i+1) modulo each prime factor of
//     n, so all of them are 1 mod 2^(i+1), and n is too.
//
// The bisection takes k - 1 squarings in all, in log k exponentiations.

// strides yields the exponents 2^j of a bisection of k squares. Before each, the goal is among the
// `left` squares from z on. If z_j is not 1, it is among the left - j from there on. Otherwise it
// is among the first j, which are no more.
func strides(k int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for left := k; left > 1; left -= left / 2 {
			if !yield(new(big.Int).Lsh(big.NewInt(1), uint(left/2)).Bytes()) {
				return
			}
		}
	}
}

// Descend replaces z with the last of its first k squares modulo n that is not 1, if there is one.
func Descend(b *words.Builder, m *modexp.Multiplier, n modexp.Modulus, z program.Num, k int) {
	for stride := range strides(k) {
		y := m.Power(b, modexp.SlidingWindowsVarTime(stride), modexp.Term{Modulus: n, Base: z, Factor: b.One})
		advance(b, z, y)
	}
}

// DescendOnHost is Descend on the host. z is as long as the ring's results.
func DescendOnHost(ctx context.Context, n *ring.Ring, z []byte, k int) error {
	for stride := range strides(k) {
		y, err := n.ExpVarTime(ctx, z, stride)
		if err != nil {
			return err
		}
		advanceOnHost(z, y)
		clear(y)
	}
	return nil
}

var descendKernel = kernel.New(kernel.Recipe{Name: "descend", File: "prime/descend"})

// advance sets z = y, unless y is 1.
func advance(b *words.Builder, z, y program.Num) {
	const passes = 4
	b.Add(program.Step{Kernel: descendKernel, Cost: passes * words.PassCost * z.Words}, program.Operands{"z": z, "y": y, "one": b.One})
}

func advanceOnHost(z, y []byte) {
	one := make([]byte, len(y))
	one[len(one)-1] = 1
	subtle.ConstantTimeCopy(1-subtle.ConstantTimeCompare(y, one), z, y)
}

// DescentSample tests a step of Descend by itself, on numbers that differ from 1 in one bit or none.
// No square that a round meets comes so close. One kernel serves every size, so short numbers do.
func DescentSample(s program.Shape) program.Sample {
	const size, apart = 12, 5 // bytes, and the distance of the bits that are tried
	zs, ys := new(batch.Batch), new(batch.Batch)
	add := func(y *big.Int) {
		zs.Append(program.SampleBytes(zs.Len(), size))
		ys.Append(y.FillBytes(make([]byte, size)))
	}
	one := big.NewInt(1)
	add(one)
	add(new(big.Int).SetBytes(program.SampleOdd(0, size)))
	for bit := 0; bit < 8*size; bit += apart {
		add(new(big.Int).Xor(one, new(big.Int).Lsh(one, uint(bit))))
	}

	build := func(v program.Variant) *program.Program {
		b := words.NewBuilder(v.Target)
		b.Output = b.Number(program.ValuesOf(zs, size))
		advance(b, b.Output, b.Number(program.ValuesOf(ys, size)))
		b.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
		return b.Program
	}
	onCPU := func(_ context.Context, i int, room []byte) (int, error) {
		copy(room, zs.At(i))
		advanceOnHost(room, ys.At(i))
		return size, nil
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(zs.Len()), Build: build, CPU: onCPU}, Room: size}
}
