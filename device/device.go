// Package device opens the processor that pkgpu's operations run on, and holds the types that
// they share: [Batch] for inputs and outputs, and [BatchError] for items that fail.
//
// Every operation takes a context. Cancelling it ends the call without waiting for the GPU,
// and nothing touches the call's batches once it has returned. A panic on one of pkgpu's own
// goroutines, such as in a registered hash, becomes the call's error.
//
// pkgpu is not a FIPS 140 module, and GODEBUG=fips140=only does not make it one.
package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Kind is a kind of processor.
type Kind string

const (
	// Auto is a hardware GPU if there is one, else the CPU; never a software adapter. Beside a
	// GPU, the CPU takes batches that are too small to gain, work that arrives while a kernel
	// compiles, and work that the GPU fails at. No other kind ever falls back.
	Auto Kind = "auto"
	// Hardware is a real GPU.
	Hardware Kind = "hardware"
	// Software is a driver that runs shaders on the CPU, slowly. It is meant for tests.
	Software Kind = "software"
	// CPU is Go code on all cores. It needs no native library.
	CPU Kind = "cpu"
)

// Arithmetic is the set of instructions that shaders multiply with. All give the same bytes.
type Arithmetic string

const (
	// Portable is core WGSL, with 32-bit integers and emulated carries.
	Portable Arithmetic = "portable"
	// Wide needs 64-bit integers, and also uses subgroups and 64-bit floats where they help.
	Wide Arithmetic = "wide"
)

// Options selects a device. The zero value is the best one available.
//
// Setting Name, Arithmetic or Method forces work onto the adapter, even under [Auto].
type Options struct {
	// Kind defaults to Auto.
	Kind Kind
	// Name is a part of the adapter's name, in any case. Under Auto it may name a software adapter.
	Name string
	// Arithmetic defaults to Wide where the adapter has it.
	Arithmetic Arithmetic
	// Method is as for [Device.WithMethod].
	Method string
	// LibraryPath is the file of wgpu-native. By default it is PKGPU_WGPU_LIBRARY, or found
	// beside the executable, in the cache that [Install] fills, or in the system's folders.
	LibraryPath string
	// MemoryLimit bounds the bytes of device memory that batches stream through. The default
	// is 256 MiB and the least is 8 MiB.
	MemoryLimit int
}

// Device is an open processor. It is safe for concurrent use.
type Device struct{ opened }

type opened = hidden.Embedded[engine.Handle]

func deviceOf(h engine.Handle) *Device {
	d := new(Device)
	*hidden.In(&d.opened) = h
	return d
}

// handle returns the zero Handle, which is not open, for a nil device.
func (d *Device) handle() engine.Handle {
	if d == nil {
		return engine.Handle{}
	}
	return *hidden.In(&d.opened)
}

// Open opens a device. The options may be nil. It downloads nothing.
func Open(ctx context.Context, opts *Options) (*Device, error) {
	o := *cmp.Or(opts, &Options{})
	o.Kind, o.Method = cmp.Or(o.Kind, Auto), cmp.Or(o.Method, program.Auto)
	if err := cmp.Or(context.Cause(ctx), o.check()); err != nil {
		return nil, err
	}
	config := engine.Config{Memory: o.MemoryLimit, Fallback: o.Kind == Auto && !o.forced()}
	if o.Kind == CPU {
		return deviceOf(engine.New(config)), nil
	}
	choice := native.Choice{LibraryPath: o.LibraryPath, Name: o.Name,
		Hardware: o.Kind != Software, Software: o.Kind == Software || o.Kind == Auto && o.Name != ""}
	config.GPU, config.Info, config.NoGPU = choice.Open()
	if config.NoGPU != nil && !config.Fallback {
		return nil, config.NoGPU
	}
	if o.Arithmetic == Wide && !config.Info.Int64 {
		config.GPU.Close()
		return nil, fmt.Errorf("%s has no 64-bit integers, which the wide arithmetic needs", config.Info.Name)
	}
	config.Target = engine.TargetOf(config.Info, config.Info.Int64 && o.Arithmetic != Portable)
	return deviceOf(engine.New(config)).WithMethod(o.Method)
}

func (o *Options) forced() bool {
	return o.Name != "" || o.Arithmetic != "" || o.Method != program.Auto
}

func (o *Options) check() error {
	switch {
	case o.Kind != Auto && o.Kind != Hardware && o.Kind != Software && o.Kind != CPU:
		return fmt.Errorf("unknown kind of device %q", o.Kind)
	case o.Arithmetic != "" && o.Arithmetic != Portable && o.Arithmetic != Wide:
		return fmt.Errorf("unknown arithmetic %q", o.Arithmetic)
	case o.MemoryLimit != 0 && o.MemoryLimit < engine.MinMemory:
		return fmt.Errorf("the memory limit of %d bytes is below the least, %d", o.MemoryLimit, engine.MinMemory)
	case o.Kind == CPU && o.forced():
		return cmp.Or(engine.CheckMethod(o.Method), errors.New("the CPU device has no choice of adapter name, arithmetic or method"))
	}
	return engine.CheckMethod(o.Method)
}

// WithMethod returns a view of d that forces one method on the adapter. An operation that the
// method cannot do fails; it never uses another. The view shares d's kernels and counters, and
// closing either closes both.
//
// Exponentiation, and so RSA and DSA, has "serial", "cios", "cooperative", "rns", and
// "rns-X-Y" with X in "mrs", "bajard" and Y in "mrs", "shenoy", "kawamura". Curves have
// "ladder", "ladder7", "jacobian" and "window". The default, "auto" or "", picks by timings.
func (d *Device) WithMethod(method string) (*Device, error) {
	h, err := d.handle().WithMethod(method)
	if err != nil {
		return nil, err
	}
	return deviceOf(h), nil
}

// Close releases the device. Calls in progress, and later ones, fail with [ErrClosed].
func (d *Device) Close() error {
	if e := d.handle().Engine(); e != nil {
		e.Close()
	}
	return nil
}
