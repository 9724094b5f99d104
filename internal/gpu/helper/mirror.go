package helper

import (
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// mirror is a buffer of the adapter. If it is a staging buffer, the parent sees it through a pane.
type mirror struct {
	handle  gpu.Buffer
	usage   gpu.Usage
	pane    []byte
	mapping *gpu.Future // nil while unmapped
	written int         // bytes of an upload that are still to be wiped
}

// copyGrain is the number of bytes that a core copies at a time.
const copyGrain = 256 << 10

// unmap hands the buffer back to the adapter, with what the parent has written.
func (m *mirror) unmap(adapter gpu.Device, written int) error {
	if written > 0 {
		upload, err := adapter.Bytes(m.handle)
		if err != nil {
			return err
		}
		parallel.Blocks(written, copyGrain, func(lo, hi int) { copy(upload[lo:hi], m.pane[lo:hi]) })
	}
	adapter.Unmap(m.handle, written)
	m.mapping, m.written = nil, written
	return nil
}

// mapped moves a download to the pane, and overwrites the adapter's copy of either direction.
// It cannot tell which data is secret, and so takes all of it to be.
func (m *mirror) mapped(adapter gpu.Device) error {
	data, err := adapter.Bytes(m.handle)
	if err != nil {
		return err
	}
	if m.usage == gpu.Upload {
		parallel.Blocks(min(m.written, len(data)), copyGrain, func(lo, hi int) { clear(data[lo:hi]) })
		m.written = 0
		return nil
	}
	parallel.Blocks(len(data), copyGrain, func(lo, hi int) {
		copy(m.pane[lo:hi], data[lo:hi])
		clear(data[lo:hi])
	})
	return nil
}
