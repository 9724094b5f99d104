package device_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func open(t *testing.T, o device.Options) *device.Device {
	dev, err := device.Open(t.Context(), &o)
	require.NoError(t, err, "%+v", o)
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func addOnce(t *testing.T, dev *device.Device) {
	out := testenv.Batch()
	require.NoError(t, field.Add(t.Context(), dev, out, testenv.Batch([]byte{5}), testenv.Batch([]byte{4}), testenv.Batch([]byte{7})))
	require.Equal(t, []byte{2}, out.Bytes())
}

func TestEveryListedDeviceOpens(t *testing.T) {
	testenv.Adapter(t)
	list, err := device.List(t.Context(), nil)
	require.NoError(t, err)
	for _, info := range list {
		assert.Equal(t, info, open(t, device.Options{ID: info.ID}).Info())
		assert.Equal(t, info, open(t, device.Options{Kind: info.Kind, ID: info.ID, Name: info.Name, Arithmetic: info.Arithmetic}).Info())
		assert.Equal(t, info.Name, open(t, device.Options{Name: info.Name}).Info().Name)
		assert.Equal(t, info.Name, open(t, device.Options{Kind: info.Kind, Name: info.Name}).Info().Name)
	}
	_, err = device.Open(t.Context(), &device.Options{ID: "vulkan:ffff:ffff:9"})
	assert.ErrorIs(t, err, device.ErrNoAdapter)
}

func TestAChosenMethodSaysWhyItNeedsAnAdapter(t *testing.T) {
	_, err := device.Open(t.Context(), &device.Options{Method: "window", LibraryPath: "missing"})
	assert.ErrorIs(t, err, device.ErrNoLibrary)
	assert.ErrorContains(t, err, "a chosen method or arithmetic needs a GPU")
}

func TestAPreferredAdapterKeepsTheFallback(t *testing.T) {
	tested := testenv.Adapter(t).Info()
	dev := open(t, device.Options{ID: tested.ID, Prefer: true})
	assert.Equal(t, tested.ID, dev.Info().ID)
	addOnce(t, dev)
	assert.Equal(t, device.Stats{CPUSmall: 1}, dev.Stats())

	best := open(t, device.Options{}).Info()
	assert.Equal(t, best.ID, open(t, device.Options{ID: "unplugged", Prefer: true}).Info().ID)
	assert.Equal(t, best.ID, open(t, device.Options{Name: "unplugged", Prefer: true}).Info().ID)
}

func TestAnUnfitMethodCanBeMatched(t *testing.T) {
	_, err := device.Open(t.Context(), &device.Options{Method: "abacus"})
	assert.ErrorIs(t, err, device.ErrMethod)
	_, err = device.Open(t.Context(), &device.Options{Kind: device.CPU, Method: "rns"})
	assert.ErrorIs(t, err, device.ErrMethod)
	_, err = testenv.CPU(t).WithMethod("rns")
	assert.ErrorIs(t, err, device.ErrMethod)
	dev, err := testenv.Adapter(t).WithMethod("rns")
	require.NoError(t, err)
	assert.ErrorIs(t, curve.P224().PublicKeys(t.Context(), dev, testenv.Batch(), testenv.Batch([]byte{1})), device.ErrMethod)
}

func TestTheLoggerHearsWhatTheDeviceDoes(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	open(t, device.Options{LibraryPath: "missing", Logger: logger})
	assert.Regexp(t, `level=WARN msg="pkgpu: no GPU.*missing`, log.String())

	tested := testenv.Adapter(t).Info()
	dev := open(t, device.Options{ID: tested.ID, Logger: logger})
	addOnce(t, dev)
	require.NoError(t, dev.Close())
	assert.Regexp(t, `level=INFO msg="pkgpu: adapter opened" .*id=`+tested.ID, log.String())
	assert.Regexp(t, `level=DEBUG msg="pkgpu: variant compiled and tested" operation=`, log.String())
}

func TestAForcedMethodNeverRunsOnALazyDevicesCPU(t *testing.T) {
	dev := open(t, device.Options{Lazy: true, LibraryPath: "missing"})
	forced, err := dev.WithMethod("rns")
	require.NoError(t, err, "there may yet be a GPU")
	one := testenv.Batch([]byte{1})
	for range 2 {
		assert.ErrorIs(t, field.Exp(t.Context(), forced, testenv.Batch(), one, one, one), device.ErrMethod)
	}
	assert.Zero(t, dev.Stats())
}
