package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func TestConcurrentCallsTakeTurnsOnTheCores(t *testing.T) {
	h, cores := New(Config{}), runtime.GOMAXPROCS(0)
	defer h.Engine().Close()
	run := func(ctx context.Context, n int, item func()) error {
		task := program.Task{Shape: namedShape{}, Items: batch.All(n), CPU: func(context.Context, int, []byte) (int, error) {
			item()
			return 0, nil
		}}
		return h.Run(ctx, task, batch.NewResults(nil, n, 0))
	}
	var begun atomic.Int64
	var callers sync.WaitGroup
	gate := make(chan struct{})
	for range 8 {
		callers.Go(func() { assert.NoError(t, run(t.Context(), 1000*cores, func() { begun.Add(1); <-gate })) })
	}
	require.Eventually(t, func() bool { return begun.Load() >= int64(cores) }, time.Minute, time.Millisecond)

	// Every core is now held, for as long as the test likes.
	assert.NoError(t, run(t.Context(), 1, func() {}))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, run(ctx, fewItems+1, func() { t.Error("it had no turn") }), context.DeadlineExceeded)
	assert.EqualValues(t, cores, begun.Load())
	close(gate)
	callers.Wait()
	assert.EqualValues(t, 8000*cores, begun.Load())
}
