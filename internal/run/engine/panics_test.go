package engine_test

import (
	"context"
	"crypto"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"hash"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/rsa"
)

// A panic that no test could recover from would end the test binary.

// brittle is SHA-256 under another hash's name. It panics once sumsLeft has run out.
const brittle = crypto.BLAKE2s_256

var sumsLeft atomic.Int64

type brittleHash struct{ hash.Hash }

func (h brittleHash) Sum(b []byte) []byte {
	if sumsLeft.Add(-1) < 0 {
		panic("a brittle hash")
	}
	return h.Hash.Sum(b)
}

func init() { crypto.RegisterHash(brittle, func() hash.Hash { return brittleHash{sha256.New()} }) }

func TestAPanicInAHashIsTheCallsError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const plenty = 1 << 40
	s := newSuite(t, 1)
	keys, digest, pss := []*stdrsa.PublicKey{&s.rsa.PublicKey}, s.random.Bytes(32), &stdrsa.PSSOptions{Hash: brittle}
	sumsLeft.Store(plenty)
	sig, err := s.cpu.rsa.Sign(nil, digest, pss)
	require.NoError(t, err)

	adapter, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
	for _, c := range []struct {
		name  string
		items int
		run   func(ctx context.Context, on *bound, out *device.Batch, n int) error
	}{
		{"filling", 2000, func(ctx context.Context, on *bound, out *device.Batch, n int) error {
			return rsa.Encrypt(ctx, on.dev, keys, out, device.Repeat(digest, n), &stdrsa.OAEPOptions{Hash: brittle})
		}},
		{"taking", 2000, func(ctx context.Context, on *bound, _ *device.Batch, n int) error {
			return rsa.Verify(ctx, on.dev, keys, device.Repeat(digest, n), device.Repeat(sig, n), pss)
		}},
		{"deriving nonces", 600, func(ctx context.Context, on *bound, out *device.Batch, n int) error {
			return on.curve.SignBatch(ctx, out, device.Repeat(digest, n), &curve.Options{Hash: brittle, Deterministic: true})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			sumsLeft.Store(plenty)
			one := operation{run: func(ctx context.Context, on *bound, out *device.Batch) error { return c.run(ctx, on, out, 1) }}
			o := s.bindOperation(t, one, adapter, edge, forLargeBatches)
			sumsForOne := plenty - sumsLeft.Load()

			for _, on := range []*bound{s.cpu, o.on} {
				sumsLeft.Store(sumsForOne * int64(c.items) / 2)
				assert.ErrorContains(t, c.run(t.Context(), on, o.out, c.items), "a brittle hash")
				assert.Zero(t, o.out.Len())
				sumsLeft.Store(plenty)
				assert.NoError(t, c.run(t.Context(), on, o.out, 2), "the device works again")
			}
		})
	}
}

func TestAPanicInTheBindingIsTheCallsError(t *testing.T) {
	dev, edge := openFaulty(t, nil)
	dev, _ = dev.WithMethod("cios")
	require.NoError(t, cubes(t.Context(), t, dev, 0, 5))
	for _, h := range []hooks{
		{submit: onCall(0, func() error { panic("in the binding") })},
		{submit: func() error { panic("in the binding") }}, // and so in the clean-up too
		{bytes: func(gpu.Usage, []byte) { panic("in the binding") }},
	} {
		edge.set(h)
		assert.ErrorContains(t, cubes(t.Context(), t, dev, 0, 5), "in the binding")
		call.Handle(dev).Engine().AwaitCleanUp()
		edge.set(hooks{})
		require.NoError(t, cubes(t.Context(), t, dev, 0, 5))
	}

	for _, h := range []hooks{
		{source: func(string) string { panic("in the binding") }},
		{submit: func() error { panic("in the binding") }}, // during the known-answer test
	} {
		dev, edge := openFaulty(t, nil)
		edge.set(h)
		assert.ErrorContains(t, cubes(t.Context(), t, dev, 0, 5), "in the binding")
	}
}

func TestClosingDuringAFirstUseGivesErrClosed(t *testing.T) {
	for _, stage := range []string{"compile", "known-answer test"} {
		for range 10 { // the call hears of it in one of several ways
			dev, edge := openFaulty(t, nil)
			reached, closed := make(chan struct{}), make(chan struct{})
			reach := sync.OnceFunc(func() { close(reached) })
			if stage == "compile" {
				edge.set(hooks{source: func(source string) string { reach(); <-closed; return source }})
			} else {
				edge.set(hooks{submit: func() error {
					for reach(); call.Handle(dev).Check() == nil; {
						runtime.Gosched()
					}
					return nil
				}})
			}
			var closer sync.WaitGroup
			closer.Go(func() {
				<-reached
				assert.NoError(t, dev.Close())
			})
			err := cubes(t.Context(), t, dev, 0, 5)
			reach() // in case the call has failed before that stage
			closer.Wait()
			close(closed)
			<-edge.released
			require.ErrorIs(t, err, device.ErrClosed, stage)
			require.NotErrorIs(t, err, context.Canceled, stage)
		}
	}
}
