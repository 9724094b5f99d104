package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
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
	rates map[string]float64
}

const (
	maxBatch      = 1 << 22
	checkedItems  = 16
	leastRepeats  = 3
	mostRepeats   = 101
	pilotItems    = 8
	pilotOnTheGPU = 1 << 14
)

// inputsDevice returns the device with no method forced, for making inputs.
func (m *Meter) inputsDevice() *device.Device {
	dev, err := m.Device.WithMethod("")
	if err != nil {
		return m.Device
	}
	return dev
}

// Prepare makes a workload of n items, and brings the device to its steady state on it. With
// n = 0 it picks a batch that takes about m.Time.
func (m *Meter) Prepare(ctx context.Context, op Op, n int) (*Workload, int, error) {
	size := n
	if n == 0 {
		if size = pilotItems; m.Device.Info().Kind == device.Hardware {
			size = pilotOnTheGPU
			if strings.HasPrefix(call.Handle(m.Device).Method(), program.RNS) {
				size /= 4 // an item takes a whole workgroup
			}
		}
	}
	for {
		w, err := op.Prepare(ctx, m.inputsDevice(), size)
		if err == nil {
			err = w.Run(ctx, m.Device)
		}
		if err == nil && !m.Quick {
			err = call.Handle(m.Device).Engine().Settle(ctx)
		}
		if err != nil || n != 0 && m.Quick {
			return w, size, err
		}
		start := time.Now()
		if err := w.Run(ctx, m.Device); err != nil { // the variant that won may not have run yet
			return nil, 0, err
		}
		took := time.Since(start)
		if n != 0 || took > m.Time/2 || size == maxBatch {
			return w, size, nil
		}
		size = min(maxBatch, size<<min(5, bits.Len(uint(m.Time/took/2))))
	}
}

// Measure times an operation, as the median of several runs, and checks the last.
func (m *Meter) Measure(ctx context.Context, op Op, n int) (Result, *Workload, error) {
	w, n, err := m.Prepare(ctx, op, n)
	if err != nil {
		return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	var times []time.Duration
	var trace *engine.Trace
	for start := time.Now(); len(times) < leastRepeats || len(times) < mostRepeats && time.Since(start) < m.Time; {
		trace = new(engine.Trace)
		traced, before := engine.WithTrace(ctx, trace), time.Now()
		if err := w.Run(traced, m.Device); err != nil {
			return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
		}
		if times = append(times, time.Since(before)); times[0] > 4*m.Time {
			break
		}
	}
	if err := w.CheckSome(n); err != nil {
		return Result{}, nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	slices.Sort(times)
	median, info := times[len(times)/2].Seconds(), m.Device.Info()
	result := Result{Op: op.Name, Device: info.Name, Arith: string(info.Arithmetic), Method: cmp.Or(trace.Method, "serial"), Kernel: trace.Variant,
		Asked: call.Handle(m.Device).Method(), Batch: n, OpsPerS: float64(n) / median, LatencyMS: 1000 * median}
	if trace.Method == "cpu" {
		result.Device, result.Arith = "CPU", "cpu"
	} else if !m.Quick {
		err = m.measureKernels(ctx, w, &result)
	}
	return result, w, err
}

// CheckSome checks the first item, the last, and some between.
func (w *Workload) CheckSome(n int) error {
	failures := make([]error, min(n, checkedItems))
	parallel.Each(len(failures), 1, func(k int) {
		i := k * (n - 1) / max(1, len(failures)-1)
		if err := w.Check(i); err != nil {
			failures[k] = fmt.Errorf("item %d: %w", i, err)
		}
	})
	return errors.Join(failures...)
}

func (m *Meter) measureKernels(ctx context.Context, w *Workload, result *Result) error {
	trace := &engine.Trace{TimeKernels: true}
	if err := w.Run(engine.WithTrace(ctx, trace), m.Device); err != nil || trace.Kernels["all"] == 0 {
		return err
	}
	seconds := trace.Kernels["all"].Seconds()
	result.KernelOpsPerS = float64(result.Batch) / seconds
	if trace.Products > 0 {
		rate, err := m.Rate(ctx, trace.Unit)
		if err != nil {
			return err
		}
		result.MultiplierShare = trace.Products / seconds / rate
	}
	if !m.Profile {
		return nil
	}
	trace = &engine.Trace{TimeKernels: true, EachKernel: true}
	err := w.Run(engine.WithTrace(ctx, trace), m.Device)
	delete(trace.Kernels, "all")
	result.KernelMS = map[string]float64{}
	for name, took := range trace.Kernels {
		result.KernelMS[name] = 1000 * took.Seconds()
	}
	return err
}

// Rate returns how many multiply-adds a second one of the adapter's multipliers does.
func (m *Meter) Rate(ctx context.Context, unit string) (float64, error) {
	if m.rates[unit] == 0 {
		result, err := m.measureWords(ctx, wordbench.Rate(limb.Unit(unit)))
		if err != nil {
			return 0, err
		}
		if m.rates == nil {
			m.rates = map[string]float64{}
		}
		m.rates[unit] = result.KernelOpsPerS
	}
	return m.rates[unit], nil
}

// measureWords lengthens a kernel's run until it is long enough to time.
func (m *Meter) measureWords(ctx context.Context, k *wordbench.Kernel) (Result, error) {
	info, n := m.Device.Info(), 1024
	if info.Kind == device.Hardware {
		n = 1 << 20
	}
	h := call.Handle(m.Device).OnAdapter()
	for rounds := 16; ; rounds *= 4 {
		trace, start := &engine.Trace{TimeKernels: true}, time.Now()
		if err := k.Run(engine.WithTrace(ctx, trace), h, n, rounds, n/4+17); err != nil {
			return Result{}, err
		}
		count, took := float64(n*rounds*k.PerRound), time.Since(start).Seconds()
		if kernel := trace.Kernels["all"]; kernel > m.Time/8 && rounds > 16 || rounds >= 1<<14 {
			return Result{Op: k.Title, Device: info.Name, Arith: string(info.Arithmetic), Method: "serial", Batch: n,
				OpsPerS: count / took, LatencyMS: 1000 * took, KernelOpsPerS: count / kernel.Seconds()}, nil
		}
	}
}
