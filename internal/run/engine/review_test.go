package engine

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// model is a GPU on which each variant takes a fixed time for a wave. Noise adds to every run.
type model struct {
	*roster
	waves map[string]wave
	noise *rand.Rand
	// The host's time for an item, beside the GPU's, in runs of at least busyFrom items.
	host     time.Duration
	busyFrom int
	runs     map[string]int
	// lifetime, if not 0, is the number of the run before which the process ends.
	lifetime int
	shared   bool // small calls cut into every run
}

type wave struct {
	items int
	time  time.Duration
}

type namedShape struct{ program.Shape }

func (namedShape) Name() string { return "a shape" }

func newModel(folder string, seed uint64) *model {
	const ms = time.Millisecond
	m := &model{noise: rand.New(rand.NewPCG(seed, 0)), runs: map[string]int{}, waves: map[string]wave{
		"quick":  {1024, 2 * ms},    // 0.51 million a second
		"wide":   {16384, 12 * ms},  // 1.37
		"floats": {16384, 11 * ms},  // 1.49
		"slow":   {16384, 100 * ms}, // 0.16
	}}
	link := &Link{Adapter: Adapter{Info: gpu.Info{Name: "model", Driver: "1"}}, engine: New(Config{Timings: folder}).engine}
	m.roster = &roster{link: link, rosterKey: rosterKey{shape: namedShape{}}}
	for _, v := range []program.Variant{{Name: "quick", UpTo: 100}, {Name: "wide"}, {Name: "floats", Trial: true}, {Name: "slow", Trial: true}} {
		m.variants = append(m.variants, &variant{Variant: v, tested: parallel.Settled(nil)})
	}
	m.restore()
	return m
}

func (m *model) compete() {
	m.roster.compete(m.contenders(), func(v *variant, measure func(timedRun) error) error {
		return measure(func(n int) (stream.Report, error) {
			if m.lifetime == 1 {
				return stream.Report{}, ErrClosed
			}
			m.lifetime = max(m.lifetime-1, 0)
			m.runs[v.Name]++
			w := m.waves[v.Name]
			noise := time.Duration(m.noise.ExpFloat64() * float64(w.time) / 4)
			onGPU, onHost := time.Duration((n+w.items-1)/w.items)*w.time, time.Duration(n)*m.host
			if n < m.busyFrom {
				onHost = 0
			}
			report := stream.Report{Done: n, Elapsed: max(onGPU, onHost) + noise, Wave: w.items, WaveKnown: true, Shared: m.shared}
			if onHost > onGPU {
				report.Starved = n
			}
			return report, nil
		})
	})
}

// call notes a large call that took some times as long as predicted.
func (m *model) call(slowdown time.Duration) {
	c, _ := m.choose(1_000_000)
	m.noteRun(c.variant, stream.Report{Done: 1_000_000, Elapsed: slowdown * c.time})
}

func (m *model) choices() (names []string) {
	for _, n := range []int{1, 1_000_000} {
		c, _ := m.choose(n)
		names = append(names, c.Name)
	}
	return names
}

func TestTheFastestWinsThroughNoise(t *testing.T) {
	for seed := range uint64(200) {
		m := newModel("", seed)
		m.compete()
		require.Equal(t, []string{"quick", "floats"}, m.choices(), "seed %d", seed)
		require.Less(t, m.runs["slow"], m.runs["floats"]/2, "a loser is timed once")
	}
}

func TestStoredTimingsServeTheNextProcess(t *testing.T) {
	folder := t.TempDir()
	newModel(folder, 1).compete()
	next := newModel(folder, 2)
	assert.Equal(t, []string{"quick", "floats"}, next.choices())
	next.compete()
	assert.Len(t, next.runs, 1, "only the spot check")
	assert.LessOrEqual(t, next.runs["floats"], 2)

	next.variants[2].tested = parallel.Go(func() error { <-t.Context().Done(); return nil })
	assert.Equal(t, []string{"quick", "wide"}, next.choices(), "one that is ready stands in")
}

