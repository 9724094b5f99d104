//go:build js

package web

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// WebGPU reports an error in one of three ways: as an exception, as a rejected promise, or later
// through an error scope. The functions here catch all three.

var (
	promiseClass = js.Global().Get("Promise")
	errorFilters = []string{"internal", "out-of-memory", "validation"}
)

// scoped calls f under the lock. It returns a promise for each kind of error that f may have caused.
func (d *device) scoped(f func()) (scopes []any, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := context.Cause(d.life); err != nil {
		return nil, err
	}
	for _, filter := range errorFilters {
		d.handle.Call("pushErrorScope", filter)
	}
	err = browser.Catch(f)
	for range errorFilters {
		scopes = append(scopes, d.handle.Call("popErrorScope"))
	}
	return scopes, err
}

// firstError returns the first error in the values of what scoped has returned, or nil.
func firstError(values js.Value) error {
	for i := range errorFilters {
		if failure := values.Index(i); failure.Truthy() {
			return browser.ErrorOf(failure)
		}
	}
	return nil
}

// start calls f, which may return a promise, and has the event loop call `then` once that has settled
// and all errors are known. Any error loses the device first. If start fails, `then` is not called.
func (d *device) start(f func() js.Value, then func()) error {
	var promise js.Value
	scopes, err := d.scoped(func() { promise = f() })
	if err != nil {
		d.loseTo(err)
		return context.Cause(d.life)
	}
	browser.Then(promiseClass.Call("all", append(scopes, promise)), func(values js.Value, err error) {
		if err == nil {
			err = firstError(values)
		}
		if err != nil {
			d.loseTo(err)
		}
		then()
	})
	return nil
}

// do is start for work whose end nobody waits for.
func (d *device) do(f func()) error {
	return d.start(func() js.Value { f(); return js.Undefined() }, func() {})
}

func (d *device) loseTo(err error) { d.lose(fmt.Errorf("WebGPU: %w", err)) }
