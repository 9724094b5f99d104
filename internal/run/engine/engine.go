// Package engine runs tasks. It chooses between the CPU and a shape's variants, tests each variant
// against known answers before its first use, and times them. It knows no cryptography.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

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
	Adapter // the zero value is the CPU device
	// NoGPU says why there is no adapter, if one was looked for.
	NoGPU error
	// Deferred, if set, opens the first adapter once there is work for one. It needs Fallback.
	Deferred func(context.Context) (Adapter, error)
	// Reopen, if set, replaces an adapter that is lost or missing.
	Reopen func(context.Context) (Adapter, error)
	// Fallback lets the CPU take small batches, work that would wait for a compile, and work
	// that the GPU has failed at.
	Fallback bool
	Memory   int          // bytes of device memory; 0 means DefaultMemory
	Logger   *slog.Logger // may be nil
	// Timings, if set, is the folder that keeps timings for later processes.
	Timings string
}

// Adapter is an open GPU.
type Adapter struct {
	GPU  gpu.Device
	Info gpu.Info
	// Target is what kernels may use.
	Target program.Target
	// TryPortable lets portable variants compete with those of a wide target.
	TryPortable bool
}

// TargetOf returns what kernels may use on an adapter, in the wide or the portable arithmetic.
func TargetOf(a gpu.Info, wide bool) program.Target {
	t := program.Target{Software: a.Software, Subnormals: !a.Software}
	if wide {
		t.Wide, t.Subgroups, t.Float64 = true, a.Subgroups, a.Float64 && !a.CrashesOnFloats()
	}
	return t
}

// Engine is an open device.
type Engine struct {
	fallback bool
	memory   int
	log      *slog.Logger
	timings  string

	life  context.Context // ends at Close, with the cause ErrClosed
	end   context.CancelCauseFunc
	users sync.WaitGroup // calls, tests, timings and reopenings

	smallCalls, largeCalls line
	chores                 chores

	mu       sync.Mutex
	link     *Link // the latest, which may be lost; nil if there has been none
	noGPU    error
	recovery recovery
	cpuPaces map[program.Shape]*cpuPace
	stats    Stats
}

// Stats counts items by where they ran, and why.
type Stats struct {
	GPU, CPUDevice, CPUSmall, CPUCompiling, CPUFault int64
	LastFault                                        error
}

// New starts an engine, which takes ownership of the GPU.
func New(c Config) Handle {
	e := &Engine{
		fallback:   c.Fallback,
		memory:     cmp.Or(c.Memory, DefaultMemory),
		log:        cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
		timings:    c.Timings,
		smallCalls: newLine(),
		largeCalls: newLine(),
		chores:     chores{turn: make(chan struct{}, 1)},
		noGPU:      c.NoGPU,
		recovery:   recovery{deferred: c.Deferred, reopen: c.Reopen, hurry: make(chan struct{}, 1)},
		cpuPaces:   map[program.Shape]*cpuPace{},
	}
	e.life, e.end = context.WithCancelCause(context.Background())
	switch {
	case c.GPU != nil:
		e.link = e.newLink(c.Adapter)
	case c.NoGPU != nil:
		e.recovery.delay = delayAfterNoGPU
		e.log.Warn("pkgpu: no GPU, so the CPU does all work", "reason", c.NoGPU)
	}
	return Handle{engine: e, method: program.Auto}
}

// Link returns the latest link, which may be lost. If there has been none it returns nil.
func (e *Engine) Link() *Link {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.link
}

// NoGPU returns the error of the latest attempt to open an adapter.
func (e *Engine) NoGPU() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.noGPU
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
	e.end(ErrClosed)
	e.mu.Unlock()
	e.users.Wait()
	if l := e.Link(); l != nil {
		l.Queue.Close()
	}
}