func TestWrongStoredTimingsAreCorrected(t *testing.T) {
	folder := t.TempDir()
	newModel(folder, 1).compete()
	changed := newModel(folder, 2)
	changed.waves["floats"] = wave{16384, 25 * time.Millisecond}
	changed.compete()
	assert.Equal(t, []string{"quick", "wide"}, changed.choices())

	aged := newModel(folder, 3)
	require.Equal(t, []string{"quick", "wide"}, aged.choices(), "the correction is stored")
	path, _ := aged.file()
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-shelfLife-time.Hour)))
	aged = newModel(folder, 3)
	assert.Equal(t, []string{"quick", "wide"}, aged.choices(), "old timings serve until there are new ones")
	aged.compete()
	assert.Equal(t, []string{"quick", "floats"}, aged.choices())
}

// The busy host is too quick for the spot check to notice it, and too slow to tell the leaders apart.
func TestTimingsFromABusyHostAreRetaken(t *testing.T) {
	const busy = 850 * time.Nanosecond
	misled := 0
	for seed := range uint64(30) {
		folder := t.TempDir()
		process := func(host time.Duration) *model {
			m := newModel(folder, seed)
			m.host = host
			m.compete()
			return m
		}
		if process(busy).choices()[1] != "floats" {
			misled++
		}
		second := process(0)
		require.Equal(t, []string{"quick", "floats"}, second.choices(), "seed %d", seed)
		require.Zero(t, second.runs["slow"], "the host never held that one up")
		third := process(busy)
		require.Equal(t, []string{"quick", "floats"}, third.choices(), "seed %d", seed)
		require.Len(t, third.runs, 1, "only the spot check")
	}
	assert.Greater(t, misled, 5)
}

// The variant that is too slow for the finals keeps the rate of a quiet host.
func TestAHostThatIsBusyOnlyInTheFinalsGetsARetake(t *testing.T) {
	for seed := range uint64(200) {
		m := newModel("", seed)
		m.waves["slow"] = wave{16384, 16 * time.Millisecond}
		m.host, m.busyFrom = 1500*time.Nanosecond, 200_000
		winner := func() string {
			m.compete()
			c, _ := m.choose(1 << 18)
			return c.Name
		}
		require.Equal(t, "slow", winner(), "seed %d", seed)
		m.host = 0
		require.Equal(t, "floats", winner(), "seed %d", seed)
	}
}

// A program that keeps all cores busy slows a survey down, and its runs are too short to be seen starving.
func TestThePresumedVariantDoesNotLoseByOneDisturbedSurvey(t *testing.T) {
	for seed := range uint64(50) {
		m := newModel("", seed)
		m.waves["floats"] = wave{16384, 16 * time.Millisecond}
		wide := m.variants[1]
		wide.Profile, wide.Passes = profile{{1, 40 * time.Millisecond}, {16384, 70 * time.Millisecond}}, 1
		m.demand.latest.agreed = true
		m.compete()
		require.Equal(t, []string{"quick", "wide"}, m.choices(), "seed %d", seed)
	}
}

func TestARetakeKeepsTheFasterTimingsAndDistrustDoesNot(t *testing.T) {
	m := newModel("", 1)
	v := m.variants[2]
	m.host = 850 * time.Nanosecond
	m.compete()
	before := v.Profile.at(1_000_000)
	m.host = 1100 * time.Nanosecond
	m.compete()
	require.EqualValues(t, 1, v.Retakes)
	assert.LessOrEqual(t, v.Profile.at(1_000_000), before)
	m.distrust()
	m.compete()
	assert.Greater(t, v.Profile.at(1_000_000), before)
}

