package device_test

import (
	"context"
	"crypto"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func addMany(ctx context.Context, dev *device.Device, n int) error {
	x := device.Wrap(make([]byte, 32*n), 32)
	return field.Add(ctx, dev, testenv.Batch(), x, x, device.Repeat([]byte{7}, n))
}

// reports returns what a call of n items reports. The race detector sees any report that is late.
func reports(t *testing.T, n int, call func(context.Context) error) (all []int) {
	require.NoError(t, call(device.WithProgress(t.Context(), func(done, total int) {
		assert.Equal(t, n, total)
		all = append(all, done)
	})))
	assert.IsIncreasing(t, all)
	assert.Equal(t, n, all[len(all)-1])
	return all
}

func TestProgressRisesToTheTotal(t *testing.T) {
	const n = 50_000
	small := open(t, device.Options{ID: testenv.Adapter(t).Info().ID, MemoryLimit: 8 << 20})
	for _, dev := range []*device.Device{testenv.CPU(t), small} {
		assert.Greater(t, len(reports(t, n, func(ctx context.Context) error { return addMany(ctx, dev, n) })), 1)
	}
}

func TestProgressCoversBothPassesOfDeterministicSigning(t *testing.T) {
	const n = 400
	dev, opts := testenv.CPU(t), &curve.Options{Hash: crypto.SHA256, Deterministic: true}
	all := reports(t, n, func(ctx context.Context) error {
		return curve.P224().Sign(ctx, dev, testenv.Batch(), device.Repeat([]byte{5}, n), device.Repeat(make([]byte, 32), n), opts)
	})
	assert.True(t, slices.ContainsFunc(all, func(done int) bool { return done > n/2 && done < n-1 }), "%v", all)
}

func TestAReportMayUseTheDeviceOrCancelTheCall(t *testing.T) {
	dev := open(t, device.Options{ID: testenv.Adapter(t).Info().ID, MemoryLimit: 8 << 20})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := addMany(device.WithProgress(ctx, func(done, total int) {
		assert.Less(t, done, total)
		cancel()
		assert.NoError(t, addMany(t.Context(), dev, 1))
	}), dev, 500_000)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAPanicInAReportIsTheCallsError(t *testing.T) {
	for _, n := range []int{1, 10_000} {
		assert.ErrorContains(t, addMany(device.WithProgress(t.Context(), func(int, int) { panic("cause") }), testenv.CPU(t), n), "cause")
	}
}
