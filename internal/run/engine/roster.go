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
	link     *Link
	shape    program.Shape
	variants []*variant
	answers  func() []answeredSample
	uses     atomic.Int64
	timings  atomic.Int64 // how many times a variant has been timed

	mu     sync.Mutex
	tuning *parallel.Promise
}

type rosterKey struct {
	shape  program.Shape
	method string
}

type variant struct {
	program.Variant
	tested  *parallel.Promise // nil until first wanted
	paths   map[string]bool   // the steps' paths that the test took; set once it has passed
	profile profile           // nil until timed
}

// failure returns the error of a test that has ended.
func (v *variant) failure() error {
	if v.tested == nil {
		return nil
	}
	_, err := v.tested.Done()
	return err
}

func (l *Link) roster(shape program.Shape, method string) (*roster, error) {
	key := rosterKey{shape, method}
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.rosters[key]; r != nil {
		return r, nil
	}
	variants, err := variantsOn(l.Target, shape, method)
	if err != nil {
		return nil, err
	}
	if l.TryPortable {
		variants = append(variants, portableTrials(l.Target, shape, method)...)
	}
	r := &roster{link: l, shape: shape, answers: sync.OnceValue(func() []answeredSample { return answer(shape) })}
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

// portableTrials returns the portable variants that may beat those of a wide target. They can
// where a 64-bit product costs many instructions, as on AMD's and Apple's GPUs.
func portableTrials(wide program.Target, shape program.Shape, method string) (trials []program.Variant) {
	portable := program.Target{Software: wide.Software, Subnormals: wide.Subnormals}
	variants, _ := variantsOn(portable, shape, method)
	for _, v := range variants {
		if !v.Spare {
			v.Name, v.Trial = "portable-"+v.Name, true
			trials = append(trials, v)
		}
	}
	return trials
}

// choose returns the variant for a batch of n, and its time if that has been measured.
func (r *roster) choose(n int) (*variant, time.Duration, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var presumed, fastest, lastResort *variant
	var failures []error
	for _, v := range r.variants {
		if err := v.failure(); err != nil {
			failures = append(failures, err)
			continue
		}
		if v.profile != nil && (fastest == nil || v.profile.at(n) < fastest.profile.at(n)) {
			fastest = v
		}
		if v.Trial {
			continue
		}
		if presumed == nil && !v.Spare && (v.UpTo == 0 || n <= v.UpTo) {
			presumed = v
		}
		lastResort = v
	}
	switch {
	case presumed != nil && presumed.profile == nil: // nothing has been measured against it yet
		return presumed, 0, nil
	case fastest != nil:
		return fastest, fastest.profile.at(n), nil
	case lastResort != nil:
		return lastResort, 0, nil
	}
	return nil, 0, errors.Join(failures...)
}

// prepare starts compiling and testing v, unless that has been done.
func (r *roster) prepare(v *variant) *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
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
	case v.Trial: // no call would have used it yet
		log.Debug("pkgpu: variant switched off", "error", err)
	default:
		e.noteFault(err)
		log.Warn("pkgpu: variant switched off", "error", err)
	}
}

// await returns the best variant for a batch of n that works, once it is ready.
func (r *roster) await(ctx context.Context, n int) (*variant, error) {
	for {
		v, _, err := r.choose(n)
		if err != nil {
			return nil, err
		}
		if r.prepare(v).Wait(ctx) == nil {
			return v, nil
		}
		if err := cmp.Or(context.Cause(ctx), r.link.Queue.Ended()); err != nil {
			return nil, err
		}
	}
}
