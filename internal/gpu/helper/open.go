package helper

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

// allowed is set by Allow. Without it a helper would run the program itself, and start another.
var allowed atomic.Bool

// CheckAllowed fails unless the program has called [Allow].
func CheckAllowed() error {
	if !allowed.Load() {
		return errors.New("the option Isolate needs a call of device.AllowIsolation at the start of main")
	}
	return nil
}

// List describes the adapters that a helper finds, best first.
func List(ctx context.Context, libraryPath string) ([]gpu.Info, error) {
	d, err := start(Panes{})
	if err != nil {
		return nil, err
	}
	defer d.Abandon()
	listed, err := d.ask(ctx, "list the adapters", d.limits.open, func(t ticket) request { return listRequest{t, libraryPath} })
	return listed.Adapters, withSuspects(err, libraryPath)
}

// Open opens an adapter in a new helper.
func Open(ctx context.Context, choice native.Choice, panes Panes) (gpu.Device, gpu.Info, error) {
	d, err := start(panes)
	if err != nil {
		return nil, gpu.Info{}, err
	}
	opened, err := d.ask(ctx, "open an adapter", d.limits.open, func(t ticket) request { return openRequest{t, choice, panes} })
	if err != nil {
		d.Abandon()
		return nil, gpu.Info{}, withSuspects(err, choice.LibraryPath)
	}
	return d, opened.Adapters[0], nil
}

// withSuspects names the file that may have ended a helper before it had an adapter.
func withSuspects(err error, libraryPath string) error {
	if !errors.Is(err, gpu.ErrLost) {
		return err
	}
	if paths, _ := setup.Libraries(libraryPath); len(paths) > 0 {
		return fmt.Errorf("%w (it was to load %s and the drivers)", err, paths[0])
	}
	return err
}

func start(panes Panes) (*device, error) {
	if err := CheckAllowed(); err != nil {
		return nil, err
	}
	file, memory, err := newMemory(panes.total())
	if err != nil {
		return nil, gpu.Mark(gpu.ErrLost, fmt.Errorf("cannot make memory to share with the helper process: %w", err))
	}
	defer closeAll(file)
	c, err := connect(file)
	if err != nil {
		unmapMemory(memory)
		return nil, err
	}
	return newDevice(c, memory, panes), nil
}
