package engine_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

var idle = kernel.New(kernel.Recipe{Name: "idle", File: "test/test", Text: "//! import entry/thread\nfn run() {}"})

// echo returns a program that hands back what fill gives it.
func echo(fill func(i int, dst []byte) error) *program.Program {
	p := new(program.Program)
	p.Output = p.Input(4, fill)
	p.Add(program.Step{Kernel: idle}, program.Operands{})
	return p
}

func TestATimingMakesItsInputsOnce(t *testing.T) {
	var made atomic.Int32
	build := func(program.Variant) *program.Program {
		return echo(func(int, []byte) error { made.Add(1); return nil })
	}
	sample := program.Sample{Task: program.Task{Items: batch.All(2), Build: build}}
	report, charged, err := call.Handle(Adapter(t)).Engine().TimeOnce(t.Context(), sample, 10_000)
	require.NoError(t, err)
	assert.Equal(t, 10_000, report.Done)
	assert.Less(t, made.Load(), int32(1000), "two for each try")
	assert.Greater(t, charged, report.Elapsed)
}

func TestATimingThatIsFarTooLongStopsEarly(t *testing.T) {
	const items, submission = 1 << 22, 100 * time.Millisecond
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
	e := call.Handle(dev).Engine()
	e.AllowChores()
	var now atomic.Int64
	defer clock.Distort(func(time.Duration) time.Duration { return time.Duration(now.Load()) })()
	edge.set(hooks{submit: func() error { now.Add(int64(submission)); return nil }})

	build := func(program.Variant) *program.Program { return echo(func(int, []byte) error { return nil }) }
	report, _, err := e.TimeOnce(t.Context(), program.Sample{Task: program.Task{Items: batch.All(2), Build: build}}, items)
	require.NoError(t, err)
	require.Positive(t, report.Done)
	assert.Less(t, report.Done, items/2)
	assert.WithinRange(t, time.Unix(0, now.Load()), time.Unix(1, 0), time.Unix(3, 0))
	assert.InEpsilon(t, float64(now.Load())*items/float64(report.Done), float64(report.Elapsed), 1e-6)
}

// The rest before a second run could outlast a short process, which would never correct its stored timing.
func TestATimingThatStoppedEarlyIsNotRepeatedForASmallCall(t *testing.T) {
	var now atomic.Int64
	defer clock.Distort(func(time.Duration) time.Duration { return time.Duration(now.Load()) })()
	for delay := 5 * time.Millisecond; ; delay *= 2 {
		require.Less(t, delay, 10*time.Second, "no small call ever cut in")
		dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
		e := call.Handle(dev).Engine()
		e.AllowChores()
		nothing := func(int, []byte) error { return nil }
		smallCall := func() {
			_, err := e.Link().Queue.Run(t.Context(), stream.Stream{Program: echo(nothing), Items: batch.All(1), Results: batch.NewResults(nil, 1, 4)})
			assert.NoError(t, err)
		}
		smallCall() // only a kernel of known pace may overtake

		var runs atomic.Int32
		var calls sync.WaitGroup
		cutIn := sync.OnceFunc(func() { calls.Go(smallCall); time.Sleep(delay) })
		edge.set(hooks{upload: func([]byte) { now.Add(int64(time.Second)); cutIn() }})
		build := func(program.Variant) *program.Program { runs.Add(1); return echo(nothing) }
		report, _, err := e.TimeOnce(t.Context(), program.Sample{Task: program.Task{Items: batch.All(2), Build: build}}, 1<<22)
		calls.Wait()
		require.NoError(t, err)
		require.EqualValues(t, 1, runs.Load())
		if report.Shared {
			return
		}
	}
}

// The host sends a chunk while its other cores take the one before, if that is already back.
func TestASendThatFailsBesideATakeIsTheStreamsError(t *testing.T) {
	const firstChunk = 3
	errRefused := errors.New("refused")
	for delay := 20 * time.Millisecond; ; delay *= 2 {
		require.Less(t, delay, time.Minute, "the first chunk was never back in time")
		dev, edge := openFaulty(t, nil)
		p := echo(func(i int, _ []byte) error {
			if i == firstChunk {
				time.Sleep(delay)
				edge.set(hooks{submit: onCall(0, func() error { return errRefused })})
			}
			return nil
		})
		e := call.Handle(dev).Engine()
		report, err := e.Link().Queue.Run(t.Context(), stream.Stream{Program: p, Items: batch.All(firstChunk + 1), Rehearse: firstChunk})
		e.AwaitCleanUp()
		require.ErrorIs(t, err, errRefused)
		if report.Starved > 0 {
			return
		}
	}
}

func TestAStreamCountsWhatASlowHostHeldUp(t *testing.T) {
	const firstChunk = 3
	starved := func(items int, delay time.Duration) int {
		p := echo(func(i int, _ []byte) error {
			if i == items-1 {
				time.Sleep(delay)
			}
			return nil
		})
		report, err := call.Handle(Adapter(t)).Engine().Link().Queue.Run(t.Context(), stream.Stream{Program: p, Items: batch.All(items), Rehearse: firstChunk})
		require.NoError(t, err)
		return report.Starved
	}
	assert.Zero(t, starved(firstChunk, 50*time.Millisecond), "the GPU always waits for a first chunk")

	keptUp := false
	for try := 0; !keptUp && try < 1000; try++ {
		keptUp = starved(firstChunk+1, 0) == 0
	}
	assert.True(t, keptUp, "a host that stages one item is seldom the slower side")

	got := 0
	for delay := 20 * time.Millisecond; got == 0 && delay < 20*time.Second; delay *= 2 {
		got = starved(firstChunk+1, delay)
	}
	assert.Equal(t, firstChunk, got)
}
