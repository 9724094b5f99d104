package engine

import (
	"context"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Trace records what one call ran. It serves benchmarks and reports.
type Trace struct {
	// TimeKernels fills Kernels, as a [stream.Stopwatch] does.
	TimeKernels, EachKernel bool
	Kernels                 map[string]time.Duration
	Shapes                  []program.Shape

	// Method and Variant name what took the most items.
	Method, Variant string
	// Products counts the limb products of the main kernels, on Unit.
	Products float64
	Unit     string
	most     int
}

type traceKey struct{}

// WithTrace returns a context whose calls, one at a time, report to t.
func WithTrace(ctx context.Context, t *Trace) context.Context {
	t.Kernels = map[string]time.Duration{}
	return context.WithValue(ctx, traceKey{}, t)
}

// traceOf returns the context's trace. The methods below do nothing if that is nil.
func traceOf(ctx context.Context) *Trace {
	t, _ := ctx.Value(traceKey{}).(*Trace)
	return t
}

func (t *Trace) stopwatch() *stream.Stopwatch {
	if t == nil || !t.TimeKernels {
		return nil
	}
	return &stream.Stopwatch{Times: t.Kernels, EachKernel: t.EachKernel}
}

func (t *Trace) noteShape(s program.Shape) {
	if t != nil {
		t.Shapes = append(t.Shapes, s)
	}
}

func (t *Trace) note(v program.Variant, p *program.Program, items int) {
	if t == nil {
		return
	}
	if p != nil && p.Products > 0 {
		t.Products += float64(p.Products) * float64(items)
		t.Unit = p.Unit
	}
	if items > t.most && v.Method != "" {
		t.Method, t.Variant, t.most = v.Method, v.Name, items
	}
}
