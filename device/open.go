package device

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
)

// AllowIsolation lets the program use [Options.Isolate]. Call it first in main, or in TestMain.
//
// The helper process is the program's own executable, started again with no arguments. There
// AllowIsolation serves the device and never returns, so the helper runs the program's package
// initialisation and nothing else of it. In any other process it returns at once.
func AllowIsolation() { allowIsolation() }

// Open opens a device. The options may be nil. It downloads nothing.
//
// In a browser it takes the browser's WebGPU. There Open and every operation wait for the event loop,
// so a function that JavaScript calls must leave them to a goroutine, as it must an HTTP request.
func Open(ctx context.Context, opts *Options) (*Device, error) {
	o := opts.settled()
	if err := cmp.Or(context.Cause(ctx), o.check()); err != nil {
		return nil, err
	}
	config := engine.Config{Memory: o.MemoryLimit, Fallback: o.Kind == Auto && !o.forced(), Logger: o.Logger, Timings: o.timingsFolder()}
	if o.Kind == CPU {
		return deviceOf(engine.New(config)), nil
	}
	if absolute, err := filepath.Abs(o.LibraryPath); err == nil && o.LibraryPath != "" {
		o.LibraryPath = absolute // a later helper may start in another working directory
	}

	if o.isolates() {
		config.Reopen = o.openAdapter
	}
	if o.Lazy && config.Fallback {
		config.Deferred = o.openAdapter
		return deviceOf(engine.New(config)), nil
	}
	config.Adapter, config.NoGPU = o.openAdapter(ctx)
	if config.NoGPU != nil && (!config.Fallback || ctx.Err() != nil) {
		if o.Kind == Auto && !o.named() && ctx.Err() == nil {
			return nil, fmt.Errorf("a chosen method or arithmetic needs a GPU, or the software device: %w", config.NoGPU)
		}
		return nil, config.NoGPU
	}
	return deviceOf(engine.New(config)).WithMethod(o.Method)
}

func (o *Options) openAdapter(ctx context.Context) (engine.Adapter, error) {
	choice := native.Choice{LibraryPath: o.LibraryPath, ID: o.ID, Name: o.Name, Prefer: o.Prefer,
		Hardware: o.Kind != Software, Software: o.Kind == Software || o.Kind == Auto && o.named()}
	adapter, info, err := o.openChoice(ctx, choice)
	if err != nil {
		return engine.Adapter{}, err
	}
	if o.Arithmetic == Wide && !info.Int64 {
		adapter.Close()
		return engine.Adapter{}, gpu.Mark(ErrNoAdapter, fmt.Errorf("%s has no 64-bit integers, which the wide arithmetic needs", info.Name))
	}
	if o.Logger != nil && !choice.Names(info) {
		o.Logger.Warn("pkgpu: the preferred adapter cannot be used", "id", o.ID, "name", o.Name)
	}
	wide := info.Int64 && o.Arithmetic != Portable
	return engine.Adapter{GPU: adapter, Info: info, Target: engine.TargetOf(info, wide),
		TryPortable: wide && o.Arithmetic == "" && !info.Software}, nil // a software adapter is not timed
}

// List returns the adapters, best first, and then the CPU. Each opens by its ID. Of the options,
// which may be nil, it uses only LibraryPath and Isolate. If no adapter can be listed, as without
// wgpu-native, it returns the CPU and the error.
func List(ctx context.Context, opts *Options) ([]Info, error) {
	o := opts.settled()
	if err := cmp.Or(context.Cause(ctx), o.checkIsolation()); err != nil {
		return nil, err
	}
	adapters, err := o.listAdapters(ctx)
	var list []Info
	for _, a := range adapters {
		list = append(list, adapterInfo(a, a.Int64))
	}
	return append(list, cpuInfo()), err
}
