package engine

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Run computes the task's items. Items that fail are recorded in its Results; an error means
// that the task as a whole did not finish. Nothing touches the task's data once Run returns.
func (h *Handle) Run(ctx context.Context, t *program.Task) error {
	if err := h.Check(); err != nil {
		return err
	}
	e := h.engine
	if !e.join(&e.users) {
		return ErrClosed
	}
	defer e.users.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(e.life, func() { cancel(ErrClosed) })()

	if trace := traceOf(ctx); trace != nil {
		trace.Families = append(trace.Families, t.Family)
	}
	if e.GPU == nil {
		return e.onCPU(ctx, t, nil, 0, t.Items(), &e.stats.CPUDevice)
	}
	f, err := e.family(t.Family, h.method)
	if err != nil { // the method cannot do these items, but may do the call's others
		for k := range t.Items() {
			t.Results.Fail(t.Item(k), err)
		}
		return nil
	}
	fallback := h.fallsBack()
	for done, n := 0, t.Items(); done < n; {
		if fallback {
			if items, counter := e.cpuShare(f, n-done); items > 0 {
				if err := e.onCPU(ctx, t, f, done, done+items, counter); err != nil {
					return err
				}
				done += items
				continue
			}
		}
		items, err := e.onGPU(ctx, t, f, done, fallback)
		done += items
		switch {
		case err == nil:
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !fallback:
			e.noteFault(err)
			return err
		default:
			e.noteFault(err)
			return e.onCPU(ctx, t, f, done, n, &e.stats.CPUFault)
		}
	}
	return context.Cause(ctx)
}

// cpuShare returns how many of the remaining items the CPU should take next, and their counter.
func (e *Engine) cpuShare(f *family, remaining int) (int, *int64) {
	const (
		roundTrip = 500 * time.Microsecond // no GPU answers much sooner
		loneItem  = 4 * time.Millisecond   // a single item is worth a compile only above this
		block     = 10 * time.Millisecond  // how often to look whether the compile has ended
	)
	cores := runtime.GOMAXPROCS(0)
	each := time.Duration(f.cpuTime.Load())
	if each == 0 { // the first items show what the CPU can do
		return min(remaining, cores), &e.stats.CPUSmall
	}
	onCPU := each * time.Duration((remaining+cores-1)/cores)
	if onCPU < roundTrip || remaining == 1 && onCPU < loneItem {
		return remaining, &e.stats.CPUSmall
	}
	v, onGPU, err := f.choose(remaining)
	switch {
	case err != nil || e.queue.lostErr() != nil:
		return remaining, &e.stats.CPUFault
	case !f.prepare(v).done():
		return min(remaining, cores*int(block/each+1)), &e.stats.CPUCompiling
	case onCPU < onGPU:
		f.used(0)
		return remaining, &e.stats.CPUSmall
	}
	return 0, nil
}

// onCPU computes the task's items lo..hi-1 on all cores.
func (e *Engine) onCPU(ctx context.Context, t *program.Task, f *family, lo, hi int, counter *int64) error {
	var busy atomic.Int64
	grain := max(1, min(64, (hi-lo)/(8*runtime.GOMAXPROCS(0))))
	parallel.Blocks(hi-lo, grain, func(from, to int) {
		start := time.Now()
		for k := from; k < to && ctx.Err() == nil; k++ {
			i := t.Item(lo + k)
			t.Results.Fail(i, t.CPU(i))
		}
		busy.Add(int64(time.Since(start)))
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if f != nil && hi > lo {
		f.noteCPU(time.Duration(busy.Load()) / time.Duration(hi-lo))
	}
	e.count(counter, hi-lo)
	traceOf(ctx).note(program.Variant{Method: "cpu"}, nil, hi-lo)
	return nil
}

// onGPU computes items from lo on with the best variant, until they end or new timings
// arrive. It returns how many it finished.
func (e *Engine) onGPU(ctx context.Context, t *program.Task, f *family, lo int, fallback bool) (int, error) {
	v, err := f.await(ctx, t.Items()-lo)
	if err != nil {
		return 0, err
	}
	j, err := t.Build(v.Variant)
	if err != nil {
		return 0, err
	}
	f.used(0)
	start, timings := time.Now(), f.timings.Load()
	s := &stream{engine: e, job: j, results: t.Results, item: func(k int) int { return t.Item(lo + k) }, items: t.Items() - lo}
	s.enough = func() bool {
		f.used(time.Since(start))
		return f.timings.Load() != timings
	}
	done, err := s.runTested(ctx)
	traceOf(ctx).note(v.Variant, j, done)
	e.count(&e.stats.GPU, done-len(s.faulty))
	for _, i := range s.faulty {
		e.redo(t, i, fallback)
	}
	return done, err
}

// Redo deals with an item whose result has failed a check: it is computed again on the CPU if
// the device may fall back, and fails otherwise.
func (h *Handle) Redo(t *program.Task, i int) { h.engine.redo(t, i, h.fallsBack()) }

func (h *Handle) fallsBack() bool { return h.engine.Fallback && h.method == program.Auto && !h.pinned }

func (e *Engine) redo(t *program.Task, i int, fallback bool) {
	e.noteFault(program.ErrFault)
	if !fallback {
		t.Results.Fail(i, program.ErrFault)
		return
	}
	t.Results.Fail(i, t.CPU(i))
	e.count(&e.stats.CPUFault, 1)
}

// runTested runs a stream whose kernels have all passed a known-answer test, then the items
// that it sent to another job.
func (s *stream) runTested(ctx context.Context) (int, error) {
	for _, k := range kernels(s.job) {
		if !s.engine.compile(k).tested.Load() {
			return 0, errors.New("internal error: no known-answer test covers the kernel " + k.Name)
		}
	}
	done, err := s.run(ctx)
	for len(s.again) > 0 { // each round settles at least its first item
		again := s.again
		j, failed := s.job.Again(again[0])
		if failed != nil {
			return 0, failed
		}
		s.job, s.again, s.enough, s.items, s.item = j, nil, nil, len(again), func(k int) int { return again[k] }
		if _, failed := s.run(ctx); failed != nil || len(s.again) == len(again) {
			return 0, errors.Join(failed, program.ErrFault)
		}
	}
	return done, err
}
