// Package engine runs tasks. It chooses between the CPU and a task's GPU variants, compiles and
// tests kernels, and streams items through a bounded amount of device memory in short
// submissions. It knows no cryptography.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// ErrClosed is returned by calls on a closed engine.
var ErrClosed = errors.New("the device is closed")

// DefaultMemory and MinMemory bound Config.Memory.
const (
	DefaultMemory = 256 << 20
	MinMemory     = 8 << 20
)

// Config describes an engine.
type Config struct {
	GPU  gpu.Device // nil for the CPU device
	Info gpu.Info
	Wide bool
	// Fallback lets the CPU take small batches, work that would wait for a compile, and work
	// that the GPU has failed at.
	Fallback bool
	// NoGPU says why there is no GPU, if one was looked for.
	NoGPU  error
	Memory int // bytes of device memory; 0 means DefaultMemory
	// Patience is how long a submission may take before the device is given up; 0 picks a default.
	Patience time.Duration
}

// Engine is an open device.
type Engine struct {
	Config
	target program.Target

	life      context.Context // ends at Close
	end       context.CancelFunc
	users     sync.WaitGroup // calls, and background work other than compiles
	compilers sync.WaitGroup
	compiling atomic.Int32
	queue     *queue

	// timing lets one family be timed at a time, so that a call waits behind one timed run at most.
	timing sync.Mutex

	mu        sync.Mutex
	pipelines map[string]*pipeline
	families  map[string]*family
	stats     Stats
}

// Stats counts items by where they ran, and why.
type Stats struct {
	GPU, CPUDevice, CPUSmall, CPUCompiling, CPUFault int64
	LastFault                                        error
}

// Handle is an engine with a choice of method. It is the representation of device.Device.
type Handle struct {
	engine *Engine
	method string
	pinned bool // never falls back to the CPU
}

// New starts an engine, which takes ownership of the GPU.
func New(c Config) *Handle {
	c.Memory = cmp.Or(c.Memory, DefaultMemory)
	if c.Info.Software {
		c.Patience = cmp.Or(c.Patience, 10*time.Minute) // some compile at the first dispatch
	}
	c.Patience = cmp.Or(c.Patience, 20*time.Second)
	e := &Engine{
		Config:    c,
		target:    program.Target{Wide: c.Wide, Subgroups: c.Wide && c.Info.Subgroups, Float64: c.Wide && c.Info.Float64, Subnormals: !c.Info.Software, Software: c.Info.Software},
		pipelines: map[string]*pipeline{},
		families:  map[string]*family{},
	}
	e.life, e.end = context.WithCancel(context.Background())
	if c.GPU != nil {
		e.queue = newQueue(&e.Config)
	}
	return &Handle{engine: e, method: program.Auto}
}

// Engine returns the engine behind h, or nil if h was not opened.
func (h *Handle) Engine() *Engine {
	if h == nil {
		return nil
	}
	return h.engine
}

// Method returns the forced method, or program.Auto.
func (h *Handle) Method() string { return h.method }

// CheckMethod fails unless method names a method.
func CheckMethod(method string) error {
	known := slices.Concat([]string{program.Auto}, program.ExpMethods, program.CurveMethods)
	if !slices.Contains(known, cmp.Or(method, program.Auto)) {
		return fmt.Errorf("unknown method %q; the methods are %s", method, strings.Join(known, ", "))
	}
	return nil
}

// WithMethod returns a handle on the same engine that forces a method.
func (h *Handle) WithMethod(method string) (*Handle, error) {
	method = cmp.Or(method, program.Auto)
	if err := cmp.Or(h.Check(), CheckMethod(method)); err != nil {
		return nil, err
	}
	if method != program.Auto && h.engine.GPU == nil {
		return nil, fmt.Errorf("the method %s needs a GPU or a software adapter, and this device is the CPU", method)
	}
	return &Handle{engine: h.engine, method: method, pinned: h.pinned}, nil
}

// OnAdapter returns a handle on the same engine that never falls back to the CPU.
func (h *Handle) OnAdapter() *Handle {
	if h == nil {
		return nil
	}
	return &Handle{engine: h.engine, method: h.method, pinned: true}
}

// Check fails unless h is open.
func (h *Handle) Check() error {
	if h.Engine() == nil {
		return errors.New("the device is nil, or did not come from device.Open")
	}
	if h.engine.life.Err() != nil {
		return ErrClosed
	}
	return nil
}

// Begin makes the checks that every call with an output starts with, even an empty one.
func (h *Handle) Begin(ctx context.Context, out *batch.Batch) error {
	if out == nil {
		return errors.New("the output batch is nil")
	}
	return cmp.Or(h.Check(), context.Cause(ctx))
}

// Target returns what the engine's kernels may use.
func (e *Engine) Target() program.Target { return e.target }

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

// join registers work that Close must wait for, unless the engine is closed.
func (e *Engine) join(group *sync.WaitGroup) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return false
	}
	group.Add(1)
	return true
}

// background runs f on a goroutine that Close waits for. It reports whether f was started.
func (e *Engine) background(f func()) bool {
	if !e.join(&e.users) {
		return false
	}
	go func() {
		defer e.users.Done()
		f()
	}()
	return true
}

// Close ends the calls in progress and releases the GPU. A compile cannot be interrupted, so
// if one is running the release follows it in the background.
func (e *Engine) Close() {
	e.mu.Lock()
	open := e.life.Err() == nil
	e.end()
	e.mu.Unlock()
	e.users.Wait()
	if !open || e.GPU == nil {
		return
	}
	e.queue.turn <- struct{}{} // waits for the clean-up after a cancelled call
	release := func() {
		e.compilers.Wait()
		if e.queue.lostErr() == nil {
			e.GPU.Close()
		}
	}
	if e.compiling.Load() > 0 {
		go release()
		return
	}
	release()
}