func TestMissingTimingsComeBeforeRetakes(t *testing.T) {
	m := newModel("", 1)
	m.host = 850 * time.Nanosecond
	m.compete()
	m.variants[3].record = record{}
	m.compete()
	assert.NotZero(t, m.variants[3].Passes)
	assert.Zero(t, m.variants[2].Retakes)
}

func TestAHostThatIsAlwaysBusyGetsTwoRetakes(t *testing.T) {
	m := newModel("", 1)
	m.host = 850 * time.Nanosecond
	m.compete()
	m.link.engine.Close() // so that a review does nothing
	v, reviews := m.variants[2], 0
	for m.demand.work < firstTrust/2 {
		ended := parallel.Settled(nil)
		m.demand.review = ended
		m.noteRun(v, stream.Report{Done: 1_000_000, Elapsed: v.Profile.at(1_000_000)})
		if m.demand.review != ended {
			reviews++
			assert.Equal(t, reviews, int(m.demand.work/beforeRetakes))
			m.compete()
		}
	}
	assert.Equal(t, 2, reviews)
}

func TestCallsThatContradictTheTimingsStartAReview(t *testing.T) {
	m := newModel("", 1)
	m.compete()
	m.link.engine.Close() // so that a review is counted, and does nothing
	m.demand.review = parallel.Settled(nil)
	v := m.variants[2]
	run := func(calls, items int, slowdown time.Duration) {
		for range calls {
			m.noteRun(v, stream.Report{Done: items, Elapsed: slowdown * v.Profile.at(items)})
		}
	}
	for range 5 {
		run(2, 1000, 3)
		run(1, 1000, 1)
	}
	assert.Zero(t, m.demand.doubts, "only surprises in a row count")
	run(3, 1000, 3)
	assert.Equal(t, 1, m.demand.doubts)
	run(11, 1000, 3)
	assert.Equal(t, 1, m.demand.doubts, "and then four times as many")
	assert.NotZero(t, v.Passes)
	run(10, 10_000_000, 1)
	assert.Zero(t, v.Passes, "after a minute of work all are timed again")
}

func TestADamagedOrForeignFileIsIgnored(t *testing.T) {
	folder := t.TempDir()
	first := newModel(folder, 1)
	first.compete()
	path, _ := first.file()
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	withRecord := func(rec record) string {
		var stored storedRoster
		require.NoError(t, json.Unmarshal(whole, &stored))
		stored.Variants["floats"] = rec
		text, err := json.Marshal(stored)
		require.NoError(t, err)
		return string(text)
	}
	withProfile := func(p profile) string { return withRecord(record{Profile: p}) }
	for name, text := range map[string]string{
		"empty": "", "cut": string(whole[:len(whole)/2]), "null": "null", "huge": string(whole) + strings.Repeat(" ", largestFile),
		"another driver":  strings.Replace(string(whole), `"Driver":"1"`, `"Driver":"2"`, 1),
		"another adapter": strings.Replace(string(whole), "model", "other", 1),
		"no timings":      withProfile(profile{}),
		"no items":        withProfile(profile{{0, 1}}),
		"no time":         withProfile(profile{{1, 0}}),
		"a size twice":    withProfile(profile{{1, 1}, {1, 2}}),
		"passes alone":    withRecord(record{Passes: 2}),
		"a bad start":     withRecord(record{Unfinished: profile{{-1, 1}}}),
		"too long":        withProfile(profile{{1, 1 << 62}}),
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		m := newModel(folder, 2)
		assert.Zero(t, m.variants[2].record, name)
		assert.Equal(t, []string{"quick", "wide"}, m.choices(), name)
	}

	blocked := newModel(filepath.Join(path, "below a file"), 3)
	blocked.compete()
	assert.Equal(t, []string{"quick", "floats"}, blocked.choices(), "a folder that cannot be written costs nothing")
}

