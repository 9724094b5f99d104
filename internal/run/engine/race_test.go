package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

func TestARaceGoesByTheBestClearTimes(t *testing.T) {
	const shared = -1 // a short run that a call cut into
	trial, rival := new(program.Program), new(program.Program)
	race := &program.Race{Trial: func() *program.Program { return trial }, Rival: func() *program.Program { return rival }}
	for name, c := range map[string]struct {
		trial, rival []time.Duration // each repeats
		best         [2]time.Duration
		err          error
	}{
		"noise":               {[]time.Duration{9, 2, 8, 1}, []time.Duration{20, 5, 3, 1}, [2]time.Duration{2, 3}, nil},
		"some are missed":     {[]time.Duration{14, 0}, []time.Duration{3}, [2]time.Duration{14, 3}, nil},
		"some are cut into":   {[]time.Duration{4}, []time.Duration{shared, 6}, [2]time.Duration{4, 6}, nil},
		"a coarse clock":      {[]time.Duration{15}, []time.Duration{0, 0, 0, 16}, [2]time.Duration{}, errRaceUnclear},
		"calls never give in": {[]time.Duration{shared}, []time.Duration{3}, [2]time.Duration{}, errRaceUnclear},
	} {
		times, runs := map[*program.Program][]time.Duration{trial: c.trial, rival: c.rival}, map[*program.Program]int{}
		trialTook, rivalTook, err := runHeats(race, func(p *program.Program) (stream.Report, error) {
			took := times[p][runs[p]%len(times[p])]
			runs[p]++
			return stream.Report{Elapsed: took.Abs(), Shared: took == shared}, nil
		})
		assert.Equal(t, c.best, [2]time.Duration{trialTook, rivalTook}, name)
		assert.ErrorIs(t, err, c.err, name)
	}
}

// favour has one of the model's trials win the race.
func (m *model) favour(i int) *variant {
	m.variants[i].Race = &program.Race{From: 1000}
	m.link.raceOnce.Do(func() { m.link.race = parallel.Settled(nil) })
	return m.variants[i]
}

func TestTimingsOverruleARace(t *testing.T) {
	m := newModel("", 1)
	require.False(t, m.isWellServed())
	m.favour(3)
	require.Equal(t, []string{"quick", "slow"}, m.choices())
	require.True(t, m.isWellServed())
	m.compete()
	assert.Equal(t, []string{"quick", "floats"}, m.choices())
	assert.Less(t, m.runs["slow"], m.runs["floats"]/2, "a loser is timed once")
}

func TestAFavouriteOutlastsTimingsThatCannotDecide(t *testing.T) {
	m := newModel("", 1)
	floats, wide := m.favour(2), m.variants[1]
	wide.Profile = profile{{1, time.Millisecond}}
	assert.Equal(t, "floats", m.choices()[1], "only its rival is timed")
	floats.Profile, floats.Starved = profile{{1, time.Second}}, true
	assert.Equal(t, "floats", m.choices()[1], "the host was busy")
	floats.Starved = false
	assert.Equal(t, "wide", m.choices()[1])
}

func TestNoCallWaitsWhileAVariantForAnyBatchIsReady(t *testing.T) {
	m := newModel("", 1)
	compiling := parallel.Go(func() error { <-t.Context().Done(); return nil })
	quick, wide, floats := m.variants[0], m.variants[1], m.favour(2)
	quick.tested, floats.tested = compiling, compiling
	assert.Equal(t, []string{"wide", "wide"}, m.choices())
	wide.tested, floats.tested = compiling, parallel.Settled(nil)
	assert.Equal(t, []string{"floats", "floats"}, m.choices())
	floats.Race = nil
	assert.Equal(t, []string{"quick", "wide"}, m.choices(), "a trial that has won nothing does not stand in")
}

func TestACloseRaceIsLeftToTimings(t *testing.T) {
	assert.NoError(t, judgeRace(2000*time.Microsecond, 4800*time.Microsecond), "an H200")
	assert.ErrorIs(t, judgeRace(3300*time.Microsecond, 4800*time.Microsecond), errRaceLost)
}

func TestTheNextProcessStartsWithAFavouriteThatWasReady(t *testing.T) {
	folder := t.TempDir()
	compiling := parallel.Go(func() error { <-t.Context().Done(); return nil })
	next := func() *model {
		m := newModel(folder, 1)
		m.link.raceOnce.Do(func() { m.link.race = compiling })
		m.variants[2].Race = &program.Race{From: 1000}
		for _, v := range m.variants {
			v.tested = compiling
		}
		return m
	}

	first := newModel(folder, 1)
	floats := first.favour(2)
	first.noteTest(floats, 0, nil)
	assert.Equal(t, []string{"quick", "wide"}, next().choices(), "no call has wanted it")
	require.Equal(t, []string{"quick", "floats"}, first.choices())
	first.noteTest(first.variants[3], 0, nil)
	first.noteTest(floats, 0, program.ErrFault)
	assert.Equal(t, []string{"quick", "wide"}, next().choices(), "it has not passed")
	first.noteTest(floats, 0, nil)
	assert.Equal(t, []string{"quick", "floats"}, next().choices())

	overruled := next()
	overruled.variants[1].Profile, overruled.variants[2].Profile = profile{{1, time.Millisecond}}, profile{{1, time.Second}}
	assert.Equal(t, "wide", overruled.choices()[1])
}
