package engine

import (
	"context"
	"iter"
	"maps"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// PreferGPU makes the CPU look so slow that it gets only the work that the GPU fails at.
func (e *Engine) PreferGPU() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for shape := range e.link.rostersByShape() {
		e.cpuPaces[shape] = &cpuPace{estimate: time.Hour, sound: true}
	}
}

func (l *Link) rostersByShape() iter.Seq2[program.Shape, *roster] {
	return func(yield func(program.Shape, *roster) bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		for key, r := range l.rosters {
			yield(key.shape, r)
		}
	}
}

// KeepVariant leaves a shape, before its first use, only the first of its variants that suits. With
// one variant nothing is timed in the background. It reports whether there was such a variant.
func (h Handle) KeepVariant(shape program.Shape, suits func(program.Variant) bool) bool {
	r, err := h.engine.Link().roster(shape, h.method)
	if err != nil {
		return false
	}
	for _, v := range r.variants {
		if suits(v.Variant) {
			if len(r.variants) > 1 {
				v.Trial, r.variants = false, []*variant{v}
			}
			return true
		}
	}
	return false
}

// AwaitCleanUp waits for the wiping that follows a failed call in the background.
func (e *Engine) AwaitCleanUp() { e.Link().Queue.SetPatience(e.Link().Queue.Patience) }

// ForgetPath makes it seem that no known-answer test has taken a step's path.
func (e *Engine) ForgetPath(matches func(path string) bool) {
	for _, r := range e.Link().rostersByShape() {
		for _, v := range r.variants {
			maps.DeleteFunc(v.paths, func(path string, _ bool) bool { return matches(path) })
		}
	}
}

// LetWin replaces all timings by some in which one variant is the fastest.
func (e *Engine) LetWin(name string) {
	for _, r := range e.Link().rostersByShape() {
		r.mu.Lock()
		r.demand.review = parallel.Settled(nil)
		for _, v := range r.variants {
			if v.Profile = (profile{{1, time.Second}}); v.Name == name {
				v.Profile = profile{{1, time.Millisecond}}
			}
		}
		r.mu.Unlock()
	}
}

// TimesForOne returns each timed variant's time for one item.
func (e *Engine) TimesForOne() (times []time.Duration) {
	for _, r := range e.Link().rostersByShape() {
		for _, v := range r.variants {
			if p := r.recordOf(v).Profile; p != nil {
				times = append(times, p.at(1))
			}
		}
	}
	return times
}

// TimeOnce is a timed run of a sample that has no variants, during a call. It also returns what that was charged.
func (e *Engine) TimeOnce(ctx context.Context, sample program.Sample, n int) (report stream.Report, charged time.Duration, err error) {
	defer e.chores.noteCall()()
	err = e.chores.inTurn(ctx, func() (err error) {
		report, err = e.Link().timedRun(ctx, sample, program.Variant{})(n)
		charged, e.chores.taken = e.chores.taken, 0
		return err
	})
	return report, charged, err
}

// HoldChores takes the chores' turn, so that nothing is timed in the background until AllowChores.
// It also calls the race off, until AllowRace.
func (e *Engine) HoldChores() {
	e.chores.turn <- struct{}{}
	if l := e.Link(); l != nil {
		l.raceOnce.Do(func() { l.race = parallel.Settled(errRaceLost) })
	}
}

func (e *Engine) AllowChores() { <-e.chores.turn }

func (e *Engine) AllowRace() { e.Link().raceOnce, e.Link().race = sync.Once{}, nil }

// AwaitRace waits for the race, and reports whether a call has started one.
func (e *Engine) AwaitRace(ctx context.Context) (started bool) {
	if race := e.Link().race; race != nil {
		_ = race.Wait(ctx)
		return true
	}
	return false
}

// AwaitTrials waits for the known-answer tests of trials, and reports whether a call has started one.
func (e *Engine) AwaitTrials(ctx context.Context) (started bool) {
	for _, r := range e.Link().rostersByShape() {
		for _, v := range r.variants {
			if test := r.testOf(v); v.Trial && test != nil {
				_, started = test.Wait(ctx), true
			}
		}
	}
	return started
}

// OweARest makes the longest rest due. No chore may be under way.
func (e *Engine) OweARest() { e.chores.taken = time.Hour }

// Review starts the first review of the one shape that has been used, and returns the latest.
func (e *Engine) Review() (review *parallel.Promise) {
	for _, r := range e.Link().rostersByShape() {
		review = r.firstReview()
	}
	return review
}
