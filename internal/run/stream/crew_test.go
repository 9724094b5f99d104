package stream

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/host/clock"
)

func TestTheCrewFollowsTheHostsShare(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	var w crew
	after := func(work, onGPU time.Duration) int {
		w.took = work / time.Duration(w.size())
		w.review(onGPU)
		return w.size()
	}
	assert.Equal(t, 16, after(0, 40*time.Millisecond), "the clock has not moved")
	assert.Equal(t, 1, after(8*time.Millisecond, 40*time.Millisecond))
	assert.Equal(t, 4, after(32*time.Millisecond, 40*time.Millisecond))
	assert.Equal(t, 16, after(32*time.Millisecond, 4*time.Millisecond))
}

func TestOnlyACrewThatIsTooSmallStaysAwake(t *testing.T) {
	const cores = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	defer clock.Distort(func(time.Duration) time.Duration { return 0 })() // so that none leaves by itself
	var w crew
	idle := runtime.NumGoroutine()
	workAfter := func(took, onGPU time.Duration) {
		w.took = took
		w.review(onGPU)
		w.start(&chunk{layout: layout{count: 100}}, 1, func(int, int) {})()
	}
	awaitSleep := func() {
		for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > idle; time.Sleep(time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "the crew is still awake")
		}
	}

	workAfter(time.Millisecond, 2*time.Millisecond)
	time.Sleep(5 * time.Millisecond)
	assert.Greater(t, runtime.NumGoroutine(), idle)
	workAfter(time.Millisecond, 5*time.Millisecond)
	assert.Equal(t, cores, w.size())
	awaitSleep()

	workAfter(time.Millisecond, 2*time.Millisecond)
	w.dismiss()
	awaitSleep()
}

func TestTheFirstAndTheLastChunkGetAllCores(t *testing.T) {
	const cores = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	for _, c := range []*chunk{{first: true}, {last: true}} {
		c.count = cores
		w := crew{cores: 1}
		var working atomic.Int32
		release := make(chan struct{})
		finish := w.start(c, 1, func(int, int) { working.Add(1); <-release })
		assert.Eventually(t, func() bool { return working.Load() == cores-1 }, time.Minute, time.Millisecond)
		close(release)
		finish()
	}
}

func TestWhatTheCallerDoesMeanwhileIsNotTheCrewsTime(t *testing.T) {
	var now atomic.Int64
	defer clock.Distort(func(time.Duration) time.Duration { return time.Duration(now.Load()) })()
	w := crew{cores: 1}
	finish := w.start(&chunk{layout: layout{count: 3}}, 1, func(int, int) { now.Add(int64(time.Millisecond)) })
	now.Add(int64(time.Second))
	finish()
	assert.Equal(t, 3*time.Millisecond, w.took)
}
