package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// When a shape's timings are reviewed. The first review starts once the shape proves to be in
// demand, so it never delays a first result. Another starts if calls contradict the timings,
// or if those were taken on a busy host.
// Software adapters are never timed unasked: their compiles would starve the work itself.
const (
	usesInDemand   = 3
	lengthInDemand = 300 * time.Millisecond
	// Runs in a row that take another time than predicted. It grows fourfold with each review, since
	// the cause may be the calls' own, such as a slow hash.
	firstSurprises = 3
	// A variant that was timed too slow gets no call that could show it. So after this much work
	// all are timed again, and then after ever longer.
	firstTrust = time.Minute
	// The work between a review and its retakes, so that the host may be less busy by then.
	beforeRetakes = 5 * time.Second
	// The wait of a review whose timings serve well already, so that a short process loses nothing to it.
	beforeRefining = 3 * time.Second
)

// demand is what calls have asked of a shape.
type demand struct {
	uses      int
	latest    heldRun       // the zero value until there has been one
	surprises int           // in a row
	ceded     bool          // the timings have sent long work to the CPU, where no call can contradict them
	favoured  bool          // a call has been large enough for the favourite
	work      time.Duration // on the GPU
	reviewed  time.Duration // the work before the latest review
	// These count the reviews that surprises, and that work, have led to.
	doubts, renewals int
	review           *parallel.Promise // the latest
}

// heldRun is a call's run that has been held against its variant's timings.
type heldRun struct {
	variant *variant
	items   int
	agreed  bool
}

// noteUse notes that a call wants the shape.
func (r *roster) noteUse() {
	r.mu.Lock()
	r.demand.uses++
	inDemand := r.demand.uses >= usesInDemand
	r.mu.Unlock()
	if inDemand && !r.link.Info.Software {
		r.firstReview()
	}
}

// noteCeded notes how long a call is about to run on the CPU, because the timings say that it is faster.
func (r *roster) noteCeded(length time.Duration) {
	r.mu.Lock()
	r.demand.ceded = r.demand.ceded || length > lengthInDemand
	r.mu.Unlock()
	r.noteLength(length)
}

// noteLength notes how long a call has run so far.
func (r *roster) noteLength(lasted time.Duration) {
	if lasted > lengthInDemand && !r.link.Info.Software {
		r.firstReview()
	}
}

// firstReview starts a review unless there has been one, and returns the latest.
func (r *roster) firstReview() *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.demand.review == nil {
		r.demand.review = r.link.engine.background(r.review)
	}
	return r.demand.review
}

// retakeNow starts a review for the retakes that are due, unless one is under way, and returns the latest.
func (r *roster) retakeNow() *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ended, _ := r.demand.review.Done(); ended && slices.ContainsFunc(r.variants, (*variant).needsRetake) {
		r.demand.review = r.link.engine.background(r.review)
	}
	return r.demand.review
}

// noteRun holds a call's run against the timings. That starts a review only once the one before has ended.
func (r *roster) noteRun(v *variant, run stream.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	d := &r.demand
	if v.Profile == nil || run.Shared || r.link.Info.Software {
		return
	}
	d.latest = heldRun{v, run.Done, agree(run.Elapsed, v.Profile.at(run.Done))}
	if d.review == nil {
		return
	}
	if ended, _ := d.review.Done(); !ended {
		return
	}
	d.work += min(run.Elapsed, firstTrust)
	d.surprises++
	if d.latest.agreed {
		d.surprises = 0
	}
	switch {
	case d.work>>(2*d.renewals) >= firstTrust:
		d.renewals++
		r.distrust()
	case d.surprises>>(2*d.doubts) >= firstSurprises:
		d.doubts++
	case d.work-d.reviewed >= beforeRetakes && slices.ContainsFunc(r.variants, (*variant).needsRetake):
		// The review starts the retakes.
	default:
		return
	}
	d.surprises, d.reviewed, d.review = 0, d.work, r.link.engine.background(r.review)
}

// Settle prepares and times the variants of every shape that has been used, at once. Benchmarks
// call it to measure the state that a long-running program reaches by itself.
func (e *Engine) Settle(ctx context.Context) error {
	l := e.Link()
	if l == nil {
		return nil
	}
	e.chores.hurrying.Add(1)
	defer e.chores.hurrying.Add(-1)
	l.mu.Lock()
	rosters := slices.Collect(maps.Values(l.rosters))
	l.mu.Unlock()
	for _, r := range rosters {
		var tests []*parallel.Promise
		for _, v := range r.contenders() {
			tests = append(tests, r.prepare(v))
		}
		for _, test := range tests {
			_ = test.Wait(ctx) // one that fails is left out of the review
		}
		if err := r.firstReview().Wait(ctx); err != nil {
			return err
		}
		if err := r.retakeNow().Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
