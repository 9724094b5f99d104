package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

const (
	mostTimedItems = 1 << 22
	// A run that small calls have cut into is repeated, but they may never pause. One that stopped early is not.
	mostSharedRuns = 3
	// Calls wait for a run, and its size may come from a damaged file. So it stops this long after sending its first chunk.
	longestRun = time.Second
)

// timedRun runs a variant on n typical items. If it stops early, Elapsed is scaled up to all n.
type timedRun func(n int) (stream.Report, error)

// timedRun returns the timed runs of a variant, for the chore that has the turn.
func (l *Link) timedRun(ctx context.Context, sample program.Sample, v program.Variant) timedRun {
	return func(n int) (report stream.Report, err error) {
		// Runs that the clock has not seen share the time of the first that it does see.
		for runs, shared := 1, 0; ; runs++ {
			p := sample.Build(v)
			p.Replay(sample.Items.Len())
			err = l.engine.chores.charge(ctx, func() (_ time.Duration, err error) {
				report, err = l.Queue.Run(ctx, stream.Stream{Program: p, Items: batch.All(n), Enough: after(longestRun)})
				return report.Elapsed, err
			})
			if shared++; err == nil && report.Shared && report.Done == n && shared < mostSharedRuns {
				runs = 0
				continue
			}
			if err != nil || report.Elapsed > 0 {
				report.Elapsed /= time.Duration(runs)
				if err == nil && report.Done < n {
					report.Elapsed = profile{{report.Done, report.Elapsed}}.at(n)
				}
				return report, err
			}
		}
	}
}

// after returns a condition that holds from some time after it is first asked, so a wait for the bay does not count.
func after(length time.Duration) func() bool {
	first := sync.OnceValue(clock.Now)
	return func() bool { return clock.Since(first()) >= length }
}

// steadied returns the first run of n items, or the better of two if they are short, since those are noisy.
// So it does if the first is far longer than the smaller batches predict: a stall would end the series, and
// might rule the best variant out.
func (run timedRun) steadied(first stream.Report, n int, smaller profile) (stream.Report, error) {
	const noisy = 8 * time.Millisecond
	if first.Elapsed >= noisy && len(smaller) > 0 && first.Elapsed <= smaller.at(n)*3/2 {
		return first, nil
	}
	second, err := run(n)
	second.Elapsed = min(first.Elapsed, second.Elapsed)
	return second, err
}

// series times one item, and then doubling batches until the GPU is full. It goes on from the record's
// unfinished one, unless its first run refutes that, and tells soFar of each timing but the last.
func (run timedRun) series(known record, soFar func(profile)) (profile, error) {
	const (
		mostItems  = mostTimedItems / 8
		steady     = 20 * time.Millisecond // long enough, over several waves
		longEnough = 60 * time.Millisecond
	)
	p, n := slices.Clone(known.Unfinished), 1
	if len(p) > 0 {
		n = min(2*p[len(p)-1].Items, mostTimedItems)
	}
	for resumed := len(p) > 0; ; resumed = false {
		report, err := run(n)
		if err != nil {
			return nil, err
		}
		if resumed && refutes(report.Elapsed, p.at(n)) {
			soFar(nil)
			return run.series(record{}, soFar)
		}
		if report, err = run.steadied(report, n, p); err != nil {
			return nil, err
		}
		p = append(p, timing{n, report.Elapsed})

		// A part of a wave would understate the throughput, so the series ends on whole ones.
		wholeWaves := report.WaveKnown && n%report.Wave == 0
		settled := report.Elapsed > longEnough || n >= 4*report.Wave && report.Elapsed > steady
		tooSlow := report.Elapsed > 4*max(longEnough, p[0].Time)
		if wholeWaves && settled || tooSlow || n >= mostItems {
			return p, nil
		}
		soFar(p)
		n = min(max(2*n, report.Wave/8), mostTimedItems)
		if report.WaveKnown && n > report.Wave {
			n -= n % report.Wave
		}
	}
}

// long times a batch in which the first and the last chunk, whose host work is not hidden, count for
// little. It doubles the largest that is known, so it too has whole waves.
func (run timedRun) long(known record, _ func(profile)) (profile, error) {
	const longEnough = 150 * time.Millisecond
	n := known.Profile[len(known.Profile)-1].Items
	for known.Profile.at(n) < longEnough && 2*n <= mostTimedItems {
		n *= 2
	}
	report, err := run(n)
	return profile{{n, report.Elapsed}}, err
}

// confirmsAll reports whether some timings still hold.
func (run timedRun) confirmsAll(samples profile) (bool, error) {
	for _, sample := range samples {
		if holds, err := run.confirms(sample); !holds {
			return false, err
		}
	}
	return true, nil
}

// confirms reports whether one does.
func (run timedRun) confirms(sample timing) (bool, error) {
	for range 2 { // the first may meet buffers that have to grow
		report, err := run(sample.Items)
		if err != nil || agree(report.Elapsed, sample.Time) {
			return err == nil, err
		}
		if refutes(report.Elapsed, sample.Time) {
			break
		}
	}
	return false, nil
}

// refutes reports whether one run shows a stored time to be wrong. No growing buffer explains such a
// gap, and the process might end in the rest before a second run.
func refutes(took, stored time.Duration) bool { return took > stored+longestBurst }

// agree reports whether two times differ by no more than noise.
func agree(a, b time.Duration) bool { return max(a, b) <= min(a, b)*3/2+time.Millisecond }
