package bench

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
)

// Leak is the outcome of a fixed-against-random timing test.
type Leak struct {
	Secret  string `json:"secret"`
	Method  string `json:"method"`
	Kernel  string `json:"kernel"`
	Batch   int    `json:"batch"`
	Samples int    `json:"samples"`
	// FixedMS and RandomMS are the mean kernel times of the two classes, and T is Welch's t.
	FixedMS  float64 `json:"fixed_ms"`
	RandomMS float64 `json:"random_ms"`
	T        float64 `json:"t"`
	// Control marks the variable-time path, which the test must catch.
	Control bool `json:"control"`
}

// Differs reports whether the two classes took different times.
func (l Leak) Differs() bool {
	const threshold = 4.5 // the usual |t| in leakage assessment
	return math.Abs(l.T) > threshold
}

// class says which secrets a sample has.
type class int

const (
	fixed class = iota
	random
	classes // their number
)

// Timing compares kernel times for a fixed secret, 1, and for random ones, in random order.
func (m *Meter) Timing(ctx context.Context, samples int, report func(Leak) error) error {
	tests, err := m.secretTests(ctx)
	if err != nil {
		return err
	}
	for _, test := range tests {
		for _, method := range test.methods {
			dev, err := m.Device.WithMethod(method)
			if err != nil {
				return err
			}
			leak, err := test.compare(ctx, dev, samples)
			if err != nil {
				return err
			}
			if err := report(leak); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare times samples of both classes, after one that brings the device to its steady state.
func (t secretTest) compare(ctx context.Context, dev *device.Device, samples int) (Leak, error) {
	if _, err := t.sample(ctx, dev, mathrand.N(classes)); err != nil {
		return Leak{}, err
	}
	if err := call.Handle(dev).Engine().Settle(ctx); err != nil {
		return Leak{}, err
	}
	leak := Leak{Secret: t.name, Batch: t.secrets.Len(), Samples: samples, Control: t.control}
	var times [classes][]float64
	for range samples {
		c := mathrand.N(classes)
		trace, err := t.sample(ctx, dev, c)
		if err != nil {
			return Leak{}, err
		}
		took, err := t.timeIn(trace)
		if err != nil {
			return Leak{}, err
		}
		times[c] = append(times[c], milliseconds(took))
		leak.Method, leak.Kernel = trace.Method, trace.Variant
	}
	leak.FixedMS, leak.RandomMS, leak.T = judge(times)
	return leak, nil
}

// judge returns the classes' means and Welch's t. Interruptions only add time, so it drops the slowest tenth of all samples.
func judge(times [classes][]float64) (fixedMean, randomMean, t float64) {
	all := slices.Concat(times[fixed], times[random])
	slices.Sort(all)
	limit := all[len(all)*9/10]
	for c := range times {
		times[c] = slices.DeleteFunc(times[c], func(ms float64) bool { return ms > limit })
	}
	return welch(times[fixed], times[random])
}

// sample runs the test once, on fresh secrets of a class. Both classes draw random bytes, so that
// the host does much the same before either.
func (t secretTest) sample(ctx context.Context, dev *device.Device, c class) (*engine.Trace, error) {
	_, _ = rand.Read(t.secrets.Bytes())
	for i := range t.secrets.Len() {
		secret := t.secrets.At(i)
		secret[0] &= 0x7f // below the modulus or the group's order
		if c == fixed {
			clear(secret)
			secret[len(secret)-1] = 1
		}
	}
	trace := &engine.Trace{TimeKernels: true, EachKernel: t.only != ""}
	return trace, t.run(engine.WithTrace(ctx, trace), dev)
}

// timeIn returns the time of the kernels that the test is about. If they did not run, their classes would look alike.
func (t secretTest) timeIn(trace *engine.Trace) (time.Duration, error) {
	for name, took := range trace.Kernels {
		if strings.HasPrefix(name, cmp.Or(t.only, allKernels)) {
			return took, nil
		}
	}
	return 0, fmt.Errorf("the timing test of %s found no kernel to time", t.name)
}

// welch returns the means of two samples, and t = (meanA - meanB) / √(varA/|a| + varB/|b|).
func welch(a, b []float64) (meanA, meanB, t float64) {
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	return meanA, meanB, (meanA - meanB) / math.Sqrt(varianceA/float64(len(a))+varianceB/float64(len(b)))
}
