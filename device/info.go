package device

import (
	"runtime"
	"strconv"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Info describes a device.
type Info struct {
	// ID tells the entries of [List] apart, equal cards too, and opens one as [Options.ID]. It
	// lasts as long as the system lists equal cards in the same order.
	ID   string
	Name string
	// Kind is Hardware, Software or CPU; never Auto.
	Kind Kind
	// Backend is "Vulkan", "Metal" or "D3D12", "WebGPU" in a browser, or "Go" for the CPU.
	Backend string
	Driver  string
	// Arithmetic is empty for the CPU.
	Arithmetic Arithmetic
	// Reason says why Auto took the CPU instead of a GPU, if it did.
	Reason string
}

func adapterInfo(a gpu.Info, wide bool) Info {
	info := Info{ID: a.ID, Name: a.Name, Kind: Hardware, Backend: a.Backend, Driver: a.Driver, Arithmetic: Portable}
	if a.Software {
		info.Kind = Software
	}
	if wide {
		info.Arithmetic = Wide
	}
	return info
}

const cpuID, cpuNameStart = "cpu", "CPU ("

func cpuInfo() Info {
	name := cpuNameStart + strconv.Itoa(runtime.GOMAXPROCS(0)) + " threads)"
	return Info{ID: cpuID, Name: name, Kind: CPU, Backend: "Go", Driver: runtime.Version()}
}

// isCPUName ignores the number of threads, which may have changed since the name was listed.
func isCPUName(name string) bool { return strings.HasPrefix(strings.ToUpper(name), cpuNameStart) }

// Info says what the device is. That can change: with [Options.Lazy] once an adapter is opened, and
// with [Options.Isolate] when one is opened again or cannot be. [Device.Stats] says how much of the work the device left to the CPU.
func (d *Device) Info() Info {
	e := d.handle().Engine()
	if e == nil {
		return Info{}
	}
	noGPU := e.NoGPU()
	if link := e.Link(); link != nil && (noGPU == nil || !d.handle().FallsBack()) {
		return adapterInfo(link.Info, link.Target.Wide)
	}
	info := cpuInfo()
	if noGPU != nil {
		info.Reason = noGPU.Error()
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
	// CPUCompiling counts items that ran on the CPU while their kernel compiled, or before a lazy
	// device had its adapter.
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
