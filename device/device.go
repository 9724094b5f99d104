// Package device opens the processor that pkgpu's operations run on, and holds the types that
// they share: [Batch] for inputs and outputs, and [BatchError] for items that fail.
//
// Every operation takes a context. Cancelling it ends the call without waiting for the GPU,
// and nothing touches the call's batches once it has returned. A panic on one of pkgpu's own
// goroutines, such as in a registered hash, becomes the call's error.
//
// pkgpu is not a FIPS 140 module, and GODEBUG=fips140=only does not make it one.
package device

import (
	"context"

	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// Device is an open processor. It is safe for concurrent use.
type Device struct{ opened }

type opened = hidden.Embedded[engine.Handle]

func deviceOf(h engine.Handle) *Device {
	d := new(Device)
	*hidden.In(&d.opened) = h
	return d
}

// handle returns the zero Handle, which is not open, for a nil device.
func (d *Device) handle() engine.Handle {
	if d == nil {
		return engine.Handle{}
	}
	return *hidden.In(&d.opened)
}

// WithMethod returns a view of d that forces one method on the adapter. An operation that the
// method cannot do fails with [ErrMethod]; it never uses another.
// The view shares d's kernels and counters, and closing either closes both.
//
// Exponentiation, and so RSA and DSA, has "serial", "cios", "cooperative", "rns", and
// "rns-X-Y" with X in "mrs", "bajard" and Y in "mrs", "shenoy", "kawamura". Curves have
// "ladder", "ladder7", "jacobian" and "window"; Ed25519 only the last, and X25519's ECDH only the
// first. The default, "auto" or "", picks by timings.
func (d *Device) WithMethod(method string) (*Device, error) {
	h, err := d.handle().WithMethod(method)
	if err != nil {
		return nil, err
	}
	return deviceOf(h), nil
}

// Close releases the device, and ends its helper process. It waits for no compile. Calls in
// progress, and later ones, fail with [ErrClosed].
func (d *Device) Close() error {
	if e := d.handle().Engine(); e != nil {
		e.Close()
	}
	return nil
}

// WithProgress returns a context whose calls report how many of their items are done. An operation
// that goes over its items twice, as deterministic signing does, counts each pass as half.
//
// The reports of one call come one at a time and rise, and all have returned when the call does. Only
// the last has done equal to total, and only if the call has a verdict for every item. They may come
// from another goroutine. One that is slow delays no work, and those that it overlaps are dropped.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return progress.With(ctx, report)
}
