//go:build pkgpu_nogpu || !(js || ((linux || darwin || windows) && (amd64 || arm64)))

package native

import (
	"errors"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Linked reports whether this build has the binding.
const Linked = false

const adviceOnHardware = ""

func skippedDrivers() error { return nil }

func enumerate(string) ([]gpu.Adapter, func(), error) {
	return nil, nil, gpu.Mark(gpu.ErrNoAdapter,
		errors.New("this program was built without GPU support (the tag pkgpu_nogpu, or an unsupported platform)"))
}
