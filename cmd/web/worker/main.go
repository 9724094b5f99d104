//go:build js

// Worker is the Go side of the page. Like a command it does one job and ends, in a Web Worker of its
// own, so no key outlasts its job. ../page/types.d.ts describes the jobs and the messages.
package main

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/browser"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

var jobs = map[string]func(*job) (outcome, error){
	"devices":  (*job).listDevices,
	"selftest": (*job).selfTest,
	"bench":    (*job).bench,
	"keygen":   (*job).keygen,
	"sign":     (*job).sign,
	"verify":   (*job).verify,
}

// job is what the page has asked for.
type job struct {
	ctx     context.Context // ends when the user stops the job
	request js.Value
	dev     *device.Device
}

// text returns a member of the request.
func (j *job) text(name string) string { return browser.Text(j.request, name) }

// open opens the device that the user has chosen, which then does all the work itself.
func (j *job) open() (err error) {
	j.dev, err = device.Open(j.ctx, &device.Options{ID: j.text("device")})
	return err
}

var errStopped = errors.New("stopped")

func main() {
	ctx, stop := context.WithCancelCause(context.Background())
	js.Global().Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any { // the only message is to stop
		stop(errStopped)
		return nil
	}))
	j := &job{ctx: ctx, request: js.Global().Get("request")}

	var result outcome
	err := parallel.Catch(func() (err error) {
		result, err = jobs[j.text("job")](j)
		return err
	})
	_ = j.dev.Close() // which waits until the GPU's memory is wiped
	switch {
	case ctx.Err() != nil:
		result = outcome{neutral, "Stopped."}
	case err != nil:
		result = outcome{bad, err.Error()}
	}
	post("end", object{"tone": string(result.tone), "text": result.text})
	select {} // the page ends the worker, and until then the browser may still call back
}
