package engine

import (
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
// takes milliseconds, so each link runs it anew, and it waits for no chore. A trial that has won is the
// favourite. That takes the large batches from when it is ready until timings decide.

// favourite returns the favourite for a batch of n, or nil, and starts the race if there could be one.
// The last process's favourite counts as the winner until it has lost. It needs r.mu.
func (r *roster) favourite(n int) *variant {
	i := slices.IndexFunc(r.variants, func(v *variant) bool { return v.racesFor(n) && v.failure() == nil })
	if i < 0 || r.timingsDecide(r.variants[i]) {
		return nil
	}
	v := r.variants[i]
	if ended, err := r.link.raceOf(v.Race).Done(); ended && err == nil || v.Favoured && !errors.Is(err, errRaceLost) {
		return v
	}
	return nil
}

func (v *variant) racesFor(n int) bool { return v.Trial && v.Race != nil && n >= v.Race.From }

// wantedFavourite returns the favourite if a call has wanted it, or else nil. So it starts no race. It needs r.mu.
func (r *roster) wantedFavourite() *variant {
	if !r.demand.favoured {
		return nil
	}
	return r.favourite(mostTimedItems)
}

// keepFavourite stores any change in the favourite for a batch of n, which may be nil. A new one counts
// once it is ready: then the driver has cached its kernels, and the next process can start with it. It needs r.mu.
func (r *roster) keepFavourite(favourite *variant, n int) {
	for _, v := range r.variants {
		if favoured := v == favourite && (v.Favoured || v.ready()); v.racesFor(n) && favoured != v.Favoured {
			v.Favoured = favoured
			r.link.engine.background(func(context.Context) error { return r.store() }) // the end of a pass reports a failure
		}
	}
}

// timingsDecide reports whether a trial and its rival have been timed, and the trial on a quiet host.
func (r *roster) timingsDecide(trial *variant) bool {
	rival := r.presumed(mostTimedItems)
	return trial.Profile != nil && !trial.needsRetake() && (rival == nil || rival.Profile != nil)
}

// raceOf returns the link's race, which the first call starts.
func (l *Link) raceOf(race *program.Race) *parallel.Promise {
	l.raceOnce.Do(func() {
		l.race = l.engine.background(func(ctx context.Context) error {
			trial, rival, err := runRace(race, func(p *program.Program) (stream.Report, error) {
				return l.Queue.Run(ctx, stream.Stream{Program: p, Items: batch.All(race.Items)})
			})
			l.engine.log.Debug("pkgpu: race run", "trial", trial, "rival", rival, "error", err)
			return err
		})
	})
	return l.race
}

var (
	errRaceLost    = errors.New("the trial has lost")
	errRaceUnclear = errors.New("too few runs had a clear time")
)

// runRace runs a race's programs in turn, and returns the best time of each, since a first run only finds
// the pace and any may be disturbed. A run that the clock has missed, or a call has cut into, does not count.
//
// It fails unless the trial has won by far, since bare multiply-adds flatter it. On an H200 doubles
// take 0.41 of their rival's time in the race, and 0.69 in an exponentiation.
func runRace(race *program.Race, run func(*program.Program) (stream.Report, error)) (trial, rival time.Duration, err error) {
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
			if trial, rival = slices.Min(times[0]), slices.Min(times[1]); trial > rival*3/5 {
				err = errRaceLost
			}
			return trial, rival, err
		}
	}
	return 0, 0, errRaceUnclear
}
