//go:build !pkgpu_nogpu

package native

import (
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/web"
)

// Linked reports whether this build has the binding. In a browser that is the browser's own WebGPU.
const Linked = true

const adviceOnHardware = "is the browser's hardware acceleration on?"

func enumerate(string) ([]gpu.Adapter, func(), error) {
	all, err := web.Adapters()
	return all, func() {}, err
}

func skippedDrivers() error { return nil }
