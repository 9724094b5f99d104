package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Handle is an engine with a choice of method. It is what a device.Device holds.
type Handle struct {
	engine *Engine
	method string
	pinned bool // never falls back to the CPU
}

// Engine returns the engine behind h, or nil for the zero Handle.
func (h Handle) Engine() *Engine { return h.engine }

// Method returns the forced method, or program.Auto.
func (h Handle) Method() string { return h.method }

// Check fails unless h is open.
func (h Handle) Check() error {
	if h.engine == nil {
		return errors.New("the device is nil, or did not come from device.Open")
	}
	if h.engine.life.Err() != nil {
		return ErrClosed
	}
	return nil
}

// CheckMethod fails unless method names a method.
func CheckMethod(method string) error {
	known := slices.Concat([]string{program.Auto}, program.ExpMethods, program.CurveMethods)
	if !slices.Contains(known, cmp.Or(method, program.Auto)) {
		return gpu.Mark(program.ErrMethod, fmt.Errorf("unknown method %q; the methods are %s", method, strings.Join(known, ", ")))
	}
	return nil
}

// WithMethod returns a handle on the same engine that forces a method.
func (h Handle) WithMethod(method string) (Handle, error) {
	h.method = cmp.Or(method, program.Auto)
	if err := cmp.Or(h.Check(), CheckMethod(method)); err != nil {
		return Handle{}, err
	}
	if err := h.checkMethodHasAdapter(); err != nil {
		return Handle{}, err
	}
	return h, nil
}

func (h Handle) checkMethodHasAdapter() error {
	if h.method != program.Auto && !h.engine.expectsAdapter() && h.engine.Link() == nil {
		return gpu.Mark(program.ErrMethod, fmt.Errorf("the method %s needs a GPU or a software adapter, and this device is the CPU", h.method))
	}
	return nil
}

// OnAdapter returns a handle on the same engine that never falls back to the CPU.
func (h Handle) OnAdapter() Handle {
	h.pinned = true
	return h
}

// FallsBack reports whether the CPU does what the adapter cannot.
func (h Handle) FallsBack() bool { return h.engine.fallback && h.method == program.Auto && !h.pinned }
