//go:build js

package web

import (
	"syscall/js"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

func (d *device) Submit(commands []gpu.Command) (*gpu.Future, error) {
	future := new(gpu.Future)
	err := d.start(func() js.Value {
		e := d.newEncoder()
		for _, c := range commands {
			e.record(c)
		}
		e.submit()
		return d.queue.Call("onSubmittedWorkDone")
	}, func() { d.settle(future) })
	if err != nil {
		return nil, err
	}
	return future, nil
}

// encoder records one submission, under the device's lock.
type encoder struct {
	*device
	commands, pass js.Value
	groups         map[gpu.Bindings]js.Value
}

func (d *device) newEncoder() *encoder {
	return &encoder{device: d, commands: d.handle.Call("createCommandEncoder"), groups: map[gpu.Bindings]js.Value{}}
}

func (e *encoder) record(command gpu.Command) {
	switch c := command.(type) {
	case gpu.Write:
		e.queue.Call("writeBuffer", e.bufferOf(c.To), c.To.Offset, browser.CopyOf(c.Data))
	case gpu.Copy:
		e.endPass()
		e.commands.Call("copyBufferToBuffer", e.bufferOf(c.From), c.From.Offset, e.bufferOf(c.To), c.To.Offset, c.From.Size)
	case gpu.Clear:
		e.endPass()
		e.commands.Call("clearBuffer", e.bufferOf(c.Range), c.Offset, c.Size)
	case gpu.Dispatch:
		if e.pass.IsUndefined() {
			e.pass = e.commands.Call("beginComputePass")
		}
		e.pass.Call("setPipeline", e.pipelines[c.Pipeline-1])
		e.pass.Call("setBindGroup", 0, e.group(*c.Bindings), []any{c.Offsets[0], c.Offsets[1]})
		e.pass.Call("dispatchWorkgroups", c.X, c.Y)
	}
}

// bufferOf returns undefined for a buffer that is freed, which the browser refuses.
func (e *encoder) bufferOf(r gpu.Range) js.Value {
	if b := e.buffers[r.Buffer]; b != nil {
		return b.handle
	}
	return js.Undefined()
}

func (e *encoder) group(bindings gpu.Bindings) js.Value {
	if e.groups[bindings].IsUndefined() {
		var entries []any
		for i, r := range bindings {
			entries = append(entries, object{"binding": i, "resource": object{"buffer": e.bufferOf(r), "offset": r.Offset, "size": r.Size}})
		}
		e.groups[bindings] = e.handle.Call("createBindGroup", object{"layout": e.groupLayout, "entries": entries})
	}
	return e.groups[bindings]
}

func (e *encoder) endPass() {
	if !e.pass.IsUndefined() {
		e.pass.Call("end")
		e.pass = js.Undefined()
	}
}

func (e *encoder) submit() {
	e.endPass()
	e.queue.Call("submit", []any{e.commands.Call("finish")})
}
