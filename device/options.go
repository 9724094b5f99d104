package device

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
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
// Setting Arithmetic or Method, or ID or Name without Prefer, forces work onto the adapter, even
// under [Auto].
type Options struct {
	// Kind defaults to Auto.
	Kind Kind
	// ID is that of an entry of [List]. Under Auto it may be a software adapter's, or the CPU's.
	ID string
	// Name is the name of an entry of List, or a part of an adapter's, in any case. Under Auto it
	// may name a software adapter.
	Name string
	// Prefer makes ID or Name a wish. If that adapter is missing, the best one of the Kind stands
	// in, and under Auto the CPU keeps its share of the work. It suits a user's stored choice.
	Prefer bool
	// Arithmetic defaults to Wide where the adapter has it, with Portable kernels wherever
	// timings show them to be faster.
	Arithmetic Arithmetic
	// Method is as for [Device.WithMethod].
	Method string
	// Isolate runs the driver in a helper process, so that the program outlives a driver that
	// aborts or hangs, and gets its GPU back after a reset. It needs [AllowIsolation].
	// In a browser, which has such a process of its own, every device is isolated.
	Isolate bool
	// Lazy makes Open return at once, under Auto with no adapter forced. The CPU then works alone
	// until it has spent 30 ms on batches, and only then is a GPU looked for. It suits a program
	// that often has little to do, since opening a GPU takes some tenths of a second.
	Lazy bool
	// LibraryPath is the file of wgpu-native. By default it is PKGPU_WGPU_LIBRARY, or found
	// beside the executable, in the cache that [Install] fills, or in the system's folders.
	LibraryPath string
	// NoStoredTimings keeps the device from reading and writing the timings by which it chooses its
	// kernels. By default they are kept for later processes, in the cache that [Install] fills. Setting
	// the variable PKGPU_NO_STORED_TIMINGS does the same.
	NoStoredTimings bool
	// MemoryLimit bounds the bytes of device memory that batches stream through. The default
	// is 256 MiB and the least is 8 MiB.
	MemoryLimit int
	// Logger, if set, hears of each adapter that opens (Info), of losses, faults and the lack of a
	// GPU (Warn), and of compiles and timings (Debug). It gets no item and no key. Its handler runs in
	// the midst of the device's work, so it must not wait for a call or for Close.
	Logger *slog.Logger
}

// settled returns a copy of the options, which may be nil, with the defaults filled in.
func (o *Options) settled() *Options {
	s := *cmp.Or(o, &Options{})
	s.Kind, s.Method = cmp.Or(s.Kind, Auto), cmp.Or(s.Method, program.Auto)
	namesCPU := strings.EqualFold(s.ID, cpuID) || s.ID == "" && isCPUName(s.Name)
	if namesCPU && (s.Kind == Auto || s.Kind == CPU) {
		s.Kind, s.ID, s.Name = CPU, "", ""
	}
	return &s
}

func (o *Options) named() bool { return o.ID != "" || o.Name != "" }

func (o *Options) forced() bool {
	return o.named() && !o.Prefer || o.Arithmetic != "" || o.Method != program.Auto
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
		return cmp.Or(engine.CheckMethod(o.Method), o.refusalOfCPU())
	}
	return cmp.Or(engine.CheckMethod(o.Method), o.checkIsolation())
}

func (o *Options) refusalOfCPU() error {
	err := errors.New("the CPU device has no choice of adapter name, arithmetic or method")
	if o.Method != program.Auto {
		return gpu.Mark(ErrMethod, err)
	}
	return gpu.Mark(ErrNoAdapter, err)
}
