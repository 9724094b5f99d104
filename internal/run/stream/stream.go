package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// Stream is a request to run a program on some items.
type Stream struct {
	Program *program.Program
	Items   batch.Items
	// Results takes the outputs and failures. If it is nil the stream is only being timed: its
	// outputs are checked and dropped, and only small streams cut in.
	Results *batch.Results
	// Urgent is set if a caller waits for these very items.
	Urgent bool
	// Enough, if set, is asked between chunks whether to stop early.
	Enough func() bool
	// Rehearse, if not 0, is the number of items in a first chunk that takes the paths of a large
	// batch, however small it is: its long steps stop and resume, and its threads pool items.
	Rehearse int
	// Progress, if set, counts the items of each chunk that is done.
	Progress *progress.Meter
	// Stopwatch, if set, times the kernels.
	Stopwatch *Stopwatch
}

// Report is what a stream has done.
type Report struct {
	// Done counts the leading items that are done, but for those that have failed with
	// program.ErrAgain or program.ErrFault. Nothing is recorded for those.
	Done          int
	Again, Faulty []int
	// Elapsed is how long the stream had a bay. Shared says that another used the GPU meanwhile.
	Elapsed time.Duration
	Shared  bool
	// Starved counts the items in chunks after which the GPU had to wait for the host.
	Starved int
	// Wave is the number of items that fill the GPU, or a guess until it is known.
	Wave      int
	WaveKnown bool
}

// running is a stream in progress. While the GPU works on one chunk, the host takes the results
// of the one before and fills the one after.
type running struct {
	*Queue
	*bay
	Stream
	hasTurn  bool
	report   Report
	capacity int           // of the bay
	main     *program.Step // the step with the most work
	pace     *pace
	crew     crew
}

// Run runs a stream, and then wipes its program. After an error the report still holds.
func (q *Queue) Run(ctx context.Context, s Stream) (Report, error) {
	defer s.Program.Wipe()
	if err := q.Compile(ctx, s.Program); err != nil {
		return Report{}, err
	}
	r := &running{Queue: q, Stream: s, main: mainStep(s.Program), capacity: q.mainBay.capacityFor(s.Program)}
	if r.capacity == 0 {
		return Report{}, fmt.Errorf("this operation does not fit in the device's memory limit of %d bytes", q.Memory)
	}
	r.pace = &q.pipeline(r.main.Kernel).pace

	for stopped := false; r.report.Done < s.Items.Len() && !stopped; {
		if err := r.enter(ctx); err != nil {
			return r.report, err
		}
		start := clock.Now()
		err := parallel.Catch(func() (err error) {
			stopped, err = r.work(ctx)
			return err
		})
		if err != nil {
			parallel.Go(func() error { // the caller need not wait for the GPU
				defer r.leave()
				if !r.hasTurn {
					_ = r.awaitTurn(context.Background())
				}
				r.reset(err)
				return nil
			})
			return r.report, q.explain(err)
		}
		r.report.Elapsed += clock.Since(start)
		r.report.Wave, r.report.WaveKnown = r.waveItems(), r.pace.known
		r.leave()
	}
	return r.report, nil
}

func mainStep(p *program.Program) *program.Step {
	main := &p.Steps[0]
	for i := range p.Steps {
		if p.Steps[i].Work() > main.Work() {
			main = &p.Steps[i]
		}
	}
	return main
}

func (q *Queue) explain(err error) error {
	if errors.Is(err, program.ErrFault) && q.cutsLoops {
		return fmt.Errorf("%w (this old lavapipe ends long loops early; use SwiftShader, or the lavapipe of Mesa 25 or later)", err)
	}
	return err
}

// work runs chunks until the items end, the stream has done enough, or others have waited
// for the bay for a while. It leaves no secret in the staging buffers.
func (r *running) work(ctx context.Context) (stopped bool, err error) {
	r.trimTables(r.tableLimit())
	if stopped, err = r.runChunks(ctx); err != nil {
		return false, err
	}
	// Within a stay each upload overwrites the one before, so one wipe at its end is enough.
	return stopped, cmp.Or(r.drain(ctx, 0), r.wipe(ctx, &r.staging[0]), r.wipe(ctx, &r.staging[1]))
}

func (r *running) runChunks(ctx context.Context) (stopped bool, err error) {
	defer r.crew.dismiss()
	start, sent := clock.Now(), r.report.Done
	var previous *chunk
	for n := 0; n == 0 || previous != nil; n++ {
		yields := false
		if n > 0 {
			stopped = stopped || r.Enough != nil && r.Enough()
			yields = r.Results != nil && r.bay == r.mainBay && r.waiting.Load() > 0 && clock.Since(start) > r.longSlice
		}
		var current *chunk
		if sent < r.Items.Len() && !stopped && !yields {
			current = r.nextChunk(sent, &r.staging[n%2])
			sent += current.count
		}
		if err := r.advance(ctx, previous, current); err != nil {
			return false, err
		}
		if previous != nil && current != nil && !r.Info.Software { // whose threads want all the cores anyway
			r.crew.review(r.timeFor(current))
		}
		previous = current
	}
	return stopped, nil
}

func (r *running) nextChunk(sent int, s *staging) *chunk {
	c := &chunk{staging: s, rehearsal: sent < r.Rehearse}
	count := r.chunkSize(sent)
	if c.rehearsal {
		count = min(r.Rehearse-sent, r.capacity)
	}
	c.first, c.last = sent == r.report.Done, sent+count == r.Items.Len()
	_, unsent := r.Items.Cut(sent)
	c.items, _ = unsent.Cut(count)
	c.layout = newLayout(r.Program, count)
	return c
}
