//go:build js

package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall/js"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

var errClosed = errors.New("the adapter is closed")

// device implements gpu.Device and gpu.Mortal.
type device struct {
	handle, queue               js.Value
	groupLayout, pipelineLayout js.Value

	life    context.Context // ends with the loss or the closing, which is its cause
	end     context.CancelCauseFunc
	settled chan struct{} // wakes Pause

	mu         sync.Mutex // guards what follows, and the device's stack of error scopes
	buffers    map[gpu.Buffer]*buffer
	lastBuffer gpu.Buffer
	pipelines  []js.Value // a handle is an index plus one
}

func open(adapter js.Value, info gpu.Info) (gpu.Device, error) {
	handle, err := ask(adapter, "requestDevice")
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", info.Name, err)
	}
	d := &device{handle: handle, queue: handle.Get("queue"), settled: make(chan struct{}, 1), buffers: map[gpu.Buffer]*buffer{}}
	d.life, d.end = context.WithCancelCause(context.Background())
	browser.Then(handle.Get("lost"), func(loss js.Value, _ error) {
		d.lose(errors.New(cmp.Or(browser.Text(loss, "message"), "the browser gives no reason")))
	})
	if err := d.do(d.createLayout); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot open %s: %w", info.Name, err)
	}
	return d, nil
}

func (d *device) createLayout() {
	const stageCompute = 4
	var entries []any
	for i, kind := range [len(gpu.Bindings{})]string{"uniform", "uniform", "storage", "storage", "storage", "read-only-storage"} {
		entries = append(entries, object{"binding": i, "visibility": stageCompute,
			"buffer": object{"type": kind, "hasDynamicOffset": kind == "uniform"}})
	}
	d.groupLayout = d.handle.Call("createBindGroupLayout", object{"entries": entries})
	d.pipelineLayout = d.handle.Call("createPipelineLayout", object{"bindGroupLayouts": []any{d.groupLayout}})
}

// lose ends the use of the device, unless that has ended.
func (d *device) lose(reason error) { d.end(gpu.Lost(reason)) }

// settle resolves a future. It fails if the device has ended, since a browser reports all work on a lost one as done.
func (d *device) settle(future *gpu.Future) {
	future.Resolve(context.Cause(d.life))
	select {
	case d.settled <- struct{}{}:
	default:
	}
}

// OnLoss implements gpu.Mortal.
func (d *device) OnLoss(f func(error)) {
	context.AfterFunc(d.life, func() { f(context.Cause(d.life)) })
}

func (d *device) Poll() error { return context.Cause(d.life) }

func (d *device) Pause() {
	const longest = 4 * time.Millisecond // a browser's timers are no finer
	select {
	case <-d.settled:
	case <-time.After(longest):
	}
}

func (d *device) Handles() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.buffers) + len(d.pipelines)
}

func (d *device) Close() {
	d.end(errClosed)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.buffers {
		clear(b.mirror)
	}
	clear(d.buffers)
	d.pipelines = nil
	d.handle.Call("destroy") // and its buffers with it
}

// Abandon is Close, which is safe on a lost device and does not wait.
func (d *device) Abandon() { d.Close() }
