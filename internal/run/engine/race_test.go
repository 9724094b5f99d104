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
	const shared, fails = -1, -2 // the first is a short run that a call cut into
	trial, rival := new(program.Program), new(program.Program)
	race := &program.Race{Trial: func() *program.Program { return trial }, Rival: func() *program.Program { return rival }}
	for name, c := range map[string]struct {
		trial, rival []time.Duration // each repeats
		best         [2]time.Duration
		err          error
	}{
		"noise":               {[]time.Duration{9, 2, 8, 1}, []time.Duration{20, 5, 4, 1}, [2]time.Duration{2, 4}, nil},
		"an H200":             {[]time.Duration{2000}, []time.Duration{4800}, [2]time.Duration{2000, 4800}, nil},
		"close":               {[]time.Duration{3300}, []time.Duration{4800}, [2]time.Duration{3300, 4800}, errRaceLost},
		"a run fails":         {[]time.Duration{1, fails}, []time.Duration{9}, [2]time.Duration{}, program.ErrFault},
		"some are missed":     {[]time.Duration{14, 0}, []time.Duration{3}, [2]time.Duration{14, 3}, errRaceLost},
		"some are cut into":   {[]time.Duration{4}, []time.Duration{shared, 8}, [2]time.Duration{4, 8}, nil},
		"a coarse clock":      {[]time.Duration{15}, []time.Duration{0, 0, 0, 16}, [2]time.Duration{}, errRaceUnclear},
		"calls never give in": {[]time.Duration{shared}, []time.Duration{3}, [2]time.Duration{}, errRaceUnclear},
	} {
		times, runs := map[*program.Program][]time.Duration{trial: c.trial, rival: c.rival}, map[*program.Program]int{}
		trialTook, rivalTook, err := runRace(race, func(p *program.Program) (stream.Report, error) {
			took := times[p][runs[p]%len(times[p])]
			if runs[p]++; took == fails {
				return stream.Report{}, program.ErrFault
			}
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
	wide.Profile = nil
	assert.Equal(t, "floats", m.choices()[1], "only itself is timed")
}

func TestNoCallWaitsWhileAVariantForAnyBatchIsReady(t *testing.T) {
	m := newModel("", 1)
	compiling := unending(t)
	quick, wide, floats := m.variants[0], m.variants[1], m.favour(2)
	quick.tested, floats.tested = compiling, compiling
	assert.Equal(t, []string{"wide", "wide"}, m.choices())
	wide.tested, floats.tested = compiling, parallel.Settled(nil)
	assert.Equal(t, []string{"floats", "floats"}, m.choices())
	floats.Race = nil
	assert.Equal(t, []string{"quick", "wide"}, m.choices(), "a trial that has won nothing does not stand in")
}

func TestANewFavouriteServesOnlyOnceItIsReady(t *testing.T) {
	m := newModel("", 1)
	floats := m.favour(2)
	floats.tested, m.variants[1].tested = unending(t), unending(t)
	assert.Equal(t, "wide", m.choices()[1], "whose compile is the shorter")
	floats.tested = parallel.Settled(program.ErrFault)
	assert.Equal(t, "wide", m.choices()[1])
	floats.tested = parallel.Settled(nil)
	assert.Equal(t, "floats", m.choices()[1])
}

func unending(t *testing.T) *parallel.Promise {
	return parallel.Go(func() error { <-t.Context().Done(); return nil })
}

func TestTheNextProcessStartsWithTheFavouriteWhileThatHolds(t *testing.T) {
	// process returns the variant that a process takes for a large batch, while its kernels compile.
	process := func(folder string, race *parallel.Promise, change func(wide, floats *variant)) string {
		m := newModel(folder, 1)
		defer m.link.engine.Close() // which waits for the file
		m.link.raceOnce.Do(func() { m.link.race = race })
		wide, floats := m.variants[1], m.favour(2)
		wide.tested, floats.tested = unending(t), unending(t)
		change(wide, floats)
		return m.choices()[1]
	}
	won, running, asItIs := parallel.Settled(nil), unending(t), func(_, _ *variant) {}
	for name, c := range map[string]struct {
		race   *parallel.Promise
		change func(wide, floats *variant)
	}{
		"it loses a race":   {parallel.Settled(errRaceLost), asItIs},
		"it fails its test": {won, func(_, floats *variant) { floats.tested = parallel.Settled(program.ErrFault) }},
		"timings decide":    {won, func(wide, floats *variant) { wide.Profile, floats.Profile = profile{{1, 1}}, profile{{1, 2}} }},
	} {
		folder := t.TempDir()
		require.Equal(t, "wide", process(folder, won, asItIs))
		require.Equal(t, "wide", process(folder, running, asItIs), "it has never been ready")
		require.Equal(t, "floats", process(folder, won, func(_, floats *variant) { floats.tested = won }))
		for _, undecided := range []*parallel.Promise{parallel.Settled(errRaceUnclear), running, running} {
			require.Equal(t, "floats", process(folder, undecided, asItIs))
		}
		assert.Equal(t, "wide", process(folder, c.race, c.change), name)
		assert.Equal(t, "wide", process(folder, running, func(_, floats *variant) { floats.Profile = nil }), name)
	}
}
