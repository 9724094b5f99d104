package engine_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func sums(t *testing.T, dev *device.Device) error {
	return field.Add(t.Context(), dev, Batch(), Batch([]byte{1}), Batch([]byte{2}), Batch([]byte{7}))
}

func TestPortableVariantsCompeteWithWideOnes(t *testing.T) {
	if !Target(t).Wide {
		t.Skip("this test needs the wide arithmetic")
	}
	dev, _ := openFaulty(t, func(c *engine.Config) { c.TryPortable = true })
	dev, _ = dev.WithMethod("serial")
	h := call.Handle(dev)
	variantOf := func() (string, *engine.Trace) {
		trace := new(engine.Trace)
		require.NoError(t, cubes(engine.WithTrace(t.Context(), trace), t, dev, 0, 100))
		return trace.Variant, trace
	}
	first, trace := variantOf()
	assert.Contains(t, first, "u64", "until it is timed")

	trials, err := h.Trials(t.Context(), trace.Shapes[0])
	require.NoError(t, err)
	names := slices.Collect(maps.Keys(trials))
	portable := names[slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, "portable-f32") })]
	require.NoError(t, trials[portable])
	h.Engine().LetWin(portable)
	winner, _ := variantOf()
	assert.Equal(t, portable, winner)
}

func TestAProductMayTakeAMultiplier(t *testing.T) {
	for _, bits := range []int{256, 2048} {
		r := NewRandom(t)
		dev, _ := openFaulty(t, nil)
		h, m := call.Handle(dev), r.Exact(bits)
		x, y, want := Batch(), Batch(), Batch()
		for range 20 {
			a, b := r.Runs(bits), r.Runs(bits+64) // the second must be reduced first
			x.Append(a.FillBytes(make([]byte, bits/8)))
			y.Append(b.FillBytes(make([]byte, bits/8+8)))
			want.Append(a.Mul(a, b).Mod(a, m).FillBytes(make([]byte, bits/8)))
		}
		multiply := func() *engine.Trace {
			trace, out := new(engine.Trace), Batch()
			require.NoError(t, field.Mul(engine.WithTrace(t.Context(), trace), dev, out, x, y, device.Repeat(m.Bytes(), x.Len())))
			assert.Equal(t, want.Bytes(), out.Bytes())
			return trace
		}
		trials, err := h.Trials(t.Context(), multiply().Shapes[0])
		require.NoError(t, err)
		require.Len(t, trials, 1)
		for name, err := range trials {
			require.NoError(t, err)
			h.Engine().LetWin(name)
			assert.Equal(t, name, multiply().Variant)
		}
	}
}

// openTimed opens the adapter as if it were hardware, with its timings in folder and its chores allowed.
func openTimed(t *testing.T, folder string) (*device.Device, *faulty) {
	dev, edge := openFaulty(t, func(c *engine.Config) {
		c.Timings, c.Fallback, c.Memory, c.Info.Software = folder, true, engine.MinMemory, false
	})
	call.Handle(dev).Engine().AllowChores()
	return call.OnAdapter(dev), edge
}

// The chores are held throughout, so nothing is timed.
func TestDoublesThatWinTheirRaceTakeLargeBatches(t *testing.T) {
	needFloats(t)
	const large = 32768
	for name, c := range map[string]struct {
		slow, want string // the unit whose side of the race takes fifty times as long, and the one that serves
		floats     rewrite
	}{
		"fast doubles":  {"u64", "f64", floatsWith()},
		"slow doubles":  {"f64", "u64", floatsWith()},
		"wrong doubles": {"u64", "u64", erring("62")},
	} {
		t.Run(name, func(t *testing.T) {
			dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Software = false })
			longer := rewrite{"bench/columns_" + c.slow, []string{"round < dispatch.last", "round < 50u * dispatch.last - 49u * dispatch.first"}, ""}
			edge.set(hooks{source: func(source string) string { return c.floats.apply(t, longer.apply(t, source)) }})
			dev, err := dev.WithMethod("serial")
			require.NoError(t, err)
			h := call.Handle(dev)
			h.Engine().AllowRace()
			run := func(n int) *engine.Trace {
				trace := new(engine.Trace)
				require.NoError(t, cubes(engine.WithTrace(t.Context(), trace), t, dev, 0, n))
				return trace
			}

			run(large - 1)
			require.False(t, h.Engine().AwaitRace(t.Context()), "smaller calls need none")
			run(large)
			require.True(t, h.Engine().AwaitRace(t.Context()))
			run(large)
			assert.Equal(t, c.slow == "u64", h.Engine().AwaitTrials(t.Context()), "only a winner is compiled")
			assert.Contains(t, run(large).Variant, c.want)
			assert.Contains(t, run(large-1).Variant, "u64")
		})
	}
}

func TestStoredTimingsSkipNoKnownAnswerTest(t *testing.T) {
	folder := t.TempDir()
	timed := func(dev *device.Device) bool { return len(call.Handle(dev).Engine().TimesForOne()) > 0 }

	first, _ := openTimed(t, folder)
	require.NoError(t, sums(t, first))
	require.False(t, timed(first))
	require.NoError(t, call.Handle(first).Engine().Settle(t.Context()))
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, 1)

	second, edge := openTimed(t, folder)
	edge.set(hooks{source: func(source string) string {
		if kernelName(source) == "sum" {
			return strings.Replace(source, "fn run() {", "fn run() { return; }\nfn unused() {", 1)
		}
		return source
	}})
	assert.ErrorContains(t, sums(t, second), "known-answer test")
	assert.True(t, timed(second))

	off, _ := openTimed(t, "")
	require.NoError(t, sums(t, off))
	assert.False(t, timed(off))
}

func TestAReviewWaitsUntilItsRestEndsOrTheDeviceCloses(t *testing.T) {
	folder := t.TempDir()
	open := func() *engine.Engine {
		dev, _ := openTimed(t, folder)
		e := call.Handle(dev).Engine()
		e.OweARest()
		require.NoError(t, sums(t, dev))
		return e
	}
	resting := open()
	review := resting.Review()
	assert.Never(t, func() bool { ended, _ := review.Done(); return ended || len(resting.TimesForOne()) > 0 }, time.Second, 50*time.Millisecond)
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, files, "not even the start of a pass")
	start := time.Now()
	resting.Close()
	assert.Less(t, time.Since(start), 20*time.Second, "the rest takes 30")
	assert.ErrorIs(t, review.Wait(t.Context()), engine.ErrClosed)

	hurried := open()
	require.NoError(t, hurried.Settle(t.Context()))
	assert.NotEmpty(t, hurried.TimesForOne())
}