func TestCallsThatBearTheTimingsOutSpareTheSpotCheck(t *testing.T) {
	folder := t.TempDir()
	newModel(folder, 1).compete()
	runsAfter := func(slowdown time.Duration) map[string]int {
		m := newModel(folder, 2)
		m.call(slowdown)
		m.compete()
		return m.runs
	}
	assert.Empty(t, runsAfter(1))
	assert.Len(t, runsAfter(2), 1)
}

func TestAReviewWaitsOnlyIfLittleIsLeftToGain(t *testing.T) {
	waits := func(change func(wide, floats, slow *variant), slowdown time.Duration) bool {
		m := newModel("", 1)
		m.compete()
		change(m.variants[1], m.variants[2], m.variants[3])
		m.call(slowdown)
		assert.Equal(t, m.isWellServed(), m.share() == refiningShare)
		return m.isWellServed()
	}
	assert.True(t, waits(func(_, _, _ *variant) {}, 1))
	assert.False(t, waits(func(_, _, _ *variant) {}, 2), "calls contradict the timings")
	assert.False(t, waits(func(wide, _, _ *variant) { wide.Starved = true }, 1), "a retake is due")
	assert.True(t, waits(func(_, _, slow *variant) { slow.record = record{} }, 1), "a trial has won")
	assert.False(t, waits(func(_, floats, _ *variant) { floats.record = record{} }, 1), "one may yet win")
	assert.True(t, waits(func(_, floats, slow *variant) { floats.record = slow.record }, 1), "all have lost")
	assert.False(t, waits(func(wide, _, _ *variant) { wide.Passes = 0 }, 1), "the winner's rival is distrusted")

	m := newModel("", 1)
	m.compete()
	assert.True(t, m.isWellServed(), "no call has ended yet")
	m.demand.review = parallel.Settled(nil)
	m.noteCeded(time.Millisecond)
	assert.True(t, m.isWellServed(), "the CPU is right for a small call")
	m.noteCeded(time.Second)
	assert.False(t, m.isWellServed(), "timings that are too slow get no call")
}

func TestShortProcessesCorrectAWrongFileBetweenThem(t *testing.T) {
	for _, lifetime := range []int{3, 6, 14} {
		folder := t.TempDir()
		newModel(folder, 1).compete()
		var m *model
		for process := range uint64(100) {
			m = newModel(folder, process)
			m.waves["floats"] = wave{16384, 30 * time.Millisecond}
			c, _ := m.choose(1_000_000)
			m.noteRun(c.variant, stream.Report{Done: 1_000_000, Elapsed: 62 * m.waves[c.Name].time})
			m.lifetime = lifetime
			m.compete()
		}
		assert.Equal(t, []string{"quick", "wide"}, m.choices(), "%d runs in a process", lifetime-1)
	}
}

func TestOneRunRefutesATimingThatIsFarTooShort(t *testing.T) {
	folder := t.TempDir()
	newModel(folder, 1).compete()
	short := newModel(folder, 2)
	short.waves["floats"], short.lifetime = wave{16384, time.Second}, 2
	short.compete()
	require.Equal(t, map[string]int{"floats": 1}, short.runs)
	assert.Zero(t, newModel(folder, 3).variants[2].Passes)
}

func TestOneRunRefutesAnUnfinishedSeries(t *testing.T) {
	folder := t.TempDir()
	short := newModel(folder, 1)
	short.noteUnfinished(short.variants[1], profile{{1 << 21, time.Millisecond}})
	short.lifetime = 2
	short.compete()
	require.Equal(t, map[string]int{"wide": 1}, short.runs)
	next := newModel(folder, 2)
	assert.Empty(t, next.variants[1].Unfinished)
	next.compete()
	assert.Equal(t, []string{"quick", "floats"}, next.choices())
}

func TestAPredictionBelowAVeryLongTimingDoesNotOverflow(t *testing.T) {
	p := profile{{1 << 20, time.Hour}, {1 << 22, 4 * time.Hour}}
	assert.InEpsilon(t, float64(3*time.Hour), float64(p.at(3<<20)), 1e-9)
}

