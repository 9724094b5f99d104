package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// roster is the variants of one shape under one method, and what the engine has learnt about them.
type roster struct {
	engine   *Engine
	shape    program.Shape
	variants []*variant
	answers  func() []answeredSample
	cpuTime  atomic.Int64 // nanoseconds that one core takes for an item; 0 until known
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

func (e *Engine) roster(shape program.Shape, method string) (*roster, error) {
	key := rosterKey{shape, method}
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.rosters[key]; r != nil {
		return r, nil
	}
	variants, err := shape.Variants(e.Target, method)
	if err != nil {
		return nil, err
	}
	r := &roster{engine: e, shape: shape, answers: sync.OnceValue(func() []answeredSample { return answer(shape) })}
	for _, v := range variants {
		v.Target = e.Target
		r.variants = append(r.variants, &variant{Variant: v})
	}
	e.rosters[key] = r
	return r, nil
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
		v.tested = r.engine.background(func(ctx context.Context) error {
			err := parallel.Catch(func() error { return r.test(ctx, v) })
			if err != nil && !v.Trial && ctx.Err() == nil {
				r.engine.noteFault(err)
			}
			return err
		})
	}
	return v.tested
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
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}
