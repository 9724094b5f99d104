//go:build js

package web_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestWithoutAGPUAutoGivesTheCPUAndTheReason(t *testing.T) {
	testenv.Adapter(t)
	for reason, lack := range map[string]func(t *testing.T){
		"has no WebGPU": func(t *testing.T) { define(t, "navigator.gpu", "undefined") },
		"HTTPS": func(t *testing.T) {
			define(t, "navigator.gpu", "undefined")
			define(t, "globalThis.isSecureContext", "false")
		},
		"offers no adapter": func(t *testing.T) { wrap(t, "GPU.prototype.requestAdapter", "return Promise.resolve(null)") },
		"it is rejected":    func(t *testing.T) { wrap(t, "GPU.prototype.requestAdapter", "return Promise.reject('it is rejected')") },
		"it throws":         func(t *testing.T) { wrap(t, "GPU.prototype.requestAdapter", "throw new Error('it throws')") },
		"no hardware GPU":   func(*testing.T) {},
		"it does not open": func(t *testing.T) {
			disguiseAsGPU(t)
			wrap(t, "GPUAdapter.prototype.requestDevice", "return Promise.reject(new Error('it does not open'))")
		},
	} {
		t.Run(reason, func(t *testing.T) {
			lack(t)
			dev := open(t, device.Options{})
			assert.Equal(t, device.CPU, dev.Info().Kind)
			assert.Contains(t, dev.Info().Reason, reason)
			sums(t, 10).runAndCheck(t, dev)
			_, err := device.Open(t.Context(), &device.Options{Kind: device.Hardware})
			assert.ErrorIs(t, err, device.ErrNoAdapter)
		})
	}
}

// disguiseAsGPU has pkgpu take SwiftShader for hardware.
func disguiseAsGPU(t *testing.T) {
	define(t, "GPUAdapter.prototype.info", `({vendor: "acme", architecture: "mark-2", device: "", description: ""})`)
	define(t, "GPUAdapter.prototype.isFallbackAdapter", "false")
}

func TestAnAdapterIsNamedByWhatTheBrowserTells(t *testing.T) {
	define(t, "GPUAdapter.prototype.isFallbackAdapter", "undefined")
	for told, want := range map[string]device.Info{
		`{vendor: "apple", architecture: "metal-3"}`:             {ID: "webgpu:apple:metal-3:", Name: "apple metal-3", Kind: device.Hardware},
		`{vendor: "amd", device: "0x73bf", description: "Card"}`: {ID: "webgpu:amd::0x73bf", Name: "Card", Kind: device.Hardware},
		`{vendor: "microsoft", architecture: "warp"}`:            {ID: "webgpu:microsoft:warp::software", Name: "microsoft warp", Kind: device.Software},
		`{isFallbackAdapter: true}`:                              {ID: "webgpu::::software", Name: "unnamed adapter", Kind: device.Software},
		`undefined`:                                              {ID: "webgpu:::", Name: "unnamed adapter", Kind: device.Hardware},
	} {
		define(t, "GPUAdapter.prototype.info", "("+told+")")
		list, err := device.List(t.Context(), nil)
		require.NoError(t, err)
		want.Backend, want.Arithmetic = "WebGPU", device.Portable
		assert.Equal(t, []device.Info{want}, list[:len(list)-1])
	}
}

// On a GPU the engine times its variants, and some browsers tell the time only once a frame.
func TestAGPUIsTakenAndTimedWithACoarseClock(t *testing.T) {
	const items = 20_000
	disguiseAsGPU(t)
	wrap(t, "Performance.prototype.now", "const frame = 1000 / 60; return Math.ceil(real() / frame) * frame")
	dev, w := open(t, device.Options{}), sums(t, items)
	require.Equal(t, device.Hardware, dev.Info().Kind)
	w.runAndCheck(t, call.OnAdapter(dev))
	require.NoError(t, call.Handle(dev).Engine().Settle(t.Context()))
	w.runAndCheck(t, dev)
	assert.GreaterOrEqual(t, dev.Stats().GPU, int64(items))
	assert.NoError(t, dev.Stats().LastFault)
}

func TestABrowserThatDoesNotAnswerHoldsUpNoContext(t *testing.T) {
	wrap(t, "GPU.prototype.requestAdapter", "return new Promise(() => {})")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := device.Open(ctx, nil)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAProgramForTheDesktopRunsUnchanged(t *testing.T) {
	device.AllowIsolation()
	require.NoError(t, device.Install(t.Context(), nil))
	dev := open(t, device.Options{Kind: device.Software, Isolate: true, LibraryPath: "libwgpu_native.so"})
	sums(t, 10).runAndCheck(t, dev)
	assert.Equal(t, device.Stats{GPU: 10}, dev.Stats())
}
