//go:build js

package main

import (
	"fmt"
	"syscall/js"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// selfTest is `demo selftest`.
func (j *job) selfTest() (outcome, error) {
	report := catalog.Report{Out: output{}, Begin: func(c catalog.Case, done, total int) {
		progress(float64(done)/float64(total), "Testing %s, %d of %d", c.Op, done+1, total)
	}}
	devices, noWebGPU := device.List(j.ctx, nil)
	report.Environment(browser.Text(js.Global().Get("navigator"), "userAgent"), devices)
	if noWebGPU != nil {
		_, _ = fmt.Fprintf(report.Out, "No GPU: %v\n", noWebGPU)
	}
	if err := j.open(); err != nil {
		return outcome{}, err
	}
	passed, failed, err := report.Test(j.ctx, j.dev, j.text("method"))
	switch {
	case failed > 0:
		return outcome{bad, fmt.Sprintf("%d passed, %d failed. Please copy the report into a bug.", passed, failed)}, err
	case j.dev.Info().Kind == device.CPU:
		return outcome{doubt, fmt.Sprintf("%d passed on the CPU, so no shader was tested.", passed)}, err
	}
	return outcome{good, fmt.Sprintf("%d passed on %s.", passed, j.dev.Info().Name)}, err
}
