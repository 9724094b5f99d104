package wordbench_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func TestSingleWordMultiplications(t *testing.T) {
	for _, kernel := range wordbench.Multiplications() {
		assert.NoError(t, kernel.Run(t.Context(), call.Handle(Adapter(t)), 8192, 1, 1))
	}
}

func TestRateKernelsDoTheWorkTheyCount(t *testing.T) {
	for unit, present := range map[limb.Unit]bool{limb.U32: true, limb.F32: true, limb.U64: Target(t).Wide, limb.F64: Target(t).Float64} {
		if present {
			assert.NoError(t, wordbench.Rate(unit).Run(t.Context(), call.Handle(Adapter(t)), 64, 5, 1))
		}
	}
}
