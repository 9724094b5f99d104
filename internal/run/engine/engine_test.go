package engine_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// cubes computes i³ mod 2^31 - 1 for n numbers from `first` on, and checks them if that succeeds.
func cubes(ctx context.Context, t *testing.T, dev *device.Device, first, n int) error {
	const m = 1<<31 - 1
	var in, want []byte
	for i := range uint64(n) {
		x := i + uint64(first)
		in, want = binary.BigEndian.AppendUint32(in, uint32(x)), binary.BigEndian.AppendUint32(want, uint32(x*x%m*x%m))
	}
	out := Batch([]byte("stale"))
	err := field.Exp(ctx, dev, out, device.Wrap(in, 4), device.Repeat([]byte{3}, n), device.Repeat([]byte{0x7f, 0xff, 0xff, 0xff}, n))
	if err != nil {
		want = nil
	}
	assert.True(t, bytes.Equal(want, out.Bytes()), "%d items", n)
	clear(in) // the race detector sees it if the call still touches either
	clear(out.Bytes())
	return err
}

func TestBatchesStreamThroughBoundedMemory(t *testing.T) {
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
	var chunks []int
	edge.set(hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
		if c, ok := commands[0].(gpu.Copy); ok {
			chunks = append(chunks, c.From.Size/32)
		}
		return commands
	}})
	dev, _ = dev.WithMethod("cios")
	require.NoError(t, cubes(t.Context(), t, dev, 0, 40_000))
	edge.set(hooks{})
	require.Greater(t, len(chunks), 4)
	for _, chunk := range []int{chunks[1], slices.Max(chunks)} { // each is up to two above the count
		for n := chunk - 3; n <= chunk+1; n++ {
			require.NoError(t, cubes(t.Context(), t, dev, 7, n))
		}
	}
	assert.LessOrEqual(t, edge.peak, engine.MinMemory)
}

func TestLongWorkResumesAndCanBeCancelled(t *testing.T) {
	dev, edge := openFaulty(t, nil)
	dev, _ = dev.WithMethod("cios") // with one variant, no timings run in the background
	r, out := NewRandom(t), Batch()
	x, e, m := r.Exact(256), r.Exact(16384), r.Exact(256)
	power := func(ctx context.Context) error {
		return field.Exp(ctx, dev, out, Batch(x.Bytes()), Batch(e.Bytes()), Batch(m.Bytes()))
	}
	require.NoError(t, power(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var submissions atomic.Int32
	count := func(cancelAt int32) hooks {
		return hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
			if submissions.Add(1) == cancelAt {
				cancel()
			}
			return commands
		}}
	}
	slowly := call.Handle(dev).Engine().Link().Queue.AssumeSlow
	slowly()
	edge.set(count(0))
	require.NoError(t, power(t.Context()))
	assert.Equal(t, x.Exp(x, e, m).FillBytes(make([]byte, 32)), out.At(0))
	assert.Greater(t, submissions.Swap(0), int32(2))

	slowly()
	edge.set(count(1))
	assert.ErrorIs(t, power(ctx), context.Canceled)
	assert.Zero(t, out.Len())
	assert.LessOrEqual(t, submissions.Load(), int32(3), "at most one more, and the wipe")
	require.NoError(t, cubes(t.Context(), t, dev, 0, 5))
}

func TestCancellingWhileBuffersGrowSparesTheNextCall(t *testing.T) {
	for cancelAt := range int32(4) {
		dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
		dev, _ = dev.WithMethod("cios")
		add := func(ctx context.Context, n, size int) error {
			x := device.Wrap(make([]byte, n*size), size)
			return field.Add(ctx, dev, Batch(), x, x, device.Repeat([]byte{7}, n))
		}
		require.NoError(t, add(t.Context(), 1, 256))
		require.NoError(t, add(t.Context(), 2000, 4))
		ctx, cancel := context.WithCancel(t.Context())
		var submissions atomic.Int32
		edge.set(hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
			if submissions.Add(1) > cancelAt {
				cancel()
			}
			return commands
		}})
		assert.ErrorIs(t, add(ctx, 100_000, 256), context.Canceled)
		cancel()
		require.NoError(t, cubes(t.Context(), t, dev, 0, 5))
	}
}