func TestCallsCorrectTheTimingBelowTheirSize(t *testing.T) {
	m := newModel("", 1)
	m.compete()
	m.link.engine.Close() // so that a review does nothing
	m.demand.review = parallel.Settled(nil)
	slow := m.variants[3]
	slow.Profile[0].Time = time.Microsecond
	require.Equal(t, "slow", m.choices()[0])
	for range firstSurprises {
		m.noteRun(slow, stream.Report{Done: 8, Elapsed: 100 * time.Millisecond})
	}
	m.compete()
	assert.Equal(t, "quick", m.choices()[0])
}

func TestShortProcessesFinishTheTimingsBetweenThem(t *testing.T) {
	folder := t.TempDir()
	var m *model
	for process := range uint64(100) {
		m = newModel(folder, process)
		m.demand.latest.agreed, m.lifetime = true, 3
		m.compete()
	}
	assert.Empty(t, m.runs)
	assert.Equal(t, []string{"quick", "floats"}, m.choices())
	assert.Equal(t, len(passes), m.variants[2].Passes)
}

func TestCallsCorrectATimingThatIsTooLongForTheUsualSpotCheck(t *testing.T) {
	for _, items := range []int{500_000, 4_000_000} {
		m := newModel("", 1)
		m.compete()
		m.link.engine.Close() // so that a review does nothing
		m.demand.review = parallel.Settled(nil)
		slow := m.variants[3]
		slow.Profile, slow.Passes = profile{{1, 100 * time.Millisecond}, {1 << 20, 200 * time.Millisecond}}, len(passes)
		m.compete()
		require.Equal(t, "slow", m.choices()[1])
		for range firstSurprises {
			m.noteRun(slow, stream.Report{Done: items, Elapsed: 3 * time.Second})
		}
		m.compete()
		assert.Equal(t, "floats", m.choices()[1])
	}
}

func TestTimingsThatCallsKeptCuttingIntoAreRetaken(t *testing.T) {
	m := newModel("", 1)
	m.shared = true
	m.compete()
	m.shared = false
	m.compete()
	assert.EqualValues(t, 1, m.variants[2].Retakes)
}

func TestVariantsInUseAreTimedFirst(t *testing.T) {
	m := newModel("", 1)
	m.variants = append([]*variant{{Variant: program.Variant{Name: portablePrefix + "wide", Trial: true}}}, m.variants...)
	orderWith := func(inUse string) (names []string) {
		for _, v := range m.variants {
			if v.tested = nil; v.Name == inUse {
				v.tested = parallel.Settled(nil)
			}
		}
		for _, v := range m.contenders() {
			names = append(names, v.Name)
		}
		return names
	}
	assert.Equal(t, []string{"wide", "floats", "slow", "portable-wide", "quick"}, orderWith("wide"))
	assert.Equal(t, []string{"quick", "wide", "floats", "slow", "portable-wide"}, orderWith("quick"))
}

func TestTimingsOfOtherKernelsAreForgotten(t *testing.T) {
	folder := t.TempDir()
	checked := func(body string) *model {
		m := newModel(folder, 1)
		k := kernel.New(kernel.Recipe{Name: "test", File: "test/test", Text: "//! import entry/thread\nfn run() { " + body + " }"})
		_, err := k.Source()
		require.NoError(t, err)
		build := func(program.Variant) *program.Program { return &program.Program{Steps: []program.Step{{Kernel: k}}} }
		m.variants[3].Favoured = true
		for _, v := range m.variants {
			m.checkKernels(v, program.Sample{Task: program.Task{Build: build}})
		}
		assert.True(t, m.variants[3].Favoured, "the next race decides that")
		return m
	}
	checked("").compete()
	assert.Equal(t, []string{"quick", "floats"}, checked("").choices())
	assert.Equal(t, []string{"quick", "wide"}, checked("return;").choices())
}
