package wgpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// device implements gpu.Device.
type device struct {
	lib                         *Library
	key                         uintptr
	handle, queue               handle
	groupLayout, pipelineLayout handle
	buffers                     map[gpu.Buffer]*buffer
	rhythm                      rhythm

	mu        sync.Mutex // guards what follows, which callbacks and Compile touch
	pipelines []handle
	compiling map[string]string // the label of each compile in progress, and its first error
	failure   string            // the first other error since the last check
	lost      error
	closed    bool
}

type buffer struct {
	usage   gpu.Usage
	mapping *gpu.Future // nil while unmapped
	mapped  int
}

// report receives every error of the device. Error scopes cannot tell threads apart, so a
// compile's errors are recognised by its label. Should one go astray, both outcomes are safe:
// the owner's call fails, and so does any encoder that uses the broken pipeline.
func (d *device) report(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if lower := strings.ToLower(message); strings.Contains(lower, "device is lost") || strings.Contains(lower, "device lost") {
		d.lost = fmt.Errorf("%w: %s", gpu.ErrLost, message)
	}
	for label, first := range d.compiling {
		if strings.Contains(message, label) {
			d.compiling[label] = cmp.Or(first, message)
			return
		}
	}
	d.failure = cmp.Or(d.failure, message, "unknown error")
}

// check returns the error reported since the last check. A loss is returned for good.
func (d *device) check() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	failure := d.failure
	d.failure = ""
	if d.lost != nil || failure == "" {
		return d.lost
	}
	return fmt.Errorf("wgpu-native: %s", strings.TrimSpace(failure))
}

func (d *device) isLost() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lost
}

func (d *device) createLayout() {
	kinds := [len(gpu.Bindings{})]uint32{bindingUniform, bindingUniform, bindingStorage, bindingStorage, bindingStorage, bindingReadOnly}
	entries := make([]bindGroupLayoutEntry, len(kinds))
	for i, kind := range kinds {
		entries[i] = bindGroupLayoutEntry{binding: uint32(i), visibility: stageCompute, buffer: bufferBindingLayout{kind: kind}}
		if kind == bindingUniform {
			entries[i].buffer.hasDynamicOffset = 1
		}
	}
	d.groupLayout = d.lib.DeviceCreateBindGroupLayout(d.handle,
		&bindGroupLayoutDescriptor{entryCount: uintptr(len(entries)), entries: &entries[0]})
	d.pipelineLayout = d.lib.DeviceCreatePipelineLayout(d.handle,
		&pipelineLayoutDescriptor{bindGroupLayoutCount: 1, bindGroupLayouts: &d.groupLayout})
}

func (d *device) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	if err := d.isLost(); err != nil {
		return 0, err
	}
	flags := [...]uint64{
		gpu.Storage:  usageStorage | usageCopySrc | usageCopyDst,
		gpu.Uniform:  usageUniform | usageCopyDst,
		gpu.Upload:   usageMapWrite | usageCopySrc,
		gpu.Download: usageMapRead | usageCopyDst,
	}[usage]
	h := d.lib.DeviceCreateBuffer(d.handle, &bufferDescriptor{usage: flags, size: uint64(size)})
	if err := d.check(); err != nil {
		d.lib.BufferRelease(h)
		return 0, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	d.buffers[gpu.Buffer(h)] = &buffer{usage: usage}
	return gpu.Buffer(h), nil
}

func (d *device) Free(b gpu.Buffer) {
	if d.buffers[b] != nil && d.isLost() == nil {
		d.Unmap(b, 0)
		d.lib.BufferRelease(handle(b))
	}
	delete(d.buffers, b)
}

func (d *device) Map(b gpu.Buffer, size int) *gpu.Future {
	future := new(gpu.Future)
	if err := d.isLost(); err != nil {
		future.Resolve(err)
		return future
	}
	state, mode := d.buffers[b], uint64(mapModeRead)
	if state.usage == gpu.Upload {
		mode = mapModeWrite
	}
	state.mapping, state.mapped = future, size
	d.lib.BufferMapAsync(handle(b), mode, 0, uintptr(size), notify(callbacks().mapped, register(future)))
	return future
}

func (d *device) Bytes(b gpu.Buffer) ([]byte, error) {
	state := d.buffers[b]
	if state == nil || state.mapping == nil {
		return nil, errors.New("the buffer is not mapped")
	}
	if done, err := state.mapping.Done(); !done || err != nil {
		return nil, cmp.Or(err, errors.New("the buffer is not mapped yet"))
	}
	if err := d.isLost(); err != nil {
		return nil, err
	}
	get := d.lib.BufferGetConstMappedRange
	if state.usage == gpu.Upload {
		get = d.lib.BufferGetMappedRange
	}
	return unsafe.Slice((*byte)(get(handle(b), 0, uintptr(state.mapped))), state.mapped), nil
}

func (d *device) Unmap(b gpu.Buffer, _ int) {
	state := d.buffers[b]
	if state.mapping == nil || d.isLost() != nil {
		return
	}
	if _, err := state.mapping.Done(); err == nil {
		d.lib.BufferUnmap(handle(b))
	}
	state.mapping = nil
}

func (d *device) Poll() error {
	if err := d.isLost(); err != nil {
		return err
	}
	d.lib.DevicePoll(d.handle, 0, nil)
	d.rhythm.polled()
	return d.check()
}

func (d *device) Pause() { d.rhythm.pause() }

func (d *device) Handles() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.buffers) + len(d.pipelines)
}

// Close leaves the release to the last compile, if any is running: none can be interrupted.
func (d *device) Close() {
	for b := range d.buffers {
		d.Free(b)
	}
	d.mu.Lock()
	last := !d.closed && len(d.compiling) == 0
	d.closed = true
	d.mu.Unlock()
	if last {
		d.release()
	}
}

// Abandon leaks the device, since releasing it could abort the process or wait for ever.
func (d *device) Abandon() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lost = cmp.Or(d.lost, gpu.ErrLost)
	receivers.Delete(d.key)
}

func (d *device) release() {
	defer receivers.Delete(d.key)
	if d.isLost() != nil {
		return
	}
	for _, p := range d.pipelines {
		d.lib.ComputePipelineRelease(p)
	}
	d.lib.PipelineLayoutRelease(d.pipelineLayout)
	d.lib.BindGroupLayoutRelease(d.groupLayout)
	d.lib.QueueRelease(d.queue)
	d.lib.DeviceRelease(d.handle)
}
