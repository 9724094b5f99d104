package engine

import (
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// pass is a round of timings. Every variant takes the first, and each later one only if it has taken
// those before and may still be the fastest. The one that large batches start with takes them all.
type pass struct {
	measure func(run timedRun, known record, soFar func(profile)) (profile, error)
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

// timer lets measure run a variant, unless that does not pass its test.
type timer func(v *variant, measure func(timedRun) error) error

// compete takes the contenders through the passes that they lack. Only if it has taken none does it start
// their retakes, since the host that starved them a moment ago is probably still busy.
func (r *roster) compete(contenders []*variant, timed timer) {
	r.spotCheck(timed)
	if r.takePasses(contenders, timed) == 0 && r.startRetakes() {
		r.takePasses(contenders, timed)
	}
}

// takePasses returns how many timings it has taken. A late pass can make a variant due for an early one,
// so it goes round until none is due.
func (r *roster) takePasses(contenders []*variant, timed timer) (taken int) {
	for before := -1; taken > before; {
		before = taken
		for k := range passes {
			for _, v := range r.entrants(contenders, k) {
				if timed(v, func(run timedRun) error { return r.takePass(v, k, run) }) == nil {
					taken++
				}
			}
		}
	}
	return taken
}

func (r *roster) takePass(v *variant, k int, run timedRun) error {
	var last stream.Report // of the largest batch
	watched := func(n int) (_ stream.Report, err error) {
		last, err = run(n)
		return last, err
	}
	measured, err := passes[k].measure(watched, r.recordOf(v), func(soFar profile) { r.noteUnfinished(v, soFar) })
	if err == nil {
		r.notePass(v, k, measured, last.Starved > last.Done/4 || last.Shared)
	}
	return err
}

// spotCheck repeats a timing or two, and distrusts all if one comes out otherwise.
func (r *roster) spotCheck(timed timer) {
	v, samples := r.spot()
	// Timings that are being taken again need no check, which would only start their passes over.
	if v == nil || r.recordOf(v).Passes == 0 {
		return
	}
	_ = timed(v, func(run timedRun) error { // one that fails shows nothing about its timings
		hold, err := run.confirmsAll(samples)
		if err == nil && !hold {
			r.mu.Lock()
			r.distrust()
			r.mu.Unlock()
			_ = r.store() // the end of the next pass reports a failure
		}
		return err
	})
}

// spot returns the timings that calls have contradicted, or else a cheap one of a variant in use. There are
// none to check if the latest call took the time that was predicted.
func (r *roster) spot() (*variant, profile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	latest := r.demand.latest
	if latest.agreed {
		return nil, nil
	}
	if r.demand.doubts > 0 && latest.variant.Profile != nil {
		return latest.variant, latest.variant.Profile.behind(latest.items)
	}
	if v := r.fastest(mostTimedItems, (*variant).ready); v != nil {
		return v, profile{v.Profile.cheapSample()}
	}
	return nil, nil
}

// distrust has the next passes time every variant anew. Until then the old timings serve. It needs r.mu.
func (r *roster) distrust() {
	for _, v := range r.variants {
		v.Passes, v.Unfinished, v.Starved, v.Retakes = 0, nil, false, 0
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
			v.Passes, v.Unfinished, v.Starved, started = 0, nil, false, true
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
		// The first calls' own work can disturb the survey of the variant that they use, which is often the best.
		presumed := r.presumed(mostTimedItems)
		field = slices.DeleteFunc(field, func(v *variant) bool {
			return v != presumed && !v.Profile.rivals(profiles, passes[k].within, passes[k].sizes)
		})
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

func (r *roster) noteUnfinished(v *variant, soFar profile) {
	r.mu.Lock()
	v.Unfinished = profile{}.with(soFar)
	r.mu.Unlock()
	_ = r.store() // the end of the pass reports a failure
}

// notePass adds what pass k has measured, and stores it. The first pass replaces all that was known,
// unless it is a retake.
func (r *roster) notePass(v *variant, k int, measured profile, starved bool) {
	r.mu.Lock()
	if k == 0 && v.Retakes == 0 {
		v.Profile = nil
	}
	v.Profile, v.Passes, v.Unfinished, v.Starved = v.Profile.with(measured), k+1, nil, v.Starved || starved
	r.mu.Unlock()

	log, last := r.link.engine.log.With("operation", r.shape.Name()), measured[len(measured)-1]
	log.Debug("pkgpu: variant timed", "variant", v.Name, "one", r.recordOf(v).Profile.at(1), "items", last.Items, "took", last.Time)
	if err := r.store(); err != nil {
		log.Debug("pkgpu: timings not stored", "error", err)
	}
}
