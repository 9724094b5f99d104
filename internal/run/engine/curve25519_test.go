package engine_test

import (
	"bytes"
	"context"
	"crypto/ecdh"
	stded25519 "crypto/ed25519"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func (s *suite) x25519Operations() []operation {
	keys := s.numbers(32)
	peers := s.batch(func(i int) []byte { return slices.Concat(s.random.Bytes(32*(1-i%2)), make([]byte, 32*(i%2))) })
	private, err := ecdh.X25519().NewPrivateKey(s.random.Bytes(32))
	require.NoError(s.t, err)
	return []operation{
		{name: "x25519-public-keys", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return x25519.PublicKeys(ctx, on.dev, out, keys)
		}},
		{name: "x25519-ecdh", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return x25519.ECDH(ctx, on.dev, out, keys, peers)
		}},
		{name: "x25519-ecdh-one-key", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			key, err := x25519.NewKey(on.dev, private)
			require.NoError(s.t, err)
			return key.ECDH(ctx, out, peers)
		}},
	}
}

func (s *suite) ed25519Operations() []operation {
	private := s.batch(func(int) []byte { return stded25519.NewKeyFromSeed(s.random.Bytes(32)) })
	keys, public, drawn := s.spoilt(private), s.batch(func(i int) []byte { return private.At(i)[32:] }), Batch()
	messages, inContext := s.digests, &stded25519.Options{Context: "context"} // with one, the host hashes
	sigs := s.spoilt(s.batch(func(i int) []byte { return stded25519.Sign(private.At(i), messages.At(i)) }))
	withOneKey := func(name string, opts *stded25519.Options) operation {
		return operation{name: name, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			key, err := ed25519.NewKey(on.dev, private.At(0))
			require.NoError(s.t, err)
			return key.SignBatch(ctx, out, messages, opts)
		}}
	}
	withOwnKeys := func(name string, opts *stded25519.Options) operation {
		return operation{name: name, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return ed25519.SignEach(ctx, on.dev, out, keys, messages, opts)
		}}
	}
	return []operation{
		withOneKey("ed25519-sign", nil),
		withOneKey("ed25519-sign-context", inContext),
		withOwnKeys("ed25519-sign-each", nil),
		withOwnKeys("ed25519-sign-each-context", inContext),
		{name: "ed25519-generate-keys", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return ed25519.GenerateKeys(ctx, on.dev, drawn, out, s.n)
		}, accepts: func(i int, public []byte) bool {
			return bytes.Equal(stded25519.NewKeyFromSeed(drawn.At(i)[:32])[32:], public)
		}},
		{name: "ed25519-verify", public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return ed25519.VerifyEach(ctx, on.dev, public, messages, sigs, nil)
		}},
		{name: "ed25519-verify-zip215", public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return ed25519.VerifyZIP215(ctx, on.dev, public, messages, sigs, nil)
		}},
	}
}

// The ledger balances if a kernel books the wrong word that it computes. What is left is the second
// copy of the signature, and the confirmation of R. Every step is tried, up to the seal.
func TestWrongWordsFromKernelsReleaseNoEd25519Signature(t *testing.T) {
	names := []string{"ed25519-sign", "ed25519-sign-context", "ed25519-sign-each", "ed25519-sign-each-context"}
	newSuite(t, 2).each(names, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		steps := p.watch(o, memoryBinding, vectorsBinding)
		for i := 1; steps[i-1].name != "seal"; i++ {
			written := append(changed(steps, i, memoryBinding), changed(steps, i, vectorsBinding)...)
			if len(written) == 0 {
				continue
			}
			for _, at := range s.some(12, written) {
				bit := s.IntN(32)
				err := o.under(t.Context(), inMemory(p, true)(at, bit))
				require.NotContains(t, fmt.Sprint(err), "stale or damaged", "the ledger should balance")
				for item := range o.n {
					withheld := device.ItemErr(err, item) != nil && o.isWithheld(item)
					require.True(t, o.isRight(err, item) || withheld, "bit %d at %+v gave a wrong result", bit, at)
				}
				s.flips++
				if !o.isRight(err, 0) || !o.isRight(err, 1) {
					s.caught++
				}
			}
		}
		require.Positive(t, s.caught)
	})
}

// A GPU gets straight products, where a software adapter gets loops.
func TestCurve25519WithAGPUsKernels(t *testing.T) {
	if !Full(Adapter(t)) && !Target(t).Wide {
		t.Skip("the straight portable products are slow to compile")
	}
	s := newSuite(t, sweptItems)
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Software = false })
	for _, name := range []string{"x25519-ecdh", "ed25519-sign", "ed25519-verify"} {
		s.prepare(t, s.named(name), dev, edge, forLargeBatches)
	}
}
