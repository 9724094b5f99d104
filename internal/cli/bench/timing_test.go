package bench

import (
	"crypto"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// The expected figures are from Python's statistics module.
func TestAnInterruptionHidesNoDifference(t *testing.T) {
	quick := []float64{10, 11, 12, 10, 11, 12, 10, 11, 12, 11}
	slow := []float64{14, 15, 16, 14, 15, 16, 14, 15, 15, 900}
	judged := func(a, b []float64) (leak Leak) {
		leak.FixedMS, leak.RandomMS, leak.T = judge([classes][]float64{fixed: slices.Clone(a), random: slices.Clone(b)})
		return leak
	}
	leak := judged(quick, slow)
	assert.InDeltaSlice(t, []float64{11, 14.888889, -10.601194}, []float64{leak.FixedMS, leak.RandomMS, leak.T}, 1e-6)
	assert.True(t, leak.Differs())
	assert.True(t, judged(slow, quick).Differs())
	assert.False(t, judged(quick, append(quick[:9:9], 900)).Differs())
	assert.False(t, Leak{T: 4.5}.Differs())
	assert.True(t, Leak{T: 4.51}.Differs())
}

func TestTheNonceTestsTimeTheirKernelAlone(t *testing.T) {
	tests, err := (&Meter{Device: testenv.CPU(t)}).secretTests(t.Context())
	require.NoError(t, err)
	tests = slices.DeleteFunc(tests, func(test secretTest) bool { return test.only == "" })
	require.Len(t, tests, 2, "one for each family of SHA-2")
	trace, err := tests[0].sample(t.Context(), testenv.Adapter(t), fixed)
	require.NoError(t, err)
	took, err := tests[0].timeIn(trace)
	require.NoError(t, err)
	require.Contains(t, trace.Kernels, "rfc6979-sha256")
	assert.Equal(t, trace.Kernels["rfc6979-sha256"], took)
}

func TestATestWhoseKernelDidNotRunGivesNoVerdict(t *testing.T) {
	test := nonceTest("p256", curve.P256(), crypto.SHA256)
	test.only = "another"
	_, err := test.compare(t.Context(), testenv.Adapter(t), 2)
	assert.ErrorContains(t, err, "no kernel to time")
}
