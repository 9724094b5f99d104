//go:build js

package web_test

import (
	"fmt"
	"syscall/js"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/browser"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// watchDevices keeps the latest GPUDevice in the global `latest`.
func watchDevices(t *testing.T) {
	wrap(t, "GPUAdapter.prototype.requestDevice", "return real().then(d => globalThis.latest = d)")
}

// strike runs a statement before the nth call of a method from now.
func strike(t *testing.T, method string, nth int, mishap string) {
	eval("globalThis.calls = 0")
	wrap(t, method, fmt.Sprintf("if (++calls === %d) { %s } return real()", nth, mishap))
}

const (
	loss      = "latest.destroy()"
	exception = "throw new RangeError('no memory')"
	invalid   = "latest.createBuffer({size: 4, usage: 0})"
)

func TestEveryMishapAtEveryStage(t *testing.T) {
	watchDevices(t)
	w := sums(t, 3000) // several chunks
	for _, stage := range []struct {
		method  string
		nth     int
		mishaps []string
	}{
		{"GPUDevice.prototype.createComputePipelineAsync", 2, []string{loss}},
		{"GPUDevice.prototype.createBuffer", 3, []string{loss, exception, invalid}},
		{"GPUQueue.prototype.submit", 1, []string{loss, exception, invalid}},
		{"GPUQueue.prototype.submit", 8, []string{loss}},
		{"GPUBuffer.prototype.mapAsync", 2, []string{loss, exception}},
		{"GPUBuffer.prototype.mapAsync", 11, []string{loss}},
		{"GPUBuffer.prototype.getMappedRange", 8, []string{loss, exception}},
	} {
		for _, mishap := range stage.mishaps {
			t.Run(fmt.Sprint(stage.method, stage.nth, mishap), func(t *testing.T) {
				dev := forced(t)
				strike(t, stage.method, stage.nth, mishap)
				w.runAndCheck(t, dev)
				assert.ErrorIs(t, dev.Stats().LastFault, device.ErrLost)
				assert.Equal(t, device.Stats{GPU: 3000, LastFault: dev.Stats().LastFault}, dev.Stats())
			})
		}
	}
}

func TestADeviceThatIsAlwaysLost(t *testing.T) {
	watchDevices(t)
	w, onAdapter, auto := powers(t, 200), forced(t), open(t, device.Options{ID: testenv.Adapter(t).Info().ID, Prefer: true})
	t.Run("fails only a forced call", func(t *testing.T) {
		wrap(t, "GPUQueue.prototype.submit", exception)
		assert.ErrorIs(t, sums(t, 10).run(t.Context(), onAdapter), device.ErrLost)
		for auto.Stats().CPUFault == 0 { // until then its kernel compiles
			w.runAndCheck(t, auto)
		}
		assert.Zero(t, auto.Stats().GPU)
	})
	sums(t, 10).runAndCheck(t, onAdapter)
}

func TestACrashOfTheGPUProcessLosesNoItem(t *testing.T) {
	dev, w := forced(t), powers(t, 1000)
	powers(t, 1).runAndCheck(t, dev)
	crashed := false
	ctx := device.WithProgress(t.Context(), func(int, int) {
		if !crashed {
			crashed = true
			_, err := browser.Await(t.Context(), js.Global(), "crashGPUProcess")
			assert.NoError(t, err)
		}
	})
	require.NoError(t, w.run(ctx, dev))
	w.check(t)
	w.runAndCheck(t, dev)
	assert.ErrorIs(t, dev.Stats().LastFault, device.ErrLost)
}
