package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// A trial and its rival take seconds to time, with the rests, and many processes end sooner. A race
// takes milliseconds, and waits for no chore. A trial that has won is the favourite. That takes the large
// batches from when it is ready until timings decide.

// favourite returns the favourite for a batch of n, or nil, and starts the race if there could be one. It needs r.mu.
func (r *roster) favourite(n int) *variant {
	for _, v := range r.variants {
		if v.Trial && v.Race != nil && n >= v.Race.From && v.failure() == nil {
			if r.timingsDecide(v) || !v.Favoured && !r.link.hasWon(v.Race) {
				return nil
			}
			return v
		}
	}
	return nil
}

// wantedFavourite returns the favourite if a call has wanted it, or else nil. So it starts no race. It needs r.mu.
func (r *roster) wantedFavourite() *variant {
	if !r.demand.favoured {
		return nil
	}
	return r.favourite(mostTimedItems)
}

// keepFavourite stores that v, which has passed its test, is the favourite, if that is news. The driver has
// cached its kernels now, so the next process can start with it.
func (r *roster) keepFavourite(v *variant) {
	r.mu.Lock()
	news := !v.Favoured && v == r.wantedFavourite()
	v.Favoured = v.Favoured || news
	r.mu.Unlock()
	if news {
		_ = r.store() // the end of a pass reports a failure
	}
}

// timingsDecide reports whether a trial and its rival have been timed, and the trial on a quiet host.
func (r *roster) timingsDecide(trial *variant) bool {
	rival := r.presumed(mostTimedItems)
	return trial.Profile != nil && !trial.needsRetake() && (rival == nil || rival.Profile != nil)
}

// hasWon reports whether the link's race has been won. The first call starts it.
func (l *Link) hasWon(race *program.Race) bool {
	l.raceOnce.Do(func() { l.race = l.startRace(race) })
	ended, err := l.race.Done()
	return ended && err == nil
}

func (l *Link) startRace(race *program.Race) *parallel.Promise {
	return l.engine.background(func(ctx context.Context) error {
		trial, rival, err := runHeats(race, func(p *program.Program) (stream.Report, error) {
			return l.Queue.Run(ctx, stream.Stream{Program: p, Items: batch.All(race.Items)})
		})
		err = cmp.Or(err, judgeRace(trial, rival))
		l.engine.log.Debug("pkgpu: race run", "trial", trial, "rival", rival, "error", err)
		return err
	})
}

var (
	errRaceLost    = errors.New("the trial has lost")
	errRaceUnclear = errors.New("too few runs had a clear time")
)

// judgeRace fails unless the trial has won by far, since bare multiply-adds flatter it. On an H200 doubles
// take 0.41 of their rival's time in the race, and 0.69 in an exponentiation.
func judgeRace(trial, rival time.Duration) error {
	if trial > rival*3/5 {
		return errRaceLost
	}
	return nil
}

// runHeats runs a race's programs in turn, and returns the best time of each, since a first run only finds
// the pace and any may be disturbed. A run that the clock has missed, or a call has cut into, does not count.
func runHeats(race *program.Race, run func(*program.Program) (stream.Report, error)) (trial, rival time.Duration, err error) {
	const clearRuns, mostHeats = 3, 8
	var times [2][]time.Duration
	for range mostHeats {
		for side, build := range []func() *program.Program{race.Trial, race.Rival} {
			report, err := run(build())
			if err != nil {
				return 0, 0, err
			}
			if report.Elapsed > 0 && !report.Shared {
				times[side] = append(times[side], report.Elapsed)
			}
		}
		if min(len(times[0]), len(times[1])) == clearRuns {
			return slices.Min(times[0]), slices.Min(times[1]), nil
		}
	}
	return 0, 0, errRaceUnclear
}
