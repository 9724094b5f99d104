package call

import (
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// The ways between the public types and what is inside them.

// Contents returns what is inside a batch that is not nil.
func Contents(b *device.Batch) *batch.Batch { return hidden.Of[batch.Batch](b) }

// BatchOf returns a public batch that takes over some contents.
func BatchOf(contents *batch.Batch) *device.Batch {
	b := new(device.Batch)
	*Contents(b) = *contents
	return b
}

// Handle returns what is inside a device. For nil that is the zero Handle, which fails its Check.
func Handle(d *device.Device) engine.Handle {
	if d == nil {
		return engine.Handle{}
	}
	return *hidden.Of[engine.Handle](d)
}

// DeviceOf returns the public device for a handle.
func DeviceOf(h engine.Handle) *device.Device {
	d := new(device.Device)
	*hidden.Of[engine.Handle](d) = h
	return d
}

// OnAdapter returns a view of d that never falls back to the CPU.
func OnAdapter(d *device.Device) *device.Device { return DeviceOf(Handle(d).OnAdapter()) }
