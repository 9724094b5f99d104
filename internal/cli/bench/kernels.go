package bench

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// allKernels is the entry of a trace's Kernels that holds the time of all steps together.
const allKernels = "all"

// measureKernels adds to a result the figures that leave out the host and the copies.
func (m *Meter) measureKernels(ctx context.Context, w *catalog.Workload, result *Result) error {
	trace := &engine.Trace{TimeKernels: true}
	if err := w.Run(engine.WithTrace(ctx, trace), m.Device); err != nil {
		return err
	}
	seconds := trace.Kernels[allKernels].Seconds()
	if seconds == 0 {
		return nil
	}
	result.KernelOpsPerS = float64(result.Batch) / seconds
	if trace.Products > 0 {
		rate, err := m.rate(ctx, trace.Unit)
		if err != nil {
			return err
		}
		result.MultiplierShare = trace.Products / seconds / rate
	}
	if !m.Profile {
		return nil
	}
	trace = &engine.Trace{TimeKernels: true, EachKernel: true}
	if err := w.Run(engine.WithTrace(ctx, trace), m.Device); err != nil {
		return err
	}
	result.KernelMS = map[string]float64{}
	for name, took := range trace.Kernels {
		if name != allKernels {
			result.KernelMS[name] = milliseconds(took)
		}
	}
	return nil
}

// rate returns how many multiply-adds a second the adapter does on a unit.
func (m *Meter) rate(ctx context.Context, unit string) (float64, error) {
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
	const (
		itemsInSoftware = 1 << 10
		itemsOnHardware = 1 << 20 // enough threads to fill a GPU
		firstRounds     = 16      // this run warms the device up, and never counts
		lastRounds      = 1 << 14
	)
	info, n := m.Device.Info(), itemsInSoftware
	if info.Kind == device.Hardware {
		n = itemsOnHardware
	}
	stride := n/4 + 17 // checks four items, at different places in their workgroups
	h := call.Handle(m.Device).OnAdapter()
	for rounds := firstRounds; ; rounds *= 4 {
		trace := &engine.Trace{TimeKernels: true}
		start := clock.Now()
		if err := k.Run(engine.WithTrace(ctx, trace), h, n, rounds, stride); err != nil {
			return Result{}, err
		}
		took, inKernel := clock.Since(start), trace.Kernels[allKernels]
		longEnough := rounds > firstRounds && inKernel > m.Time/8
		if !longEnough && rounds < lastRounds {
			continue
		}
		operations := float64(n * rounds * k.PerRound)
		return Result{
			Op:            k.Title,
			Device:        info.Name,
			Arith:         string(info.Arithmetic),
			Method:        program.Serial,
			Batch:         n,
			OpsPerS:       operations / took.Seconds(),
			LatencyMS:     milliseconds(took),
			KernelOpsPerS: operations / inKernel.Seconds(),
		}, nil
	}
}
