package stream

import (
	"context"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Who gets the GPU. A stream needs a bay for its chunks, and the turn for every use of the device.
// Streams line up for the main bay, and each leaves it after a slice if another waits. That can
// still take seconds, since a chunk must be finished first. So a small stream that finds the main
// bay taken uses the express bay, and gets the turn between two of the other's submissions.

// bay is the buffers that one stream at a time works in.
type bay struct {
	taken chan struct{}
	share int // bytes of device memory

	dispatches, uniforms, arena buffer
	staging                     [2]staging // one is filled or drained while the GPU works on the other
	tables                      map[*program.Table]*table
}

func newBay(share int) *bay {
	return &bay{taken: make(chan struct{}, 1), share: share, tables: map[*program.Table]*table{}}
}

const (
	// mostSmallItems is the most with which a stream overtakes others.
	mostSmallItems = 256
	// expressShare is the part of the device's memory that the express bay has. The main bay leaves
	// a sixteenth for uniforms and tables, and they never need half of that.
	expressShare = 32
	// While small calls come in, slices are cut to a sixth. One then waits for two of 8 ms at most.
	shortSliceShare = 6
	shortSlicesFor  = 2 * time.Second
)

// enter waits for a bay and for the turn.
func (r *running) enter(ctx context.Context) error {
	if err := r.enterBay(ctx); err != nil {
		return err
	}
	if err := r.awaitTurn(ctx); err != nil {
		r.leave()
		return err
	}
	if r.bay == r.expressBay { // the stream never returns from there to the main bay
		r.capacity = r.capacityFor(r.Program)
		r.report.Shared = true
		if r.Urgent {
			r.hurried = new(clock.Now())
		}
	}
	return nil
}

func (r *running) enterBay(ctx context.Context) error {
	select {
	case r.mainBay.taken <- struct{}{}:
		r.bay = r.mainBay
		return nil
	default:
	}
	wanted, line := r.mainBay, &r.waiting
	if r.isSmall() {
		wanted, line = r.expressBay, &r.overtaking
	}
	line.Add(1)
	select {
	case wanted.taken <- struct{}{}:
		r.bay = wanted
		if wanted == r.mainBay { // one that overtakes counts until it leaves
			line.Add(-1)
		}
		return nil
	case <-ctx.Done():
		line.Add(-1)
		return context.Cause(ctx)
	}
}

// isSmall reports whether the stream may use the express bay, which it keeps to its end.
func (r *running) isSmall() bool {
	n, main := r.Items.Len(), r.pipeline(r.main.Kernel)
	if r.Results == nil || n > mostSmallItems || n > r.expressBay.capacityFor(r.Program) || !r.expressBay.holdsTables(r.Program) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	groups := (n*r.main.Lanes + r.main.Kernel.Group - 1) / r.main.Kernel.Group * len(r.main.Parts)
	waves := (groups + main.lastPace.wave - 1) / main.lastPace.wave
	return main.lastPace.estimate(float64(waves)*r.workOfAThread(), groups) <= r.longSlice/2
}

func (r *running) awaitTurn(ctx context.Context) error {
	select {
	case r.turn <- struct{}{}:
		r.hasTurn = true
		return r.Ended()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *running) endTurn() {
	if r.hasTurn {
		r.hasTurn = false
		<-r.turn
	}
}

// leave gives up the turn and the bay.
func (r *running) leave() {
	if r.bay == r.expressBay {
		r.overtaking.Add(-1)
	}
	if main := r.pipeline(r.main.Kernel); r.hasTurn {
		r.mu.Lock()
		main.lastPace = main.pace
		r.mu.Unlock()
	}
	r.endTurn()
	<-r.taken
}

// giveWay lets the streams of the express bay run, until they have had about two slices.
// After an error the turn may be gone.
func (r *running) giveWay(ctx context.Context) error {
	const mostTries = 200 // in case the clock stands still
	start := clock.Now()
	for try := 0; r.bay == r.mainBay && r.overtaking.Load() > 0 && try < mostTries && clock.Since(start) <= 2*r.slice(); try++ {
		r.report.Shared = true
		r.endTurn()
		clock.Sleep(50 * time.Microsecond) // the next may be on its way from the bay to the turn
		if err := r.awaitTurn(ctx); err != nil {
			return err
		}
	}
	return nil
}

// slice returns the time that a submission aims at.
func (q *Queue) slice() time.Duration {
	if q.hurried != nil && clock.Since(*q.hurried) < shortSlicesFor {
		return q.longSlice / shortSliceShare
	}
	return q.longSlice
}

// alone waits until no stream is under way, and keeps all out until done is called.
func (q *Queue) alone() (done func()) {
	q.mainBay.taken <- struct{}{}
	q.expressBay.taken <- struct{}{}
	return func() {
		<-q.expressBay.taken
		<-q.mainBay.taken
	}
}
