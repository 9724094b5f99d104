package engine_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/engine"
)

const coarseTick = 15625 * time.Microsecond

// badClocks are what a clock may do to a reading. Their steps follow the count of readings,
// so that a batch meets as many on a fast host as on a slow one.
func badClocks() map[string]func(time.Duration) time.Duration {
	var readings atomic.Int64
	return map[string]func(time.Duration) time.Duration{
		"coarse": func(time.Duration) time.Duration { return time.Duration(readings.Add(1)/499) * coarseTick },
		"forwards": func(r time.Duration) time.Duration {
			return r + time.Duration(readings.Add(1)/997)*time.Hour
		},
		"backwards": func(r time.Duration) time.Duration {
			return r - time.Duration(readings.Add(1)/97)*time.Hour
		},
	}
}

func TestABadClockDoesNotKeepWorkFromTheGPU(t *testing.T) {
	for name, distort := range badClocks() {
		t.Run(name, func(t *testing.T) {
			defer clock.Distort(distort)()
			dev, _ := openFaulty(t, func(c *engine.Config) { c.Fallback = true })
			require.NoError(t, cubes(t.Context(), t, call.OnAdapter(dev), 0, 1))
			require.NoError(t, cubes(t.Context(), t, dev, 0, 1))
			require.NoError(t, cubes(t.Context(), t, dev, 0, 20_000))
			stats := dev.Stats()
			assert.NoError(t, stats.LastFault)
			if stats.GPU == 1 { // a real GPU may want another variant for this many
				assert.Greater(t, stats.CPUCompiling, int64(10_000), "%+v", stats)
			}
		})
	}
}

func TestAClockThatStandsStillDoesNotLengthenSubmissions(t *testing.T) {
	dev, edge := openFaulty(t, nil)
	dev, _ = dev.WithMethod("cios")
	var submissions atomic.Int32
	edge.set(hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
		submissions.Add(1)
		return commands
	}})
	require.NoError(t, cubes(t.Context(), t, dev, 0, 1))
	call.Handle(dev).Engine().Link().Queue.AssumeSlow()
	defer clock.Distort(func(time.Duration) time.Duration { return 0 })()
	var counts []int32
	for range 2 {
		submissions.Store(0)
		require.NoError(t, cubes(t.Context(), t, dev, 0, 1))
		counts = append(counts, submissions.Load())
	}
	assert.Greater(t, counts[0], int32(5))
	assert.Equal(t, counts[0], counts[1])
}

func TestTimingsOnACoarseClockAreNeverZero(t *testing.T) {
	dev, _ := openFaulty(t, func(c *engine.Config) { c.Fallback, c.Memory = true, engine.MinMemory })
	addition := func() error { return sums(t, call.OnAdapter(dev)) }
	require.NoError(t, addition())
	defer clock.Distort(func(r time.Duration) time.Duration { return r.Truncate(coarseTick) })()
	e := call.Handle(dev).Engine()
	e.AllowChores()
	require.NoError(t, e.Settle(t.Context()))
	times := e.TimesForOne()
	require.NotEmpty(t, times)
	assert.NotContains(t, times, time.Duration(0))
}
