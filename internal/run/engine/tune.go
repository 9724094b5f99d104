package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Timing starts in the background once a shape proves to be in demand, so it never delays a first
// result. Software adapters are never timed unasked: their compiles would starve the work itself.
const (
	usesInDemand   = 3
	lengthInDemand = 300 * time.Millisecond
)

// noteUse notes that a call wants the shape.
func (r *roster) noteUse() {
	if r.uses.Add(1) >= usesInDemand && !r.link.Info.Software {
		r.tune()
	}
}

// noteLength notes how long a call has run so far.
func (r *roster) noteLength(lasted time.Duration) {
	if lasted > lengthInDemand && !r.link.Info.Software {
		r.tune()
	}
}

// tune starts timing the variants, unless that has been done.
func (r *roster) tune() *parallel.Promise {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tuning == nil {
		r.tuning = r.link.engine.background(r.timeVariants)
	}
	return r.tuning
}

func (r *roster) timeVariants(ctx context.Context) error {
	contenders := slices.DeleteFunc(slices.Clone(r.variants), func(v *variant) bool { return v.Spare })
	if len(contenders) < 2 && !r.link.engine.fallback {
		return nil
	}
	for _, v := range contenders {
		r.prepare(v)
	}
	// Timings wait for all the compiles, which would disturb them.
	contenders = slices.DeleteFunc(contenders, func(v *variant) bool { return r.prepare(v).Wait(ctx) != nil })
	sample := r.shape.Typical()
	r.link.engine.timing.Lock()
	defer r.link.engine.timing.Unlock()
	// The first pass may still meet buffers that have to grow, or a GPU that has slowed its clock.
	for _, v := range slices.Repeat(contenders, 2) {
		if p, err := r.link.measure(ctx, sample, v.Variant); err == nil {
			r.mu.Lock()
			v.profile = v.profile.with(p)
			r.mu.Unlock()
			r.timings.Add(1)
			last := p[len(p)-1]
			r.link.engine.log.Debug("pkgpu: variant timed", "operation", r.shape.Name(), "variant", v.Name,
				"one", p[0].time, "items", last.items, "took", last.time)
		}
	}
	return context.Cause(ctx)
}

// measure times v on one item, then on doubling batches until the GPU is full.
func (l *Link) measure(ctx context.Context, sample program.Sample, v program.Variant) (profile, error) {
	const (
		mostItems  = 1 << 19
		steady     = 20 * time.Millisecond // long enough, over several waves
		longEnough = 60 * time.Millisecond
	)
	var p profile
	for n := 1; ; {
		run, err := l.time(ctx, sample, v, n)
		if err != nil {
			return nil, err
		}
		p = append(p, timing{n, run.Elapsed})

		// A part of a wave would understate the throughput, so the series ends on whole ones.
		wholeWaves := run.WaveKnown && n%run.Wave == 0
		settled := run.Elapsed > longEnough || n >= 4*run.Wave && run.Elapsed > steady
		tooSlow := run.Elapsed > 4*max(longEnough, p[0].time)
		if wholeWaves && settled || tooSlow || n >= mostItems {
			return p, nil
		}
		n = max(2*n, run.Wave/8)
		if run.WaveKnown && n > run.Wave {
			n -= n % run.Wave
		}
	}
}

// time runs v on n items. A short run is noisy, so it takes the better of two.
func (l *Link) time(ctx context.Context, sample program.Sample, v program.Variant, n int) (stream.Report, error) {
	const noisy = 8 * time.Millisecond
	once := func() (stream.Report, error) {
		// Runs that the clock has not seen share the time of the first that it does see.
		for runs := 1; ; runs++ {
			p := sample.Build(v)
			p.Cycle(sample.Items.Len())
			report, err := l.Queue.Run(ctx, stream.Stream{Program: p, Items: batch.All(n)})
			if err != nil || report.Elapsed > 0 {
				report.Elapsed /= time.Duration(runs)
				return report, err
			}
		}
	}
	first, err := once()
	if err != nil || first.Elapsed >= noisy {
		return first, err
	}
	second, err := once()
	second.Elapsed = min(first.Elapsed, second.Elapsed)
	return second, err
}

// Settle times every shape that has been used, and waits for the timings. Benchmarks call it
// to measure the state that a long-running program reaches by itself.
func (e *Engine) Settle(ctx context.Context) error {
	l := e.Link()
	if l == nil {
		return nil
	}
	l.mu.Lock()
	rosters := slices.Collect(maps.Values(l.rosters))
	l.mu.Unlock()
	for _, r := range rosters {
		if err := r.tune().Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
