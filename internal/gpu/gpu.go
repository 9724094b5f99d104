// Package gpu is the edge between internal/run and a WebGPU binding: the compute subset,
// with commands as plain data. Tests inject faults by wrapping a [Device].
package gpu

import (
	"regexp"
	"strings"
	"sync/atomic"
)

// Info describes an adapter.
type Info struct {
	// ID is the back end, the PCI vendor and device, and the adapter's place among its equals.
	ID                        string
	Name, Driver, Backend     string
	Software, Integrated      bool
	Int64, Float64, Subgroups bool
}

var oldMesa = regexp.MustCompile(`^Mesa (1\d|2[0-4])\.`)

// CutsLoops reports whether the driver may end all loops after 65,535 iterations in a dispatch.
func (i Info) CutsLoops() bool { return i.Software && oldMesa.MatchString(i.Driver) }

// BlocksInSubmit reports whether Submit returns only once the submission before has ended, as on lavapipe.
func (i Info) BlocksInSubmit() bool { return strings.HasPrefix(i.Name, "llvmpipe") }

// CrashesOnFloats reports whether the driver may crash while it compiles a kernel with doubles.
// RADV, Mesa's driver for AMD, does in version 25.0. Doubles are too slow on a Radeon to be missed.
func (i Info) CrashesOnFloats() bool { return strings.Contains(i.Name, "RADV") }

// Adapter is a GPU that can be opened.
type Adapter struct {
	Info
	Open func() (Device, error)
}

// Buffer and Pipeline are handles that only their Device understands.
type (
	Buffer   uintptr
	Pipeline uintptr
)

// Usage says what a buffer is for.
type Usage int

// Storage and Uniform buffers live on the device; the host maps Upload and Download buffers.
const (
	Storage Usage = iota
	Uniform
	Upload
	Download
)

// Mortal is a Device that learns of its loss without being polled.
type Mortal interface {
	// OnLoss has f called, on a goroutine of its own, once the device is lost or closed.
	OnLoss(f func(error))
}

// Device is an open adapter with WebGPU's default limits. Compile and Pause may be called from
// any goroutine at any time; the other methods need one owner at a time.
type Device interface {
	// Compile builds the entry point "main" of a WGSL module that uses [Bindings].
	Compile(source string) (Pipeline, error)
	NewBuffer(usage Usage, size int) (Buffer, error)
	Free(Buffer)
	Submit(commands []Command) (*Future, error)
	// Map asks for the first size bytes of an Upload or Download buffer. Once the future
	// has succeeded, Bytes returns them, and they stay valid until Unmap or Free.
	Map(b Buffer, size int) *Future
	Bytes(b Buffer) ([]byte, error)
	// Unmap hands a buffer back to the device, with the number of leading bytes that were written.
	Unmap(b Buffer, written int)
	// Poll resolves the futures that are due. It never waits.
	Poll() error
	// Pause waits until another Poll is worthwhile, and for a few milliseconds at most.
	Pause()
	// Handles counts the buffers, pipelines and other objects that are alive.
	Handles() int
	// Close releases the device. It does not wait for a compile.
	Close()
	// Abandon takes the place of Close for a device that is lost, and may never answer again.
	Abandon()
}

// Range is a part of a buffer.
type Range struct {
	Buffer       Buffer
	Offset, Size int
}

// Bindings is the one bind group of every kernel: two uniform buffers, three read-write
// storage buffers and a read-only one.
type Bindings [6]Range

// Command is a Write, Copy, Clear or Dispatch.
type Command interface{ command() }

// Write stores Data before any other command of its submission runs. It leaves a copy that
// cannot be wiped, so it never carries secrets.
type Write struct {
	To   Range
	Data []byte
}

// Copy copies From.Size bytes.
type Copy struct{ From, To Range }

// Clear zeroes a range.
type Clear struct{ Range }

// Dispatch runs X by Y workgroups. Offsets move the two uniform bindings.
type Dispatch struct {
	Pipeline Pipeline
	Bindings *Bindings
	Offsets  [2]uint32
	X, Y     int
}

func (Write) command()    {}
func (Copy) command()     {}
func (Clear) command()    {}
func (Dispatch) command() {}

// Future is the outcome of a submission or a mapping.
type Future struct{ outcome atomic.Pointer[error] }

// Resolve settles the future.
func (f *Future) Resolve(err error) { f.outcome.Store(&err) }

// Done reports whether the future is settled, and with which error.
func (f *Future) Done() (bool, error) {
	if err := f.outcome.Load(); err != nil {
		return true, *err
	}
	return false, nil
}
