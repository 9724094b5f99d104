package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func TestChoiceFollowsTimingsOnceThereAreAny(t *testing.T) {
	const ms = time.Millisecond
	quick, wide := &variant{Variant: program.Variant{Name: "quick", UpTo: 100}}, &variant{Variant: program.Variant{Name: "wide"}}
	trial, spare := &variant{Variant: program.Variant{Name: "trial", Trial: true}}, &variant{Variant: program.Variant{Name: "spare", Spare: true}}
	f := &roster{variants: []*variant{quick, wide, trial, spare}}
	choices := func() (names []string) {
		for _, n := range []int{1, 500, 1_000_000} {
			v, _ := f.best(n)
			names = append(names, v.Name)
		}
		return names
	}
	assert.Equal(t, []string{"quick", "wide", "wide"}, choices())
	quick.Profile = profile{{1, ms}, {1000, 4 * ms}}
	wide.Profile = profile{{1, 5 * ms}, {10_000, 6 * ms}}
	trial.Profile = profile{{1, 300 * ms}, {10_000, 310 * ms}}
	assert.Equal(t, []string{"quick", "quick", "wide"}, choices(), "slow floats are never chosen")
	trial.Profile = profile{{1, 6 * ms}, {20_000, 7 * ms}}
	assert.Equal(t, []string{"quick", "quick", "trial"}, choices())
	for _, v := range f.variants[:3] {
		v.tested = parallel.Settled(program.ErrFault)
	}
	assert.Equal(t, []string{"spare", "spare", "spare"}, choices())
}

func TestDisturbedTimingsAreMended(t *testing.T) {
	const ms = time.Millisecond
	p := profile{{1, 3 * ms}, {32, 9 * ms}, {64, 2 * ms}, {256, 30 * ms}}.with(profile{{1, ms}, {128, 3 * ms}})
	assert.Equal(t, profile{{1, ms}, {32, 2 * ms}, {64, 2 * ms}, {128, 3 * ms}, {256, 30 * ms}}, p)
	assert.Equal(t, 30*ms, p.at(1280))
}

func TestItemsThatTheClockMissedShareItsNextTick(t *testing.T) {
	var p cpuPace
	for range 99 {
		p.note(0, 1, 0)
	}
	assert.Zero(t, p.each(), "unknown, and not free")
	p.note(15*time.Millisecond, 1, 0)
	assert.Equal(t, 150*time.Microsecond, p.each())
	p.note(0, 1, 0)
	p.note(time.Hour, 1, 0)
	assert.Less(t, p.each(), time.Millisecond, "a jump counts for little")
}

func TestItemsThatFailAtOnceDoNotMakeTheCPULookFast(t *testing.T) {
	var p cpuPace
	p.note(5*time.Microsecond, 5, 5)
	assert.True(t, p.isDoubtful())
	p.note(2*time.Millisecond, 2, 0)
	p.note(5*time.Microsecond, 5, 4)
	assert.Equal(t, time.Millisecond, p.each())
	assert.False(t, p.isDoubtful())
}
