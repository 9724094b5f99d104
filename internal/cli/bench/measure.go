// Package bench measures the catalogue's operations from host bytes to host bytes: by themselves,
// beside Go and OpenSSL, and as four papers did. It also tests whether kernel times follow
// secrets, and draws charts.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Result is one measurement. Its JSON form is the output of `demo bench --json`.
type Result struct {
	Op        string  `json:"op"`
	Device    string  `json:"device"`
	Arith     string  `json:"arith"`
	Method    string  `json:"method"`
	Batch     int     `json:"batch"`
	OpsPerS   float64 `json:"ops_per_s"`
	LatencyMS float64 `json:"latency_ms"`

	Isolated        bool               `json:"isolated,omitempty"`
	Kernel          string             `json:"kernel,omitempty"`
	KernelOpsPerS   float64            `json:"kernel_ops_per_s,omitempty"`
	MultiplierShare float64            `json:"multiplier_share,omitempty"`
	KernelMS        map[string]float64 `json:"kernel_ms,omitempty"`
	SpeedUp         float64            `json:"speed_up,omitempty"` // over math/big on one core
	Table           string             `json:"table,omitempty"`
	Published       string             `json:"published,omitempty"`
	Asked           string             `json:"-"` // the method before it was resolved
}

// Meter measures on one device.
type Meter struct {
	Device *device.Device
	// Time is about how long a measurement, or a batch of the default size, should take.
	Time time.Duration
	// Profile times each kernel by itself too.
	Profile bool
	// Quick takes the first variant as it is, and leaves out the kernel-only figures.
	Quick bool

	rates map[string]float64 // multiply-adds a second, by unit
}

// The search for a batch that takes about Meter.Time starts from a pilot batch, and grows it.
const (
	pilotItems      = 8       // a software adapter may take seconds for more
	pilotOnHardware = 1 << 14 // a GPU takes about as long for fewer
	maxDoublings    = 5       // at once, since a small batch's time says little about a large one's
	maxBatch        = 1 << 22 // bounds the host's memory
)

// A measurement is the median of the runs that fit into Meter.Time, within these limits.
const (
	leastRuns = 3
	mostRuns  = 101
	// A first run that takes more than slowRun times Meter.Time is the only one.
	slowRun = 4
)

// onCPU is a trace's method, and a result's arithmetic, when no adapter did the work.
const onCPU = "cpu"

// Measure times an operation on n items, as the median of several runs, and checks the last run.
// With n = 0 it picks a batch that takes about m.Time.
func (m *Meter) Measure(ctx context.Context, op catalog.Op, n int) (Result, *catalog.Workload, error) {
	w, err := m.prepare(ctx, op, n)
	if err != nil {
		return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	median, trace, err := m.timeRuns(ctx, w)
	if err != nil {
		return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	if err := w.CheckSome(); err != nil {
		return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	if len(trace.Shapes) == 0 { // the host has settled every item
		trace.Method = onCPU
	}
	info := m.Device.Info()
	result := Result{
		Op:        op.Name,
		Device:    info.Name,
		Arith:     string(info.Arithmetic),
		Method:    cmp.Or(trace.Method, program.Serial),
		Asked:     call.Handle(m.Device).Method(),
		Kernel:    trace.Variant,
		Batch:     w.Items,
		OpsPerS:   float64(w.Items) / median.Seconds(),
		LatencyMS: milliseconds(median),
	}
	if trace.Method == onCPU {
		result.Device, result.Arith = "CPU", onCPU
	} else if !m.Quick {
		err = m.measureKernels(ctx, w, &result)
	}
	return result, w, err
}

// prepare makes the workload that Measure times, and brings the device to its steady state on it.
func (m *Meter) prepare(ctx context.Context, op catalog.Op, n int) (*catalog.Workload, error) {
	size := cmp.Or(n, m.pilotSize(op))
	for {
		w, err := op.Prepare(ctx, m.inputsDevice(), size)
		if err != nil {
			return nil, err
		}
		if err := w.Run(ctx, m.Device); err != nil {
			return nil, err
		}
		if !m.Quick {
			if err := call.Handle(m.Device).Engine().Settle(ctx); err != nil {
				return nil, err
			}
		} else if n != 0 {
			return w, nil
		}
		start := clock.Now()
		if err := w.Run(ctx, m.Device); err != nil { // the variant that won may not have run yet
			return nil, err
		}
		took := max(clock.Since(start), time.Nanosecond) // a coarse clock may give zero
		if n != 0 || took > m.Time/2 || size == maxBatch {
			return w, nil
		}
		doublings := bits.Len(uint(m.Time / took / 2)) // the most that stay within m.Time
		size = min(maxBatch, size<<min(maxDoublings, doublings))
	}
}

func (m *Meter) pilotSize(op catalog.Op) int {
	switch {
	case op.Searches:
		return 1
	case m.Device.Info().Kind != device.Hardware:
		return pilotItems
	case strings.HasPrefix(call.Handle(m.Device).Method(), program.RNS):
		return pilotOnHardware / 4 // an item takes a whole workgroup
	}
	return pilotOnHardware
}

// inputsDevice returns the device with no method forced, for making inputs.
func (m *Meter) inputsDevice() *device.Device {
	dev, err := m.Device.WithMethod("")
	if err != nil {
		return m.Device
	}
	return dev
}

// timeRuns returns the median time of several runs, and the trace of the last.
func (m *Meter) timeRuns(ctx context.Context, w *catalog.Workload) (time.Duration, *engine.Trace, error) {
	var times []time.Duration
	var trace *engine.Trace
	start := clock.Now()
	for len(times) < mostRuns {
		trace = new(engine.Trace)
		traced := engine.WithTrace(ctx, trace)
		before := clock.Now()
		if err := w.Run(traced, m.Device); err != nil {
			return 0, nil, err
		}
		times = append(times, clock.Since(before))
		enough := len(times) >= leastRuns && clock.Since(start) >= m.Time
		if enough || times[0] > slowRun*m.Time {
			break
		}
	}
	slices.Sort(times)
	return times[len(times)/2], trace, nil
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }
