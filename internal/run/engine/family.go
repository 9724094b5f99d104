package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// family is what the engine has learnt about one kind of task under one method.
type family struct {
	program.Family
	engine   *Engine
	variants []*variant
	cpuTime  atomic.Int64 // nanoseconds that one core takes for an item; 0 until known
	uses     atomic.Int64
	timings  atomic.Int64 // how many variants have been timed

	mu     sync.Mutex
	tuning *promise
}

type variant struct {
	program.Variant
	ready   *promise // compiled and tested; nil until first wanted
	profile profile  // nil until timed
}

func (e *Engine) family(kind program.Family, method string) (*family, error) {
	name := kind.Name() + " " + method
	e.mu.Lock()
	f := e.families[name]
	e.mu.Unlock()
	if f != nil {
		return f, nil
	}
	variants, err := kind.Variants(e.target, method)
	if err != nil {
		return nil, err
	}
	f = &family{Family: kind, engine: e}
	for _, v := range variants {
		v.Target = e.target
		f.variants = append(f.variants, &variant{Variant: v})
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.families[name] == nil {
		e.families[name] = f
	}
	return e.families[name], nil
}

// noteCPU follows a faster time at once and a slower one by degrees, as noise only adds time.
func (f *family) noteCPU(each time.Duration) {
	if old := time.Duration(f.cpuTime.Load()); old != 0 && each > old {
		each = old + (min(each, 16*old)-old)/4
	}
	f.cpuTime.Store(max(int64(each), 1))
}

// choose returns the variant for a batch of n, and its time if that has been measured.
func (f *family) choose(n int) (*variant, time.Duration, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var presumed, spare, fastest *variant
	var failures []error
	for _, v := range f.variants {
		if v.ready != nil && v.ready.done() && v.ready.err != nil {
			failures = append(failures, v.ready.err)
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
		spare = v
	}
	switch {
	case presumed != nil && presumed.profile == nil: // nothing has been measured against it yet
		return presumed, 0, nil
	case fastest != nil:
		return fastest, fastest.profile.at(n), nil
	case spare != nil:
		return spare, 0, nil
	}
	return nil, 0, errors.Join(failures...)
}

// prepare starts compiling and testing v, unless that has been done.
func (f *family) prepare(v *variant) *promise {
	f.mu.Lock()
	defer f.mu.Unlock()
	if v.ready == nil {
		ready, e := newPromise(), f.engine
		v.ready = ready
		started := e.background(func() {
			err := e.test(e.life, f.Family, v.Variant)
			if err != nil && !v.Trial && e.life.Err() == nil {
				e.noteFault(err)
			}
			ready.settle(err)
		})
		if !started {
			ready.settle(ErrClosed)
		}
	}
	return v.ready
}

// await returns the best variant for a batch of n that works, once it is ready.
func (f *family) await(ctx context.Context, n int) (*variant, error) {
	for {
		v, _, err := f.choose(n)
		if err != nil {
			return nil, err
		}
		if f.prepare(v).wait(ctx) == nil {
			return v, nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}

// used notes a use of the family, which has lasted for the given time so far. Timing starts
// in the background once a family proves to be in demand, so it never delays a first result.
// Software adapters are never timed unasked: their compiles would starve the work itself.
func (f *family) used(lasted time.Duration) {
	if lasted == 0 {
		f.uses.Add(1)
	}
	if !f.engine.Info.Software && (f.uses.Load() > 2 || lasted > 300*time.Millisecond) {
		f.tune()
	}
}

// Trials runs the known-answer test of each variant that a call takes only once it is timed,
// and returns the outcomes by name.
func (h *Handle) Trials(ctx context.Context, kind program.Family) (map[string]error, error) {
	f, err := h.engine.family(kind, h.method)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]error{}
	for _, v := range f.variants {
		if v.Trial {
			outcomes[v.Name] = f.prepare(v).wait(ctx)
		}
	}
	return outcomes, nil
}
