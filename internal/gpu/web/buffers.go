//go:build js

package web

import (
	"cmp"
	"context"
	"errors"
	"syscall/js"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// A staging buffer's bytes are in up to three places: the mirror in Go's memory, the ArrayBuffer of
// a mapping, and the buffer itself in the browser's GPU process. The owner wipes what Bytes returns.
// The other two are wiped here, whatever they hold, since the seam does not say what is secret.

// GPUBufferUsage and GPUMapMode.
const (
	usageMapRead  = 0x01
	usageMapWrite = 0x02
	usageCopySrc  = 0x04
	usageCopyDst  = 0x08
	usageUniform  = 0x40
	usageStorage  = 0x80

	modeRead  = 1
	modeWrite = 2
)

var usages = [...]int{
	gpu.Storage:  usageStorage | usageCopySrc | usageCopyDst,
	gpu.Uniform:  usageUniform | usageCopyDst,
	gpu.Upload:   usageMapWrite | usageCopySrc,
	gpu.Download: usageMapRead | usageCopyDst,
}

type buffer struct {
	handle js.Value
	usage  gpu.Usage

	// These are for a staging buffer.
	mirror  []byte
	mapping *gpu.Future // nil while unmapped
	mapped  int
	written int // bytes of an upload that are still to be wiped
	freed   bool
}

func (d *device) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	b := &buffer{usage: usage}
	if usage == gpu.Upload || usage == gpu.Download {
		b.mirror = make([]byte, size)
	}
	err := d.do(func() {
		b.handle = d.handle.Call("createBuffer", object{"usage": usages[usage], "size": size})
		d.lastBuffer++
		d.buffers[d.lastBuffer] = b
	})
	return d.lastBuffer, err
}

func (d *device) buffer(handle gpu.Buffer) *buffer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return cmp.Or(d.buffers[handle], new(buffer)) // there are none after Close
}

// Free lets a mapping that is under way finish, so that it wipes the buffer and is not rejected.
func (d *device) Free(handle gpu.Buffer) {
	b := d.buffer(handle)
	b.freed = true
	if !b.isBeingMapped() {
		d.destroy(b)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.buffers, handle)
}

func (d *device) destroy(b *buffer) {
	clear(b.mirror)
	_ = d.do(func() { b.handle.Call("destroy") }) // Poll reports a loss
}

func (b *buffer) isBeingMapped() bool {
	if b.mapping == nil {
		return false
	}
	done, _ := b.mapping.Done()
	return !done
}

func (d *device) Map(handle gpu.Buffer, size int) *gpu.Future {
	b, future := d.buffer(handle), new(gpu.Future)
	b.mapping, b.mapped = future, size
	finish := func() {
		d.settle(future)
		if b.freed {
			d.destroy(b)
		}
	}
	if b.usage == gpu.Upload {
		d.mapUpload(b, finish)
	} else {
		d.mapDownload(b, finish)
	}
	return future
}

// mapThen maps the first size bytes of a buffer. It calls `then` afterwards, or once the device has ended.
func (d *device) mapThen(b *buffer, mode, size int, then func()) {
	if d.start(func() js.Value { return b.handle.Call("mapAsync", mode, 0, size) }, then) != nil {
		then()
	}
}

// mapUpload first wipes what the buffer holds. That takes a mapping of its own, since the zeros
// reach the GPU process only when it is unmapped.
func (d *device) mapUpload(b *buffer, finish func()) {
	if b.written == 0 {
		d.mapThen(b, modeWrite, b.mapped, finish)
		return
	}
	d.mapThen(b, modeWrite, b.written, func() {
		_ = d.do(func() { // after a loss the next mapping fails too
			browser.Wipe(b.handle.Call("getMappedRange", 0, b.written))
			b.handle.Call("unmap")
		})
		b.written = 0
		d.mapUpload(b, finish)
	})
}

// mapDownload moves the bytes to the mirror. What is written to a mapping for reading never reaches
// the GPU process, so the GPU clears the buffer itself.
func (d *device) mapDownload(b *buffer, finish func()) {
	d.mapThen(b, modeRead, b.mapped, func() {
		_ = d.do(func() { // the future reports a loss
			browser.Move(b.mirror, b.handle.Call("getMappedRange", 0, b.mapped))
			b.handle.Call("unmap")
			e := d.newEncoder()
			e.commands.Call("clearBuffer", b.handle, 0, b.mapped)
			e.submit()
		})
		finish()
	})
}

func (d *device) Bytes(handle gpu.Buffer) ([]byte, error) {
	b := d.buffer(handle)
	switch {
	case d.life.Err() != nil:
		return nil, context.Cause(d.life)
	case b.mapping == nil || b.isBeingMapped():
		return nil, errors.New("the buffer is not mapped")
	}
	return b.mirror[:b.mapped], nil
}

func (d *device) Unmap(handle gpu.Buffer, written int) {
	b := d.buffer(handle)
	if b.mapping != nil && b.usage == gpu.Upload {
		_ = d.do(func() { // Submit reports a loss
			js.CopyBytesToJS(browser.Bytes(b.handle.Call("getMappedRange", 0, written)), b.mirror[:written])
			b.handle.Call("unmap")
		})
		clear(b.mirror[:written])
		b.written = written
	}
	b.mapping = nil
}
