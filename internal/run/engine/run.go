package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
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
	defer e.chores.noteCall()()

	traceOf(ctx).noteShape(t.Shape)
	if !e.expectsAdapter() && e.Link() == nil {
		e.working() // an adapter may open for a later call
		if err := h.checkMethodHasAdapter(); err != nil {
			return err
		}
		return e.onCPU(ctx, t, t.Items, results, &e.stats.CPUDevice)
	}
	return h.share(ctx, t, results)
}

// Expect starts to compile what a later task of the call will wait for, so that the kernels of several
// shapes compile side by side. A device that may fall back waits for none, and a software adapter has no cores to spare.
func (h Handle) Expect(shape program.Shape, items int) {
	if l := h.engine.Link(); l != nil && !h.FallsBack() && !l.Info.Software {
		if r, err := l.roster(shape, h.method); err == nil {
			_, _ = r.choose(items) // the task meets any error itself
		}
	}
}

// mostLosses is how many links a task may see lost before it gives up on the GPU.
const mostLosses = 2

// share gives the items to the GPU, but for those that the CPU should take.
func (h Handle) share(ctx context.Context, t program.Task, results *batch.Results) error {
	e, losses := h.engine, 0
	for remaining := t.Items; remaining.Len() > 0; {
		done, err := h.advance(ctx, t, remaining, results)
		_, remaining = remaining.Cut(done)
		switch {
		case err == nil:
			continue
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case e.life.Err() != nil: // ctx is about to hear of it
			return ErrClosed
		}
		if e.Link() == nil { // a deferred adapter did not open
			return cmp.Or(h.checkMethodHasAdapter(), err)
		}
		e.noteFault(err)
		if losses++; errors.Is(err, gpu.ErrLost) && losses < mostLosses && e.recovery.reopen != nil {
			continue
		}
		e.log.Warn("pkgpu: the adapter failed at a call", "operation", t.Shape.Name(), "items", remaining.Len(), "cpu", h.FallsBack(), "error", err)
		if h.FallsBack() {
			err = e.onCPU(ctx, t, remaining, results, &e.stats.CPUFault)
		}
		return err
	}
	return context.Cause(ctx)
}

// advance has the CPU or the GPU compute the first of some items, and returns how many it finished.
func (h Handle) advance(ctx context.Context, t program.Task, items batch.Items, results *batch.Results) (int, error) {
	e := h.engine
	r, err := h.roster(ctx, t.Shape)
	switch {
	case errors.Is(err, program.ErrMethod) && ctx.Err() == nil: // it may do the call's other items
		for k := range items.Len() {
			results.Fail(items.At(k), err)
		}
		return items.Len(), nil
	case err != nil:
		return 0, err
	}

	if h.FallsBack() {
		if n, counter := e.cpuShare(t, r, items.Len()); n > 0 {
			first, _ := items.Cut(n)
			if err := e.onCPU(ctx, t, first, results, counter); err != nil {
				return 0, err
			}
			return n, nil
		}
	}
	done, err := h.onGPU(ctx, r, t, items, results)
	if err != nil {
		err = cmp.Or(r.link.Queue.Ended(), err) // a loss explains all that failed after it
	}
	return done, err
}

// roster returns a shape's roster on a link that works. If none does and the device may fall back,
// it returns nil; otherwise it waits for a new link.
func (h Handle) roster(ctx context.Context, shape program.Shape) (*roster, error) {
	if h.FallsBack() {
		if l, _ := h.engine.working(); l != nil {
			return l.roster(shape, h.method)
		}
		return nil, nil
	}
	l, err := h.engine.awaitWorking(ctx)
	if err != nil {
		return nil, err
	}
	return l.roster(shape, h.method)
}

// onGPU computes items with the best variant, until they end or a better one is ready. It returns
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
	start, trace := clock.Now(), traceOf(ctx)
	enough := func() bool {
		r.noteLength(clock.Since(start))
		now, _ := r.choose(items.Len())
		return now.ready && now.variant != v.variant
	}
	report, err := r.link.stream(ctx, stream.Stream{Program: p, Items: items, Results: results, Urgent: true,
		Enough: enough, Progress: progress.Of(ctx), Stopwatch: trace.stopwatch()})
	switch {
	case err == nil:
		r.link.faults.Store(0)
		r.noteRun(v.variant, report)
	case errors.Is(err, program.ErrFault) && ctx.Err() == nil:
		r.link.noteFaultyStream(err)
	}
	trace.note(v.Variant, p, report.Done)
	h.engine.count(&h.engine.stats.GPU, report.Done-len(report.Faulty))
	if len(report.Faulty) > 0 {
		h.engine.log.Warn("pkgpu: results failed their check", "operation", t.Shape.Name(), "items", len(report.Faulty), "cpu", h.FallsBack())
	}
	for _, i := range report.Faulty {
		h.Redo(ctx, t.CPU, i, results)
	}
	return report.Done, err
}

// stream runs a stream, and then the items that it sent on to other programs.
func (l *Link) stream(ctx context.Context, s stream.Stream) (stream.Report, error) {
	report, err := l.Queue.Run(ctx, s)
	for again := report.Again; len(again) > 0; {
		if err != nil {
			return stream.Report{}, err
		}
		if s.Program.Again == nil {
			return stream.Report{}, errors.New("internal error: a program that can fail with ErrAgain has no Again")
		}
		s = stream.Stream{Program: s.Program.Again(again[0]), Items: batch.Listed(again), Results: s.Results}
		more, err := l.Queue.Run(ctx, s)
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
func (h Handle) Redo(ctx context.Context, onCPU program.CPUFunc, i int, results *batch.Results) {
	e := h.engine
	e.noteFault(program.ErrFault)
	if !h.FallsBack() {
		results.Fail(i, program.ErrFault)
		return
	}
	n, err := onCPU(ctx, i, results.Room(i))
	results.Record(i, n, err)
	e.count(&e.stats.CPUFault, 1)
}
