package device

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strconv"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

// Info describes a device.
type Info struct {
	Name string
	// Kind is Hardware, Software or CPU; never Auto.
	Kind Kind
	// Backend is "Vulkan", "Metal" or "D3D12", or "Go" for the CPU.
	Backend string
	Driver  string
	// Arithmetic is empty for the CPU.
	Arithmetic Arithmetic
	// Reason says why Auto took the CPU instead of a GPU, if it did.
	Reason string
}

func adapterInfo(a gpu.Info, wide bool) Info {
	info := Info{Name: a.Name, Kind: Hardware, Backend: a.Backend, Driver: a.Driver, Arithmetic: Portable}
	if a.Software {
		info.Kind = Software
	}
	if wide {
		info.Arithmetic = Wide
	}
	return info
}

func cpuInfo() Info {
	return Info{Name: "CPU (" + strconv.Itoa(runtime.GOMAXPROCS(0)) + " threads)", Kind: CPU, Backend: "Go", Driver: runtime.Version()}
}

// Info says what the device is. [Device.Stats] says how much of the work it left to the CPU.
func (d *Device) Info() Info {
	e := d.handle().Engine()
	switch {
	case e == nil:
		return Info{}
	case e.GPU != nil:
		return adapterInfo(e.Info, e.Target.Wide)
	}
	info := cpuInfo()
	if e.NoGPU != nil {
		info.Reason = e.NoGPU.Error()
	}
	return info
}

// Stats counts the items of a device's calls by where they ran, and why. An operation with
// several stages, such as deterministic signing, which also verifies, counts an item once for each.
type Stats struct {
	// GPU counts items that ran on the adapter.
	GPU int64
	// CPUDevice counts items that ran on the CPU because the device has no adapter.
	CPUDevice int64
	// CPUSmall counts items of batches too small to gain from the GPU.
	CPUSmall int64
	// CPUCompiling counts items that ran on the CPU while their kernel compiled.
	CPUCompiling int64
	// CPUFault counts items that ran on the CPU because the GPU had failed.
	CPUFault int64
	// LastFault is the GPU's latest failure, or nil.
	LastFault error
}

// Stats returns the counts since Open.
func (d *Device) Stats() Stats {
	if e := d.handle().Engine(); e != nil {
		return Stats(e.Stats())
	}
	return Stats{}
}

// List returns the adapters, best first, and then the CPU. Of the options, which may be nil, it
// uses only LibraryPath. If wgpu-native cannot be loaded it returns the CPU and the error.
func List(ctx context.Context, opts *Options) ([]Info, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	adapters, release, err := native.Adapters(cmp.Or(opts, &Options{}).LibraryPath)
	var list []Info
	if err == nil {
		defer release()
		for _, a := range adapters {
			list = append(list, adapterInfo(a.Info, a.Int64))
		}
	}
	return append(list, cpuInfo()), err
}

// InstallOptions says what [Install] adds.
type InstallOptions struct {
	// Software also installs the Vulkan loader, SwiftShader and lavapipe, on Linux.
	Software bool
	// Offline forbids downloads, so only what the system already has is used.
	Offline bool
	// Log, if set, is told of each download before it starts.
	Log io.Writer
}

// Install downloads wgpu-native into the user's cache (or PKGPU_CACHE), unless it is there. It
// is the only function of pkgpu that uses the network. It needs no root, and is safe to run
// from several processes at once. The options may be nil.
func Install(ctx context.Context, opts *InstallOptions) error {
	return setup.Install(ctx, setup.Options(*cmp.Or(opts, &InstallOptions{})))
}
