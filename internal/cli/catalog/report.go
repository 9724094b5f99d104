package catalog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Describe names a device in one line.
func Describe(d device.Info) string {
	details := slices.DeleteFunc([]string{string(d.Kind), d.Backend, d.Driver, string(d.Arithmetic)}, func(s string) bool { return s == "" })
	return d.Name + " (" + strings.Join(details, ", ") + ")"
}

// Report writes the self-test's report, to attach to a bug.
type Report struct {
	Out io.Writer
	// Begin, if set, hears of each case before it runs, with the number that have ended and of all.
	Begin func(c Case, done, total int)
}

func (r Report) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.Out, format, args...) }

// Environment writes the versions, the implementation of WebGPU, and the devices.
func (r Report) Environment(webGPU string, devices []device.Info) {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	r.printf("pkgpu %s, %s, %s/%s, for %s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, webGPU)
	for _, d := range devices {
		r.printf("Found:  %s\n", Describe(d))
	}
}

// Test runs the cases of a method, or all for program.Auto. It returns an error only if ctx ends.
func (r Report) Test(ctx context.Context, dev *device.Device, method string) (passed, failed int, err error) {
	r.printf("Tested: %s\n\n", Describe(dev.Info()))
	cases := slices.DeleteFunc(Cases(dev.Info().Kind), func(c Case) bool { return method != program.Auto && !strings.HasPrefix(c.Method, method) })
	for i, c := range cases {
		if r.Begin != nil {
			r.Begin(c, i, len(cases))
		}
		switch err := r.testCase(ctx, dev, c); {
		case ctx.Err() != nil:
			return passed, failed, cmp.Or(err, context.Cause(ctx))
		case err != nil:
			failed++
			r.printf("FAIL  %-26s %s: %v\n", c.Op, c.Method, err)
		default:
			passed++
		}
	}
	if fault := dev.Stats().LastFault; fault != nil {
		r.printf("\nLast fault: %v\n", fault)
	}
	r.printf("\n%d passed, %d failed\n", passed, failed)
	return passed, failed, nil
}

// testCase tests a case and its other variants, and writes their lines if the case passes.
func (r Report) testCase(ctx context.Context, dev *device.Device, c Case) error {
	start := clock.Now()
	trace, err := c.Test(ctx, dev)
	if err != nil {
		return err
	}
	trials, err := c.Trials(ctx, dev, trace)
	if err != nil || ctx.Err() != nil { // an interruption says nothing about a variant
		return err
	}
	r.printf("ok    %-26s %-20s %-32s %6.2f s\n", c.Op, trace.Method, trace.Variant, clock.Since(start).Seconds())
	for _, name := range slices.Sorted(maps.Keys(trials)) {
		if err := trials[name]; err != nil { // no call would have used it, so this is no failure
			r.printf("off   %-26s %v\n", c.Op, err)
		} else {
			r.printf("ok    %-26s %-20s %s\n", c.Op, trace.Method, name)
		}
	}
	return nil
}
