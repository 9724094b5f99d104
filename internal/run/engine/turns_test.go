package engine_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func TestASmallCallOvertakesAConcurrentChunk(t *testing.T) {
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
	dev, _ = dev.WithMethod("cios")
	e, r := call.Handle(dev).Engine(), NewRandom(t)
	x, y, m := r.Exact(256), r.Exact(4096), r.Exact(256)
	long := func(ctx context.Context) error {
		out := Batch()
		err := field.Exp(ctx, dev, out, Batch(x.Bytes()), Batch(y.Bytes()), Batch(m.Bytes()))
		if err == nil {
			assert.Equal(t, Int(x, 0).Exp(x, y, m).FillBytes(make([]byte, 32)), out.At(0))
		}
		return err
	}
	small := func(ctx context.Context) error {
		out := Batch()
		err := field.Add(ctx, dev, out, Batch([]byte{100}), Batch([]byte{23}), Batch([]byte{255}))
		if err == nil {
			assert.Equal(t, []byte{123}, out.At(0))
		}
		return err
	}
	require.NoError(t, long(t.Context()))
	for range 4 { // until its pace is known
		require.NoError(t, small(t.Context()))
	}
	p := newProbe(t, edge)
	defer clock.Distort(func(time.Duration) time.Duration { return 0 })() // so the slices stay short

	for _, cancelled := range []string{"neither", "long", "small"} {
		t.Run(cancelled, func(t *testing.T) {
			contexts := map[string]context.Context{"long": t.Context(), "small": t.Context()}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			contexts[cancelled] = ctx
			var overtaking *parallel.Promise
			var begun atomic.Bool
			var later atomic.Int32 // the long call's submissions after the small one's first
			e.Link().Queue.AssumeSlow("power")
			p.leftovers(edge)
			edge.set(hooks{commands: func(commands []gpu.Command, name func(gpu.Command) string) []gpu.Command {
				has := func(kernel string) (found bool) {
					for _, c := range commands {
						found = found || strings.HasPrefix(name(c), kernel)
					}
					return found
				}
				switch {
				case overtaking == nil:
					overtaking = parallel.Go(func() error { return small(contexts["small"]) })
				case has("sum"):
					begun.Store(true)
					cancel()
				case !begun.Load():
					time.Sleep(20 * time.Millisecond)
				case has("power"):
					later.Add(1)
				}
				return commands
			}})
			failures := map[string]error{"long": long(contexts["long"])}
			failures["small"] = overtaking.Wait(t.Context())
			e.AwaitCleanUp()
			edge.set(hooks{})

			for name, err := range failures {
				if name == cancelled {
					assert.ErrorIs(t, err, context.Canceled)
				} else {
					assert.NoError(t, err, name)
				}
			}
			assert.True(t, begun.Load())
			if cancelled != "long" {
				assert.Positive(t, later.Load())
			}
			assert.Empty(t, p.leftovers(edge))
		})
	}
	assert.LessOrEqual(t, edge.peak, engine.MinMemory)
}
