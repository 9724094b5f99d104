package modexp_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func TestFermatPowersInTheLayoutsOfAGPU(t *testing.T) {
	for m, shared := range gpuMultipliers(t) {
		t.Run(fmt.Sprint(m.Bits, "-", m.Name), func(t *testing.T) {
			t.Parallel()
			r := NewRandom(t)
			for _, n := range []*big.Int{Power(m.Bits, -1), Power(m.Bits-1, 1), r.Exact(m.Bits), r.Exact(m.Bits / 3)} {
				bases := []*big.Int{new(big.Int), big.NewInt(1), Int(n, -1), n, Power(m.Bits, -1), r.Runs(m.Bits), r.Exact(m.Bits)}
				for _, e := range []int{3, 65537} {
					checkOddPowers(t, m, shared, n, bases, e)
				}
			}
		})
	}
}

func checkOddPowers(t *testing.T, m *modexp.Multiplier, shared bool, n *big.Int, bases []*big.Int, e int) {
	b := words.NewBuilder(Target(t))
	modulus := m.SharedModulus(b, n.Bytes())
	if !shared {
		modulus = m.Modulus(b, func(_ int, dst []byte) error { n.FillBytes(dst); return nil })
	}
	b.Output = m.OddPowerVarTime(b, modulus, b.Number(program.Values{Size: m.Bits / 8, At: func(i int) []byte { return bases[i].Bytes() }}), e)
	out := RunProgram(t, b.Program, len(bases))
	for i, x := range bases {
		want := new(big.Int).Exp(x, big.NewInt(int64(e)), n)
		require.Equal(t, want.FillBytes(make([]byte, m.Bits/8)), out.At(i), "%#x^%d mod %#x", x, e, n)
	}
}
