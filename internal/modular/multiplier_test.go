package modular_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/job"
	"github.com/pkgpu/pkgpu/internal/limb"
	"github.com/pkgpu/pkgpu/internal/modular"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// TestLimbPatterns drives multipliers with chosen limbs: with R mod m in place of R², a base
// enters the squarings as it is. It takes the layouts that a GPU gets on any adapter.
func TestLimbPatterns(t *testing.T) {
	target := Target(t)
	software := target.Software
	target.Software = false
	var multipliers []*modular.Multiplier
	sizes := []int{256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192}
	if !Full(Adapter(t)) {
		sizes = []int{256}
		if target.Float64 {
			multipliers = append(multipliers, modular.InRegisters(target, limb.Layout{Bits: 1024, Unit: limb.F64, Width: limb.FloatWidth, Lanes: 4, SquareSegments: 6}, true, 4))
		}
		multipliers = append(multipliers, modular.InRegisters(target, limb.Layout{Bits: 512, Unit: limb.U32, Width: 14, Lanes: 2, SquareSegments: 3, Unroll: 2}, false, 4))
	}
	for _, bits := range sizes {
		for _, method := range []string{job.Serial, job.Cooperative, job.RNS} {
			variants, _ := modular.Shape{Bits: bits}.Variants(target, method)
			for _, v := range variants {
				if !software || bits <= 1024 { // larger ones need wider subgroups
					multipliers = append(multipliers, v.Plan.(*modular.Multiplier))
				}
			}
		}
	}
	for _, m := range multipliers {
		t.Run(fmt.Sprint(m.Bits, "-", m.Name), func(t *testing.T) {
			t.Parallel()
			r, b := NewRandom(t), modular.NewBuilder(target.Wide)
			radix := new(big.Int).SetBytes(b.Radix(m))
			var cases [][3]*big.Int
			for _, modulus := range []*big.Int{Power(m.Bits, -1), Power(m.Bits-1, 1), big.NewInt(3), Power(m.Bits/2, -1), r.Exact(m.Bits), new(big.Int).SetBit(r.Runs(m.Bits), 0, 1)} {
				for _, x := range []*big.Int{new(big.Int), big.NewInt(1), Int(modulus, -1), modulus, Power(m.Bits, -1), Power(m.Bits-1, 0), r.Runs(m.Bits), r.Runs(m.Bits)} {
					cases = append(cases, [3]*big.Int{modulus, x, new(big.Int).Mod(radix, modulus)})
				}
			}
			add := func(k int) job.Num {
				return b.Add(job.Operand{Size: m.Bits / 8, At: func(i int) []byte { return cases[i][k].Bytes() }})
			}
			x := add(1)
			b.Output = b.Power(m, modular.SlidingVarTime([]byte{5}), modular.Term{Modulus: modular.Modulus{Num: add(0), RadixSquared: add(2)}, Base: x, Factor: x})[0]
			out := RunJob(t, b.Job, len(cases))
			for i, c := range cases {
				want := new(big.Int).Exp(new(big.Int).ModInverse(radix, c[0]), big.NewInt(5), c[0])
				want.Mul(want, new(big.Int).Exp(c[1], big.NewInt(6), c[0])).Mod(want, c[0])
				require.Equal(t, want.FillBytes(make([]byte, m.Bits/8)), out.At(i), "%#x mod %#x", c[1], c[0])
			}
		})
	}
}
