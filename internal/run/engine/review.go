package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// pass is a round of timings. Every variant takes the first, and each later one only if it has taken
// those before and may still be the fastest.
type pass struct {
	measure func(run timedRun, known profile) (profile, error)
	// A variant takes part if at one of the sizes it needs at most `within` times as long as the fastest.
	within float64
	sizes  []int
	// fewest is the number of variants that make the pass worth its time.
	fewest int
}

var (
	// A series may meet buffers that have to grow, or a GPU that has slowed its clock, so there are two.
	survey = pass{measure: timedRun.series}
	repeat = pass{measure: timedRun.series, within: 1.5, sizes: []int{1, 1 << 5, 1 << 8, 1 << 11, 1 << 14, 1 << 17, mostTimedItems}}
	// The leaders on a full GPU lie closer together than a short run's noise.
	final  = pass{measure: timedRun.long, within: 1.3, sizes: []int{mostTimedItems}, fewest: 2}
	passes = []pass{survey, repeat, final, final, final}
)

// contenders returns the variants that are timed, the likeliest winners first.
func (r *roster) contenders() []*variant {
	rank := func(v *variant) int {
		switch {
		case strings.HasPrefix(v.Name, portablePrefix):
			return 3
		case v.UpTo != 0:
			return 2
		case v.Trial:
			return 1
		}
		return 0
	}
	contenders := slices.DeleteFunc(slices.Clone(r.variants), func(v *variant) bool { return v.Spare })
	slices.SortStableFunc(contenders, func(a, b *variant) int { return cmp.Compare(rank(a), rank(b)) })
	return contenders
}

// review checks the timings that there are, and takes those that are missing.
func (r *roster) review(ctx context.Context) error {
	contenders := r.contenders()
	if len(contenders) < 2 && !r.link.engine.fallback {
		return nil // there is nothing to choose
	}
	sample := r.shape.Typical()
	for _, v := range contenders {
		if err := r.link.engine.chores.onHost(ctx, func() error { r.checkKernels(v, sample); return nil }); err != nil {
			return err
		}
	}
	r.compete(contenders, func(v *variant) (timedRun, error) {
		return r.link.timedRun(ctx, sample, v.Variant), r.prepareAsChore(ctx, v, sample)
	})
	return context.Cause(ctx)
}

// prepareAsChore compiles and tests v, unless that has been done.
func (r *roster) prepareAsChore(ctx context.Context, v *variant, sample program.Sample) error {
	chores := &r.link.engine.chores
	if err := chores.onHost(ctx, func() error { return r.link.Queue.Compile(ctx, sample.Build(v.Variant)) }); ctx.Err() != nil {
		return err
	}
	return chores.onGPU(ctx, func() error { return r.prepare(v).Wait(ctx) })
}

// compete takes the contenders through the passes that they lack, or else through their retakes.
// It times them by their runs.
func (r *roster) compete(contenders []*variant, runOf func(*variant) (timedRun, error)) {
	r.spotCheck(runOf)
	if r.takePasses(contenders, runOf) == 0 && r.startRetakes() {
		r.takePasses(contenders, runOf)
	}
}

// takePasses returns how many timings it has taken.
func (r *roster) takePasses(contenders []*variant, runOf func(*variant) (timedRun, error)) (taken int) {
	for k, pass := range passes {
		for _, v := range r.entrants(contenders, k) {
			run, err := runOf(v)
			if err != nil {
				continue
			}
			var last stream.Report // of the largest batch
			watched := func(n int) (_ stream.Report, err error) {
				last, err = run(n)
				return last, err
			}
			if measured, err := pass.measure(watched, r.recordOf(v).Profile); err == nil {
				r.notePass(v, k, measured, last.Starved > last.Done/4)
				taken++
			}
		}
	}
	return taken
}

// spotCheck repeats a timing of a variant that is in use, and distrusts all if that comes out otherwise.
func (r *roster) spotCheck(runOf func(*variant) (timedRun, error)) {
	r.mu.Lock()
	v := r.fastest(mostTimedItems, (*variant).ready)
	r.mu.Unlock()
	if v == nil {
		return
	}
	run, err := runOf(v)
	if err != nil {
		return
	}
	if holds, err := run.confirms(r.recordOf(v).Profile); err == nil && !holds {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.distrust()
	}
}

// distrust has the next passes time every variant anew. Until then the old timings serve.
func (r *roster) distrust() {
	for _, v := range r.variants {
		v.Passes, v.Starved, v.Retakes = 0, false, 0
	}
}

// needsRetake reports whether v's timings may only show a busy host, on which all variants tie and noise
// picks the winner. Some shapes starve the GPU on any host, so retakes are few.
func (v *variant) needsRetake() bool {
	const mostRetakes = 2
	return v.Starved && v.Retakes < mostRetakes && v.failure() == nil
}

// startRetakes has the variants that an earlier review found starved take the passes again,
// and reports whether there are any.
func (r *roster) startRetakes() (started bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.variants {
		if v.needsRetake() {
			v.Passes, v.Starved, started = 0, false, true
			v.Retakes++
		}
	}
	return started
}

// entrants returns the variants that are due for pass k.
func (r *roster) entrants(contenders []*variant, k int) (due []*variant) {
	r.mu.Lock()
	defer r.mu.Unlock()
	field := slices.DeleteFunc(slices.Clone(contenders), func(v *variant) bool { return v.failure() != nil || k > 0 && v.Passes == 0 })
	if k > 0 {
		var profiles []profile
		for _, v := range field {
			profiles = append(profiles, v.Profile)
		}
		field = slices.DeleteFunc(field, func(v *variant) bool { return !v.Profile.rivals(profiles, passes[k].within, passes[k].sizes) })
	}
	if len(field) < passes[k].fewest {
		return nil
	}
	return slices.DeleteFunc(field, func(v *variant) bool { return v.Passes != k })
}

func (r *roster) recordOf(v *variant) record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return v.record
}

// notePass adds what pass k has measured, and stores it. The first pass replaces all that was known,
// unless it is a retake.
func (r *roster) notePass(v *variant, k int, measured profile, starved bool) {
	r.mu.Lock()
	if k == 0 && v.Retakes == 0 {
		v.Profile = nil
	}
	v.Profile, v.Passes, v.Starved = v.Profile.with(measured), k+1, v.Starved || starved
	r.mu.Unlock()

	log, last := r.link.engine.log.With("operation", r.shape.Name()), measured[len(measured)-1]
	log.Debug("pkgpu: variant timed", "variant", v.Name, "one", r.recordOf(v).Profile.at(1), "items", last.Items, "took", last.Time)
	if err := r.store(); err != nil {
		log.Debug("pkgpu: timings not stored", "error", err)
	}
}