func TestConcurrentCallsCancellationAndClose(t *testing.T) {
	for _, fallback := range []bool{false, true} {
		dev, _ := openFaulty(t, func(c *engine.Config) { c.Fallback = fallback })
		require.NoError(t, cubes(t.Context(), t, dev, 0, 1))
		var callers, halfway sync.WaitGroup
		halfway.Add(8)
		for caller := range 8 {
			callers.Go(func() {
				for round := 0; ; round++ {
					if round == 12 {
						halfway.Done()
					}
					ctx, cancel := context.WithTimeout(t.Context(), []time.Duration{time.Hour, 0, 200 * time.Microsecond, 3 * time.Millisecond}[round%4])
					err := cubes(ctx, t, dev, 1000*caller, 1+round*97%700)
					if cancel(); errors.Is(err, device.ErrClosed) {
						return
					}
					assert.True(t, err == nil || round%4 != 0 && errors.Is(err, context.DeadlineExceeded), err)
				}
			})
		}
		halfway.Wait()
		require.NoError(t, dev.Close())
		callers.Wait()
		require.NoError(t, dev.Close())
		assert.ErrorIs(t, cubes(t.Context(), t, dev, 0, 0), device.ErrClosed)
	}
}

func TestAutoUsesTheCPUWhileCompilingAndForSmallBatches(t *testing.T) {
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Fallback = true })
	compiled := make(chan struct{})
	edge.set(hooks{source: func(source string) string { <-compiled; return source }})
	require.NoError(t, cubes(t.Context(), t, dev, 0, 1))
	assert.Equal(t, device.Stats{CPUSmall: 1}, dev.Stats())
	require.NoError(t, cubes(t.Context(), t, dev, 0, 100_000))
	assert.Zero(t, dev.Stats().GPU)
	assert.Greater(t, dev.Stats().CPUCompiling, int64(50_000))
	close(compiled)
	call.Handle(dev).Engine().PreferGPU()
	call.Handle(dev).Engine().AllowChores()
	require.NoError(t, call.Handle(dev).Engine().Settle(t.Context()))
	require.NoError(t, cubes(t.Context(), t, dev, 0, 500))
	assert.EqualValues(t, 500, dev.Stats().GPU, "%+v", dev.Stats())
}

func residentBytes() int {
	debug.FreeOSMemory()
	statm, _ := os.ReadFile("/proc/self/statm")
	pages, _ := strconv.Atoi(strings.Fields(string(statm) + " 0 0")[1])
	return pages * os.Getpagesize()
}

func TestSoakLeaksNothing(t *testing.T) {
	dev, calls := Adapter(t), 2000
	if Full(dev) {
		calls = 100_000
	}
	one, out, e := device.Repeat([]byte{5}, 3), Batch(), call.Handle(dev).Engine()
	run := func(calls int) (goroutines, handles, memory int) {
		for range calls {
			require.NoError(t, field.Add(t.Context(), dev, out, one, one, device.Repeat([]byte{7}, 3)))
			require.Equal(t, []byte{3, 3, 3}, out.Bytes())
		}
		require.NoError(t, e.Settle(t.Context()))
		return runtime.NumGoroutine(), e.Link().GPU.Handles(), residentBytes()
	}
	goroutines, handles, memory := run(1000)
	goroutinesAfter, handlesAfter, memoryAfter := run(calls)
	t.Logf("%d calls: %d to %d goroutines, %d to %d handles, %d to %d KiB", calls, goroutines, goroutinesAfter, handles, handlesAfter, memory>>10, memoryAfter>>10)
	assert.LessOrEqual(t, goroutinesAfter, goroutines)
	assert.Equal(t, handles, handlesAfter)
	assert.Less(t, memoryAfter-memory, 8<<20)
}

func TestBindingReportsMisuseInsteadOfAborting(t *testing.T) {
	_, edge := openFaulty(t, nil)
	_, err := edge.Device.NewBuffer(gpu.Storage, 1<<40)
	assert.ErrorContains(t, err, "cannot allocate")
	small, _ := edge.NewBuffer(gpu.Storage, 16)
	mapped, _ := edge.NewBuffer(gpu.Download, 16)
	_, err = edge.Submit([]gpu.Command{gpu.Clear{Range: gpu.Range{Buffer: small, Size: 64}}})
	assert.Error(t, err)
	_, err = edge.Bytes(mapped)
	assert.ErrorContains(t, err, "not mapped")
	edge.Map(mapped, 16)
	_, err = edge.Submit([]gpu.Command{gpu.Copy{From: gpu.Range{Buffer: small, Size: 16}, To: gpu.Range{Buffer: mapped}}})
	assert.ErrorContains(t, err, "mapped or freed")
}
