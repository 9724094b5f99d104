package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// roster is the variants of one shape under one method, and what the engine has learnt about them.
type roster struct {
	link *Link
	rosterKey
	variants []*variant
	answers  func() []answeredSample
	restored sync.Once  // the stored timings
	storing  sync.Mutex // so that the newest are written last

	mu     sync.Mutex // also for the variants' tests and timings
	demand demand
}

type rosterKey struct {
	shape  program.Shape
	method string
}

type variant struct {
	program.Variant
	tested *parallel.Promise // nil until first wanted
	paths  map[string]bool   // the steps' paths that the test took; set once it has passed
	// testTook is how long the test has had the GPU, in nanoseconds.
	testTook atomic.Int64
	record
}

// ready reports whether v has passed its test.
func (v *variant) ready() bool {
	if v.tested == nil {
		return false
	}
	done, err := v.tested.Done()
	return done && err == nil
}

// failure returns the error of a test that has ended.
func (v *variant) failure() error {
	if v.tested == nil {
		return nil
	}
	_, err := v.tested.Done()
	return err
}

// roster returns a shape's roster, which starts with the timings that were stored for it.
func (l *Link) roster(shape program.Shape, method string) (*roster, error) {
	r, err := l.rosterFor(rosterKey{shape, method})
	if err == nil {
		r.restored.Do(r.restore)
	}
	return r, err
}

func (l *Link) rosterFor(key rosterKey) (*roster, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.rosters[key]; r != nil {
		return r, nil
	}
	variants, err := variantsOn(l.Target, key.shape, key.method)
	if err != nil {
		return nil, err
	}
	if l.TryPortable {
		variants = append(variants, portableTrials(l.Target, key.shape, key.method)...)
	}
	r := &roster{link: l, rosterKey: key, answers: sync.OnceValue(func() []answeredSample { return answer(key.shape) })}
	for _, v := range variants {
		r.variants = append(r.variants, &variant{Variant: v})
	}
	l.rosters[key] = r
	return r, nil
}

func variantsOn(t program.Target, shape program.Shape, method string) ([]program.Variant, error) {
	variants, err := shape.Variants(t, method)
	for i := range variants {
		variants[i].Target = t
	}
	return variants, err
}

const portablePrefix = "portable-"

// portableTrials returns the portable variants that may beat those of a wide target. They can
// where a 64-bit product costs many instructions, as on AMD's and Apple's GPUs.
func portableTrials(wide program.Target, shape program.Shape, method string) (trials []program.Variant) {
	portable := program.Target{Software: wide.Software, Subnormals: wide.Subnormals, TableBytes: wide.TableBytes}
	variants, _ := variantsOn(portable, shape, method)
	for _, v := range variants {
		if !v.Spare {
			v.Name, v.Trial = portablePrefix+v.Name, true
			trials = append(trials, v)
		}
	}
	return trials
}

// choice is a variant for a batch.
type choice struct {
	*variant
	ready bool
	time  time.Duration // 0 if it has not been timed
}

// choose returns the variant for a batch of n. If the best one is not ready, it starts to prepare
// that, and meanwhile one that is ready stands in. A new favourite takes over only once it is ready.
func (r *roster) choose(n int) (choice, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v, err := r.best(n)
	if err != nil {
		return choice{}, err
	}
	favourite := r.favourite(n)
	if r.keepFavourite(favourite, n); favourite != nil {
		r.demand.favoured = true
		r.startTest(favourite)
		if favourite.Favoured {
			v = favourite
		}
	}
	if !v.ready() {
		r.startTest(v)
		v = cmp.Or(r.standIn(n), v)
	}
	c := choice{variant: v, ready: v.ready()}
	if v.Profile != nil {
		c.time = v.Profile.at(n)
	}
	return c, nil
}

// standIn returns a variant that is ready for a batch of n, or nil: the fastest that has been timed, or else
// one for large batches. So the end of a call that has changed its variant waits for no compile.
func (r *roster) standIn(n int) *variant {
	for _, v := range []*variant{r.fastest(n, (*variant).ready), r.presumed(mostTimedItems), r.wantedFavourite()} {
		if v != nil && v.ready() {
			return v
		}
	}
	return nil
}

// fastest returns the timed variant that is fastest for a batch of n, of those that are eligible, or nil.
func (r *roster) fastest(n int, eligible func(*variant) bool) (fastest *variant) {
	for _, v := range r.variants {
		if v.Profile != nil && eligible(v) && (fastest == nil || v.Profile.at(n) < fastest.Profile.at(n)) {
			fastest = v
		}
	}
	return fastest
}

// presumed returns the variant that a batch of n takes while there are no timings, or nil.
func (r *roster) presumed(n int) *variant {
	for _, v := range r.variants {
		if v.failure() == nil && !v.Trial && !v.Spare && (v.UpTo == 0 || n <= v.UpTo) {
			return v
		}
	}
	return nil
}

// best returns the variant for a batch of n, by the timings or else by presumption.
func (r *roster) best(n int) (*variant, error) {
	if v := r.presumed(n); v != nil && v.Profile == nil { // nothing has been measured against it yet
		return v, nil
	}
	var lastResort *variant
	var failures []error
	for _, v := range r.variants {
		if err := v.failure(); err != nil {
			failures = append(failures, err)
		} else if !v.Trial {
			lastResort = v
		}
	}
	if v := cmp.Or(r.fastest(n, func(v *variant) bool { return v.failure() == nil }), lastResort); v != nil {
		return v, nil
	}
	return nil, errors.Join(failures...)
}

// testOf returns v's test, or nil if none has been started.
func (r *roster) testOf(v *variant) *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
	return v.tested
}

// prepare starts compiling and testing v, unless that has been done.
func (r *roster) prepare(v *variant) *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.startTest(v)
}

func (r *roster) startTest(v *variant) *parallel.Promise {
	if v.tested == nil {
		v.tested = r.link.engine.background(func(ctx context.Context) error {
			start := clock.Now()
			err := parallel.Catch(func() error { return r.test(ctx, v) })
			if ctx.Err() == nil && r.link.Queue.Ended() == nil {
				r.noteTest(v, clock.Since(start), err)
			}
			return err
		})
	}
	return v.tested
}

func (r *roster) noteTest(v *variant, took time.Duration, err error) {
	e := r.link.engine
	log := e.log.With("operation", r.shape.Name(), "variant", v.Name)
	switch {
	case err == nil:
		log.Debug("pkgpu: variant compiled and tested", "took", took)
	case v.Trial: // another serves, and has lost nothing
		log.Debug("pkgpu: variant switched off", "error", err)
	default:
		e.noteFault(err)
		log.Warn("pkgpu: variant switched off", "error", err)
	}
}

// await returns a variant for a batch of n, once one is ready.
func (r *roster) await(ctx context.Context, n int) (choice, error) {
	for {
		c, err := r.choose(n)
		if err != nil || c.ready {
			return c, err
		}
		if r.prepare(c.variant).Wait(ctx) == nil {
			continue
		}
		if err := cmp.Or(context.Cause(ctx), r.link.Queue.Ended()); err != nil {
			return choice{}, err
		}
	}
}
