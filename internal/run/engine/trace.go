package engine

import (
	"context"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Trace records what one call ran. It serves benchmarks and reports.
type Trace struct {
	// TimeKernels keeps the copies apart from the steps, which fills Kernels but slows the call.
	// The steps are timed together as "all", or with EachKernel one by one.
	// The copies have entries of their own.
	TimeKernels, EachKernel bool
	Kernels                 map[string]time.Duration
	Families                []program.Family

	// Method and Variant name what took the most items.
	Method, Variant string
	// Products counts the multiplications of the main kernels, on Multiplier.
	Products   float64
	Multiplier string
	most       int
}

type traceKey struct{}

// WithTrace returns a context whose calls, one at a time, report to t.
func WithTrace(ctx context.Context, t *Trace) context.Context {
	t.Kernels = map[string]time.Duration{}
	return context.WithValue(ctx, traceKey{}, t)
}

func traceOf(ctx context.Context) *Trace {
	t, _ := ctx.Value(traceKey{}).(*Trace)
	return t
}

func (t *Trace) note(v program.Variant, j *program.Job, items int) {
	if t == nil {
		return
	}
	if j != nil && j.Products > 0 {
		t.Products, t.Multiplier = t.Products+float64(j.Products)*float64(items), j.Multiplier
	}
	if items > t.most && v.Method != "" {
		t.Method, t.Variant, t.most = v.Method, v.Name, items
	}
}
