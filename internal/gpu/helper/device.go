package helper

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// device is the gpu.Device of an adapter in a helper. A request that fails there ends the helper,
// so its error shows at a later Poll.
type device struct {
	*connection
	memory    []byte
	layout    Panes
	panes     []pane
	buffers   map[gpu.Buffer]*buffer
	pipelines atomic.Int32
}

type pane struct {
	taken bool
	used  int // the most bytes that a buffer has had of it
}

type buffer struct {
	pane    int         // noPane unless the host maps it
	mapping *gpu.Future // nil while unmapped
	mapped  int
}

const noPane = -1

func newDevice(c *connection, memory []byte, layout Panes) *device {
	return &device{connection: c, memory: memory, layout: layout, panes: make([]pane, layout.Count), buffers: map[gpu.Buffer]*buffer{}}
}

func (d *device) Compile(source string) (gpu.Pipeline, error) {
	compiled, err := d.ask(context.Background(), "compile a kernel", d.limits.compile, func(t ticket) request { return compileRequest{t, source} })
	if err != nil {
		return 0, err
	}
	d.pipelines.Add(1)
	return gpu.Pipeline(compiled.Tickets[0]), nil
}

func (d *device) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	b := &buffer{pane: noPane}
	if usage == gpu.Upload || usage == gpu.Download {
		b.pane = slices.IndexFunc(d.panes, func(w pane) bool { return !w.taken })
		if b.pane < 0 || size > d.layout.Size {
			return 0, fmt.Errorf("the shared memory has no pane for %d bytes", size)
		}
		// The child may still be busy with the pane, but not once it has mapped the new buffer.
		d.panes[b.pane] = pane{taken: true, used: max(d.panes[b.pane].used, size)}
	}
	name := gpu.Buffer(d.newTicket(nil))
	d.buffers[name] = b
	d.send(newBufferRequest{name, usage, size, b.pane})
	return name, nil
}

func (d *device) Free(name gpu.Buffer) {
	if b := d.buffers[name]; b.pane != noPane {
		d.panes[b.pane].taken = false
	}
	delete(d.buffers, name)
	d.send(freeRequest{name})
}

// newFuture returns a ticket, and a future that its event resolves.
func (d *device) newFuture() (ticket, *gpu.Future) {
	future := new(gpu.Future)
	return d.newTicket(func(e event) { future.Resolve(e.Failure.err()) }), future
}

func (d *device) Submit(commands []gpu.Command) (*gpu.Future, error) {
	if err := d.lost(); err != nil {
		return nil, err
	}
	t, future := d.newFuture()
	d.send(submitRequest{t, commands})
	return future, nil
}

func (d *device) Map(name gpu.Buffer, size int) *gpu.Future {
	t, future := d.newFuture()
	b := d.buffers[name]
	b.mapping, b.mapped = future, size
	d.send(mapRequest{t, name, size})
	return future
}

func (d *device) Bytes(name gpu.Buffer) ([]byte, error) {
	b := d.buffers[name]
	if b != nil && b.mapping != nil {
		if done, _ := b.mapping.Done(); done {
			return d.layout.of(d.memory, b.pane, b.mapped), nil
		}
	}
	return nil, errors.New("the buffer is not mapped")
}

func (d *device) Unmap(name gpu.Buffer, written int) {
	d.buffers[name].mapping = nil
	d.send(unmapRequest{name, written})
}

// Poll has nothing to resolve: the helper polls by itself, and events arrive on their own.
func (d *device) Poll() error { return d.lost() }

func (d *device) Pause() {
	const longest = 5 * time.Millisecond // the caller may have been cancelled
	select {
	case <-d.answered:
	case <-d.life.Done():
	case <-time.After(longest):
	}
}

func (d *device) Handles() int { return len(d.buffers) + int(d.pipelines.Load()) }

// Close lets the helper release the adapter first, since a driver may only then save its compiles.
func (d *device) Close() {
	_, _ = d.ask(context.Background(), "close the adapter", d.limits.close, func(t ticket) request { return closeRequest{t} })
	d.Abandon()
}

// Abandon wipes the panes once the helper is gone. A stream that lost its device could not.
func (d *device) Abandon() {
	d.hangUp()
	for i, w := range d.panes {
		clear(d.layout.of(d.memory, i, w.used))
	}
	unmapMemory(d.memory)
}
