//go:build js

package main

import (
	"errors"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
)

const (
	measuringTime = 250 * time.Millisecond
	// A sweep's batches grow until one takes measuringTime, or is as large as a tab's memory should be asked for.
	growth       = 4
	largestBatch = 1 << 18
	// shortestMS is the least time that is shown. A browser's clock ticks every 0.1 or 1 ms, on purpose.
	shortestMS = 1
)

// bench times operations at growing batch sizes, each beside Go's own packages.
func (j *job) bench() (outcome, error) {
	var ops []catalog.Op
	for name := range strings.FieldsSeq(strings.ReplaceAll(j.text("ops"), ",", " ")) {
		op, err := catalog.Parse(name)
		if err != nil {
			return outcome{}, err
		}
		ops = append(ops, op)
	}
	if ops == nil {
		return outcome{}, errors.New("choose at least one operation")
	}
	if err := j.open(); err != nil {
		return outcome{}, err
	}
	info := j.dev.Info()
	meter := &bench.Meter{Device: j.dev, Time: measuringTime, Quick: info.Kind != device.Hardware}
	for i, op := range ops {
		if err := j.sweep(meter, op, float64(i)/float64(len(ops))); err != nil {
			return outcome{}, err
		}
	}
	tone, place := good, info.Name
	if info.Kind != device.Hardware {
		tone, place = doubt, place+", which is no GPU"
	}
	return outcome{tone, "Timed " + count(len(ops), "operation") + " on " + place + ". The results were checked against Go's."}, nil
}

// sweep sends Go's rate for an operation, and then the device's at each batch size.
func (j *job) sweep(meter *bench.Meter, op catalog.Op, done float64) error {
	progress(done, "Preparing %s: its keys and its shaders", op.Name)
	for n := 1; ; n *= growth {
		result, workload, err := meter.Measure(j.ctx, op, n)
		if err != nil {
			return err
		}
		if n == 1 {
			post("chart", object{"op": op.Name, "device": string(j.dev.Info().Kind), "goRate": meter.Go(op, workload, n).OpsPerS})
		}
		if result.LatencyMS >= shortestMS {
			post("point", object{"batch": n, "rate": result.OpsPerS})
		}
		if n >= largestBatch || result.LatencyMS >= float64(measuringTime.Milliseconds()) {
			return nil
		}
		progress(done, "Timing %s with %d items", op.Name, n*growth)
	}
}
