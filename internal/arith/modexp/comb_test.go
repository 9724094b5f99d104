package modexp_test

import (
	"bytes"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func fixedPowers(t *testing.T, m *modexp.Multiplier, f modexp.FixedBase, exponents [][]byte) *program.Program {
	b := words.NewBuilder(Target(t))
	b.Output = m.FixedPower(b, f, b.Number(program.Values{Size: f.Bits / 8, At: func(i int) []byte { return exponents[i] }}))
	return b.Program
}

// One cache serves all the multipliers of a size, as a DSA key's does.
func TestCombsInTheLayoutsOfAGPU(t *testing.T) {
	const size = 9
	r, bases := NewRandom(t), map[int][]modexp.FixedBase{}
	exponents := [][]byte{nil, {1}, bytes.Repeat([]byte{0xff}, size), r.Bytes(size), r.Bytes(size)}
	for bits := 256; bits <= modexp.MaxBits; bits += 256 {
		for _, modulus := range []*big.Int{Power(bits, -1), r.Exact(bits), r.Exact(bits / 3)} {
			bases[bits] = append(bases[bits],
				modexp.FixedBase{Base: r.Runs(bits + 8).Bytes(), Modulus: modulus.Bytes(), Bits: 8 * size, UsualBits: 8 * size, Cache: new(modexp.CombCache)})
		}
	}
	for m := range gpuMultipliers(t) {
		t.Run(fmt.Sprint(m.Bits, "-", m.Name), func(t *testing.T) {
			t.Parallel()
			for _, f := range bases[m.Bits] {
				out := RunProgram(t, fixedPowers(t, m, f, exponents), len(exponents))
				for i, e := range exponents {
					want := new(big.Int).SetBytes(f.Base)
					want.Exp(want, new(big.Int).SetBytes(e), new(big.Int).SetBytes(f.Modulus))
					require.Equal(t, want.FillBytes(make([]byte, m.Bits/8)), out.At(i), "%x^%x mod %x", f.Base, e, f.Modulus)
				}
			}
		})
	}
}

func TestACombTakesAQuarterOfTheProducts(t *testing.T) {
	const bits = 2048
	r := NewRandom(t)
	m := modexp.Moduli{Bits: bits, Shared: true}.Plain(program.Target{Wide: true, Subgroups: true}).Plan.(*modexp.Multiplier)
	f := modexp.FixedBase{Base: r.Bytes(bits / 8), Modulus: r.Exact(bits).Bytes(), Bits: bits, UsualBits: bits}
	comb, windows := words.NewBuilder(program.Target{}), words.NewBuilder(program.Target{})
	m.FixedPower(comb, f, comb.One)
	m.Power(windows, m.FixedWindows(bits, bits), modexp.Term{Modulus: m.SharedModulus(windows, f.Modulus)})
	assert.InDelta(t, 0.25, float64(comb.Program.Products)/float64(windows.Program.Products), 0.02)
}
