package engine

import (
	"context"
	"errors"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Run computes the task's items. Items that fail are recorded in results; an error means that the
// task as a whole did not finish. Nothing touches the task's data once Run returns.
func (h Handle) Run(ctx context.Context, t program.Task, results *batch.Results) error {
	if err := h.Check(); err != nil {
		return err
	}
	e := h.engine
	if !e.enter() {
		return ErrClosed
	}
	defer e.users.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(e.life, func() { cancel(ErrClosed) })()

	traceOf(ctx).noteShape(t.Shape)
	if e.GPU == nil {
		_, err := e.onCPU(ctx, t, t.Items, results, &e.stats.CPUDevice)
		return err
	}
	r, err := e.roster(t.Shape, h.method)
	if err != nil { // the method cannot do these items, but may do the call's others
		for k := range t.Items.Len() {
			results.Fail(t.Items.At(k), err)
		}
		return nil
	}
	return h.share(ctx, r, t, results)
}

// share gives the items to the GPU, but for those that the CPU should take.
func (h Handle) share(ctx context.Context, r *roster, t program.Task, results *batch.Results) error {
	e := h.engine
	for remaining := t.Items; remaining.Len() > 0; {
		if n, counter := h.cpuShare(r, remaining.Len()); n > 0 {
			var items batch.Items
			items, remaining = remaining.Cut(n)
			each, err := e.onCPU(ctx, t, items, results, counter)
			if err != nil {
				return err
			}
			r.noteCPU(each)
			continue
		}

		done, err := h.onGPU(ctx, r, t, remaining, results)
		_, remaining = remaining.Cut(done)
		switch {
		case err == nil:
			continue
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case e.life.Err() != nil: // ctx is about to hear of it
			return ErrClosed
		}
		e.noteFault(err)
		if h.fallsBack() {
			_, err = e.onCPU(ctx, t, remaining, results, &e.stats.CPUFault)
		}
		return err
	}
	return context.Cause(ctx)
}

// onGPU computes items with the best variant, until they end or new timings arrive. It returns
// how many it finished.
func (h Handle) onGPU(ctx context.Context, r *roster, t program.Task, items batch.Items, results *batch.Results) (int, error) {
	v, err := r.await(ctx, items.Len())
	if err != nil {
		return 0, err
	}
	p := t.Build(v.Variant)
	if err := v.covers(p); err != nil {
		p.Wipe()
		return 0, err
	}
	r.noteUse()
	start, timings, trace := time.Now(), r.timings.Load(), traceOf(ctx)
	enough := func() bool {
		r.noteLength(time.Since(start))
		return r.timings.Load() != timings
	}
	report, err := h.engine.stream(ctx, stream.Stream{Program: p, Items: items, Results: results, Enough: enough, Stopwatch: trace.stopwatch()})
	trace.note(v.Variant, p, report.Done)
	h.engine.count(&h.engine.stats.GPU, report.Done-len(report.Faulty))
	for _, i := range report.Faulty {
		h.Redo(t.CPU, i, results)
	}
	return report.Done, err
}

// stream runs a stream, and then the items that it sent on to other programs.
func (e *Engine) stream(ctx context.Context, s stream.Stream) (stream.Report, error) {
	report, err := e.Queue.Run(ctx, s)
	for again := report.Again; len(again) > 0; {
		if err != nil {
			return stream.Report{}, err
		}
		if s.Program.Again == nil {
			return stream.Report{}, errors.New("internal error: a program that can fail with ErrAgain has no Again")
		}
		s = stream.Stream{Program: s.Program.Again(again[0]), Items: batch.Listed(again), Results: s.Results}
		more, err := e.Queue.Run(ctx, s)
		if err != nil {
			return stream.Report{}, err
		}
		if len(more.Again) == len(again) { // the new program was made to suit the first of them
			return stream.Report{}, errors.Join(program.ErrAgain, program.ErrFault)
		}
		again, report.Faulty = more.Again, append(report.Faulty, more.Faulty...)
	}
	return report, err
}

// Redo deals with an item whose result has failed a check: it is computed again on the CPU if
// the device may fall back, and fails otherwise.
func (h Handle) Redo(onCPU program.CPUFunc, i int, results *batch.Results) {
	e := h.engine
	e.noteFault(program.ErrFault)
	if !h.fallsBack() {
		results.Fail(i, program.ErrFault)
		return
	}
	n, err := onCPU(i, results.Room(i))
	results.Record(i, n, err)
	e.count(&e.stats.CPUFault, 1)
}
