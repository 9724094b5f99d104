package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The exponent loop is among the kernels of TestKernelsStaySmallEnoughToCompile. This takes the others.
func TestEveryKernelOfAMultiplierStaysSmallEnoughToCompile(t *testing.T) {
	onlyOnce(t)
	seen := map[string]bool{}
	for _, wide := range []bool{false, true} {
		for size := 1; 8*size <= modexp.MaxBits; size = modexp.Class(size)/8 + 1 {
			for _, method := range []string{program.Serial, program.CIOS, program.Cooperative} {
				variants, err := modexp.Moduli{Bits: modexp.Class(size), Shared: true}.Variants(program.Target{Wide: wide, Subgroups: wide, Float64: wide}, method)
				require.NoError(t, err)
				for _, v := range variants {
					for _, k := range v.Plan.(*modexp.Multiplier).Kernels()[1:] {
						if !seen[k.Name] {
							seen[k.Name] = true
							source, err := k.Source()
							require.NoError(t, err)
							assert.Less(t, inlinedStatements(source), 16_000, k.Name)
						}
					}
				}
			}
		}
	}
	assert.Greater(t, len(seen), 100)
}
