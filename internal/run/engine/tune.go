package engine

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// profile holds a variant's host-to-host times, by rising batch size.
type profile []timing

type timing struct {
	items int
	time  time.Duration
}

// with adds timings. Noise only adds time, so none stays longer than one of as many items or more.
func (p profile) with(more profile) profile {
	p = slices.Concat(p, more)
	slices.SortFunc(p, func(a, b timing) int { return cmp.Or(cmp.Compare(a.items, b.items), cmp.Compare(a.time, b.time)) })
	p = slices.CompactFunc(p, func(a, b timing) bool { return a.items == b.items })
	for i := len(p) - 2; i >= 0; i-- {
		p[i].time = min(p[i].time, p[i+1].time)
	}
	return p
}

// at predicts the time for n items. Past the last timing, it follows the best rate that was seen.
func (p profile) at(n int) time.Duration {
	each := math.Inf(1)
	for i, hi := range p {
		if n <= hi.items && i == 0 {
			return hi.time
		}
		if n <= hi.items {
			lo := p[i-1]
			return lo.time + (hi.time-lo.time)*time.Duration(n-lo.items)/time.Duration(hi.items-lo.items)
		}
		each = min(each, float64(hi.time)/float64(hi.items))
	}
	return time.Duration(each * float64(n))
}

// tune starts timing the family's variants, unless that has been done.
func (f *family) tune() *promise {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tuning == nil {
		tuning := newPromise()
		f.tuning = tuning
		if !f.engine.background(func() { f.timeVariants(f.engine.life); tuning.settle(nil) }) {
			tuning.settle(ErrClosed)
		}
	}
	return f.tuning
}

func (f *family) timeVariants(ctx context.Context) {
	contenders := slices.DeleteFunc(slices.Clone(f.variants), func(v *variant) bool { return v.Spare })
	if len(contenders) < 2 && !f.engine.Fallback {
		return
	}
	for _, v := range contenders {
		f.prepare(v)
	}
	// Timings wait for all the compiles, which would disturb them. The first round may still meet
	// buffers that have to grow, or a GPU that has slowed its clock while idle.
	contenders = slices.DeleteFunc(contenders, func(v *variant) bool { return f.prepare(v).wait(ctx) != nil })
	f.engine.timing.Lock()
	defer f.engine.timing.Unlock()
	for _, v := range slices.Repeat(contenders, 2) {
		if p, err := f.measure(ctx, v); err == nil {
			f.mu.Lock()
			v.profile = v.profile.with(p)
			f.mu.Unlock()
			f.timings.Add(1)
		}
	}
}

// measure times v on one item, then on doubling batches until the GPU is full.
func (f *family) measure(ctx context.Context, v *variant) (profile, error) {
	const (
		mostItems  = 1 << 19
		noisy      = 8 * time.Millisecond // shorter runs are repeated
		steady     = 20 * time.Millisecond
		longEnough = 60 * time.Millisecond
	)
	sample := f.Sample(false)
	var last *stream
	timed := func(n int) (timing, error) {
		best := timing{items: n}
		for try := 0; try == 0 || try < 2 && best.time < noisy; try++ {
			j, err := sample.Build(v.Variant)
			if err != nil {
				return best, err
			}
			j.Take = func(int, []byte) error { return nil }
			last = &stream{engine: f.engine, job: j, results: batch.NewResults(nil, 0, 0), items: n, timed: true,
				item: func(k int) int { return sample.Item(k % sample.Items()) }}
			if _, err := last.run(ctx); err != nil {
				return best, err
			}
			if try == 0 || last.elapsed < best.time {
				best.time = last.elapsed
			}
		}
		return best, nil
	}
	var p profile
	for n := 1; ; {
		t, err := timed(n)
		if err != nil {
			return nil, err
		}
		p = append(p, t)
		// A part of a wave would understate the throughput, so the series ends on whole ones.
		full := last.waveKnown && n%last.wave == 0
		if n >= mostItems || full && (t.time > longEnough || n >= 4*last.wave && t.time > steady) || t.time > 4*max(longEnough, p[0].time) {
			return p, nil
		}
		if n = max(2*n, last.wave/8); last.waveKnown && n > last.wave {
			n -= n % last.wave
		}
	}
}

// Settle times every family that has been used, and waits for the timings. Benchmarks call it
// to measure the state that a long-running program reaches by itself.
func (e *Engine) Settle(ctx context.Context) error {
	e.mu.Lock()
	families := slices.Collect(maps.Values(e.families))
	e.mu.Unlock()
	for _, f := range families {
		if err := f.tune().wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
