package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// contenders returns the variants that are timed, in the order in which timings serve calls best:
// those in use, then those for any batch, and in each kind the likeliest winners first.
func (r *roster) contenders() []*variant {
	r.mu.Lock()
	defer r.mu.Unlock()
	contenders := slices.DeleteFunc(slices.Clone(r.variants), func(v *variant) bool { return v.Spare })
	slices.SortStableFunc(contenders, func(a, b *variant) int { return a.rank() - b.rank() })
	return contenders
}

// rank is a variant's place among the contenders. Each reason to go later outweighs all that follow it.
func (v *variant) rank() (rank int) {
	for _, later := range []bool{!v.ready(), v.UpTo != 0, strings.HasPrefix(v.Name, portablePrefix), v.Trial} {
		if rank *= 2; later {
			rank++
		}
	}
	return rank
}

// review checks the timings that there are, and takes those that are missing.
func (r *roster) review(ctx context.Context) error {
	contenders, chores := r.contenders(), &r.link.engine.chores
	if len(contenders) < 2 && !r.link.engine.fallback {
		return nil // there is nothing to choose
	}
	sample := r.shape.Typical()
	for _, v := range contenders {
		if err := chores.inTurn(ctx, func() error { r.checkKernels(v, sample); return nil }); err != nil {
			return err
		}
	}
	for waited := time.Duration(0); waited < beforeRefining && r.isWellServed(); waited += nap {
		chores.sleep(ctx, nap)
	}
	r.compete(contenders, func(v *variant, measure func(timedRun) error) error {
		return r.timeAsChore(ctx, v, sample, measure)
	})
	return context.Cause(ctx)
}

// isWellServed reports whether a review has little left to gain. No timing is in doubt, and either a
// trial has won, by its timings or its race, or all variants for large batches have been surveyed.
func (r *roster) isWellServed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	contradicted := r.demand.latest.variant != nil && !r.demand.latest.agreed
	inDoubt := func(v *variant) bool { return v.needsRetake() || v.Profile != nil && v.Passes == 0 }
	if contradicted || r.demand.ceded || slices.ContainsFunc(r.variants, inDoubt) {
		return false
	}
	if leader := r.fastest(mostTimedItems, func(*variant) bool { return true }); leader != nil && leader.Trial || r.wantedFavourite() != nil {
		return true
	}
	return !slices.ContainsFunc(r.variants, func(v *variant) bool { return v.Passes == 0 && v.UpTo == 0 && !v.Spare })
}

// share returns the share of the GPU that the review's next chore may take.
func (r *roster) share() int {
	if r.isWellServed() {
		return refiningShare
	}
	return choreShare
}

// timeAsChore is the timer of a review. It compiles and tests v first, unless that has been done.
func (r *roster) timeAsChore(ctx context.Context, v *variant, sample program.Sample, measure func(timedRun) error) error {
	chores := &r.link.engine.chores
	if r.testOf(v) == nil { // the test reports a compile that fails
		_ = chores.inTurn(ctx, func() error { return r.link.Queue.Compile(ctx, sample.Build(v.Variant)) })
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return chores.afterRest(ctx, r.share(), func() error {
		if err := r.testInChore(ctx, v); err != nil {
			return err
		}
		return measure(r.link.timedRun(ctx, sample, v.Variant))
	})
}

// testInChore returns the outcome of v's test, which it runs unless a call has done so.
func (r *roster) testInChore(ctx context.Context, v *variant) error {
	if test := r.testOf(v); test != nil {
		return test.Wait(ctx)
	}
	return r.link.engine.chores.charge(ctx, func() (time.Duration, error) {
		err := r.prepare(v).Wait(ctx)
		return time.Duration(v.testTook.Load()), err
	})
}
