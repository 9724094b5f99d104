package wgpu

import (
	"errors"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// encoder records one submission.
type encoder struct {
	*device
	commands, pass handle
	groups         map[gpu.Bindings]handle
}

func (d *device) Submit(commands []gpu.Command) (*gpu.Future, error) {
	if err := errors.Join(d.isLost(), d.checkUnmapped(commands)); err != nil {
		return nil, err
	}
	e := encoder{device: d, commands: d.lib.DeviceCreateCommandEncoder(d.handle, nil), groups: map[gpu.Bindings]handle{}}
	for _, c := range commands {
		e.record(c)
	}
	e.endPass()
	finished := d.lib.CommandEncoderFinish(e.commands, nil)
	defer func() {
		d.lib.CommandBufferRelease(finished)
		d.lib.CommandEncoderRelease(e.commands)
		for _, group := range e.groups {
			d.lib.BindGroupRelease(group)
		}
	}()
	if err := d.check(); err != nil { // submitting now would abort the process
		return nil, err
	}
	d.lib.QueueSubmit(d.queue, 1, &finished)
	future := new(gpu.Future)
	d.lib.QueueOnSubmittedWorkDone(d.queue, notify(callbacks().finished, register(future)))
	d.rhythm.submitted(future)
	return future, d.check()
}

// checkUnmapped refuses copies with a mapped or freed buffer, which abort the process.
func (d *device) checkUnmapped(commands []gpu.Command) error {
	for _, c := range commands {
		if c, ok := c.(gpu.Copy); ok {
			for _, b := range []*buffer{d.buffers[c.From.Buffer], d.buffers[c.To.Buffer]} {
				if b == nil || b.mapping != nil {
					return errors.New("a copy uses a buffer that is mapped or freed")
				}
			}
		}
	}
	return nil
}

func (e *encoder) record(command gpu.Command) {
	switch c := command.(type) {
	case gpu.Write:
		e.lib.QueueWriteBuffer(e.queue, handle(c.To.Buffer), uint64(c.To.Offset), &c.Data[0], uintptr(len(c.Data)))
	case gpu.Copy:
		e.endPass()
		e.lib.CommandEncoderCopyBufferToBuffer(e.commands, handle(c.From.Buffer), uint64(c.From.Offset),
			handle(c.To.Buffer), uint64(c.To.Offset), uint64(c.From.Size))
	case gpu.Clear:
		e.endPass()
		e.lib.CommandEncoderClearBuffer(e.commands, handle(c.Buffer), uint64(c.Offset), uint64(c.Size))
	case gpu.Dispatch:
		if e.pass == 0 {
			e.pass = e.lib.CommandEncoderBeginComputePass(e.commands, nil)
		}
		e.lib.ComputePassEncoderSetPipeline(e.pass, handle(c.Pipeline))
		e.lib.ComputePassEncoderSetBindGroup(e.pass, 0, e.group(*c.Bindings), uintptr(len(c.Offsets)), &c.Offsets[0])
		e.lib.ComputePassEncoderDispatchWorkgroups(e.pass, uint32(c.X), uint32(c.Y), 1)
	}
}

func (e *encoder) endPass() {
	if e.pass != 0 {
		e.lib.ComputePassEncoderEnd(e.pass)
		e.lib.ComputePassEncoderRelease(e.pass)
		e.pass = 0
	}
}

func (e *encoder) group(bindings gpu.Bindings) handle {
	if e.groups[bindings] == 0 {
		entries := make([]bindGroupEntry, len(bindings))
		for i, r := range bindings {
			entries[i] = bindGroupEntry{binding: uint32(i), buffer: handle(r.Buffer), offset: uint64(r.Offset), size: uint64(r.Size)}
		}
		e.groups[bindings] = e.lib.DeviceCreateBindGroup(e.handle,
			&bindGroupDescriptor{layout: e.groupLayout, entryCount: uintptr(len(entries)), entries: &entries[0]})
	}
	return e.groups[bindings]
}
