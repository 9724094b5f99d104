package engine

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// cpuShare returns how many of the remaining items the CPU should take next, and their counter.
func (h Handle) cpuShare(r *roster, remaining int) (int, *int64) {
	const (
		roundTrip = 500 * time.Microsecond // no GPU answers much sooner
		loneItem  = 4 * time.Millisecond   // a single item is worth a compile only above this
		block     = 10 * time.Millisecond  // how often to look whether the compile has ended
	)
	if !h.fallsBack() {
		return 0, nil
	}
	stats, cores := &h.engine.stats, runtime.GOMAXPROCS(0)
	each := time.Duration(r.cpuTime.Load())
	if each == 0 { // the first items show what the CPU can do
		return min(remaining, cores), &stats.CPUSmall
	}
	onCPU := each * time.Duration((remaining+cores-1)/cores)
	if onCPU < roundTrip || remaining == 1 && onCPU < loneItem {
		return remaining, &stats.CPUSmall
	}
	v, onGPU, err := r.choose(remaining)
	if err != nil || h.engine.Queue.Lost() != nil {
		return remaining, &stats.CPUFault
	}
	if ready, _ := r.prepare(v).Done(); !ready {
		return min(remaining, cores*int(block/each+1)), &stats.CPUCompiling
	}
	if onCPU < onGPU {
		r.noteUse()
		return remaining, &stats.CPUSmall
	}
	return 0, nil
}

// onCPU computes items on all cores, and returns the time that one core took for each.
func (e *Engine) onCPU(ctx context.Context, t program.Task, items batch.Items, results *batch.Results, counter *int64) (time.Duration, error) {
	const (
		blocksPerCore = 8 // so that the cores end together
		largestBlock  = 64
	)
	n := items.Len()
	var busy atomic.Int64
	grain := max(1, min(largestBlock, n/(blocksPerCore*runtime.GOMAXPROCS(0))))
	parallel.Blocks(n, grain, func(lo, hi int) {
		start := time.Now()
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			i := items.At(k)
			length, err := t.CPU(i, results.Room(i))
			results.Record(i, length, err)
		}
		busy.Add(int64(time.Since(start)))
	})
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	e.count(counter, n)
	traceOf(ctx).note(program.Variant{Method: "cpu"}, nil, n)
	return time.Duration(busy.Load()) / time.Duration(max(n, 1)), nil
}

// noteCPU follows a faster time at once and a slower one by degrees, as noise only adds time.
func (r *roster) noteCPU(each time.Duration) {
	const mostRise, degrees = 16, 4
	if old := time.Duration(r.cpuTime.Load()); old != 0 && each > old {
		each = old + (min(each, mostRise*old)-old)/degrees
	}
	r.cpuTime.Store(max(int64(each), 1))
}
