// Package engine runs tasks. It chooses between the CPU and a shape's variants, tests each variant
// against known answers before its first use, and times them. It knows no cryptography.
package engine

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// ErrClosed is returned by calls on a closed engine.
var ErrClosed = stream.ErrClosed

// DefaultMemory and MinMemory bound Config.Memory.
const (
	DefaultMemory = 256 << 20
	MinMemory     = 8 << 20
)

// Config describes an engine.
type Config struct {
	GPU  gpu.Device // nil for the CPU device
	Info gpu.Info
	// Target is what kernels may use.
	Target program.Target
	// Fallback lets the CPU take small batches, work that would wait for a compile, and work
	// that the GPU has failed at.
	Fallback bool
	// NoGPU says why there is no GPU, if one was looked for.
	NoGPU  error
	Memory int // bytes of device memory; 0 means DefaultMemory
}

// TargetOf returns what kernels may use on an adapter, in the wide or the portable arithmetic.
func TargetOf(a gpu.Info, wide bool) program.Target {
	t := program.Target{Software: a.Software, Subnormals: !a.Software}
	if wide {
		t.Wide, t.Subgroups, t.Float64 = true, a.Subgroups, a.Float64
	}
	return t
}

// Engine is an open device.
type Engine struct {
	Config
	Queue *stream.Queue // nil for the CPU device

	life  context.Context // ends at Close, with the cause ErrClosed
	end   context.CancelCauseFunc
	users sync.WaitGroup // calls, tests and timings

	// timing lets one shape be timed at a time, so that a call waits behind one timed run at most.
	timing sync.Mutex

	mu      sync.Mutex
	rosters map[rosterKey]*roster
	stats   Stats
}

// Stats counts items by where they ran, and why.
type Stats struct {
	GPU, CPUDevice, CPUSmall, CPUCompiling, CPUFault int64
	LastFault                                        error
}

// New starts an engine, which takes ownership of the GPU.
func New(c Config) Handle {
	e := &Engine{Config: c, rosters: map[rosterKey]*roster{}}
	e.life, e.end = context.WithCancelCause(context.Background())
	if c.GPU != nil {
		patience := 20 * time.Second
		if c.Info.Software {
			patience = 10 * time.Minute // some compile at the first dispatch
		}
		e.Queue = stream.NewQueue(stream.Config{GPU: c.GPU, Info: c.Info, Memory: cmp.Or(c.Memory, DefaultMemory), Patience: patience})
	}
	return Handle{engine: e, method: program.Auto}
}

// Stats returns the counters.
func (e *Engine) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.stats
}

func (e *Engine) count(counter *int64, items int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	*counter += int64(items)
}

func (e *Engine) noteFault(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stats.LastFault = err
}

// enter registers work that Close must wait for, unless the engine is closed.
func (e *Engine) enter() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return false
	}
	e.users.Add(1)
	return true
}

// background runs f on a goroutine that Close cancels and waits for.
func (e *Engine) background(f func(ctx context.Context) error) *parallel.Promise {
	if !e.enter() {
		return parallel.Settled(ErrClosed)
	}
	return parallel.Go(func() error {
		defer e.users.Done()
		return f(e.life)
	})
}

// Close ends the calls in progress and releases the GPU.
func (e *Engine) Close() {
	e.mu.Lock()
	wasOpen := e.life.Err() == nil
	e.end(ErrClosed)
	e.mu.Unlock()
	e.users.Wait()
	if wasOpen && e.Queue != nil {
		e.Queue.Close()
	}
}
