package engine_test

import (
	"bytes"
	"context"
	"crypto"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// recoveryOperations are key recovery, signing for it, and the sums of points.
func (s *suite) recoveryOperations() []operation {
	c, cpu, scalars, digests := curve.P224(), s.cpu.dev, s.numbers(27), s.numbers(32)
	points := s.made(func(ctx context.Context, out *device.Batch) error { return c.PublicKeys(ctx, cpu, out, scalars) })
	others := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error { return c.ScalarBaseMult(ctx, cpu, out, digests) }))
	recoverable := &curve.Options{Hash: crypto.SHA256, Deterministic: true, Recoverable: true}
	sigs := s.made(func(ctx context.Context, out *device.Batch) error {
		return c.Sign(ctx, cpu, out, scalars, digests, recoverable)
	})
	for i := 1; i < s.n; i += 2 {
		sigs.At(i)[len(sigs.At(i))-1] |= 2 // r + n is beyond p
	}
	return []operation{
		{name: "ecdsa-sign-recoverable", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.curve.SignBatch(ctx, out, s.digests, recoverable)
		}},
		{name: "recover", public: true, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.Recover(ctx, on.dev, out, digests, sigs, nil)
		}},
		{name: "point-add", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.Add(ctx, on.dev, out, points, others)
		}},
		{name: "combined-mult", public: true, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.CombinedMultVarTime(ctx, on.dev, out, scalars, digests, others)
		}},
	}
}

// affordsEverySchnorr is false on SwiftShader, which is slow to compile a second curve's verification.
func (s *suite) affordsEverySchnorr() bool {
	dev := Adapter(s.t)
	return Full(dev) || !IsSwiftShader(dev)
}

func (s *suite) schnorrOperations() []operation {
	cpu, scalars, short, long := s.cpu.dev, s.numbers(31), s.numbers(32), s.numbers(70)
	keys := s.batch(func(i int) []byte { return scalars.At(i)[:31*(1-i%2)] })
	public := s.made(func(ctx context.Context, out *device.Batch) error { return schnorr.PublicKeys(ctx, cpu, out, scalars) })
	sigs := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error {
		return schnorr.Sign(ctx, cpu, out, scalars, long, nil)
	}))
	oneKey := func(name string, messages *device.Batch, opts *schnorr.Options) operation {
		op := operation{name: name, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			key, err := schnorr.NewKey(on.dev, scalars.At(0))
			if err != nil {
				return err
			}
			return key.SignBatch(ctx, out, messages, opts)
		}}
		if opts == nil {
			op.accepts = func(i int, sig []byte) bool {
				return schnorr.Verify(s.t.Context(), cpu, Batch(public.At(0)), Batch(messages.At(i)), Batch(sig)) == nil
			}
		}
		return op
	}
	if !s.affordsEverySchnorr() {
		return []operation{oneKey("schnorr-sign", short, nil)}
	}
	withAux := &schnorr.Options{Aux: s.numbers(32)}
	return []operation{
		oneKey("schnorr-sign", short, nil),
		oneKey("schnorr-sign-long", long, nil),
		oneKey("schnorr-sign-aux", short, withAux),
		{name: "schnorr-sign-each-long-aux", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return schnorr.Sign(ctx, on.dev, out, keys, long, withAux)
		}},
		{name: "schnorr-verify", public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return schnorr.Verify(ctx, on.dev, public, long, sigs)
		}},
	}
}

// wrongWords has each step of the first program in turn compute a wrong word, of those that it writes.
// It passes on that step's name, and the call's error.
func wrongWords(o *subject, judge func(faulty string, err error)) {
	s, p := newSweep(o), newProbe(o.t, o.edge)
	steps := p.watch(o, memoryBinding, vectorsBinding)
	for next := 1; steps[next-1].name != "seal"; next++ {
		if written := append(changed(steps, next, memoryBinding), changed(steps, next, vectorsBinding)...); len(written) > 0 {
			for _, at := range s.some(2, written) {
				err := o.under(o.t.Context(), inMemory(p, true)(at, s.IntN(32)))
				if err != nil {
					require.NotContains(o.t, err.Error(), "stale or damaged", "the ledger should balance")
					require.True(o.t, o.isWithheld(0))
					s.caught++
				}
				s.flips++
				judge(steps[next-1].name, err)
			}
		}
	}
	require.Positive(o.t, s.caught)
}

func TestWrongWordsReleaseNoSchnorrOrRecoverableSignature(t *testing.T) {
	s, names := newSuite(t, 1), []string{"ecdsa-sign-recoverable"}
	if s.affordsEverySchnorr() {
		names = append(names, "schnorr-sign-aux")
	}
	s.each(names, func(t *testing.T, o *subject) {
		wrongWords(o, func(faulty string, err error) {
			if err != nil || bytes.Equal(o.want.At(0), o.out.At(0)) {
				return
			}
			// Only a wrong t gives another signature. It is hashed, so that nonce is unrelated to the right one.
			require.Equal(t, "schnorr-sign-aux load", o.name+" "+faulty)
			require.NotEqual(t, o.want.At(0)[:32], o.out.At(0)[:32])
		})
	})
}

// No verification follows a hedged signature, so only the nonce's second copy stands in the way.
func TestADamagedSchnorrNonceIsNeverUsed(t *testing.T) {
	newSuite(t, 1).each([]string{"schnorr-sign"}, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		steps := p.watch(o, memoryBinding)
		derived := 1 + slices.IndexFunc(steps, func(s *seenStep) bool { return s.name == "tagged_hash" })
		sites := changed(steps, derived, memoryBinding)
		require.Len(t, sites, 2*8, "two copies")
		for _, at := range Sample(o.on.dev, 4, sites) {
			err := o.under(t.Context(), inMemory(p, true)(at, s.IntN(32)))
			require.Equal(t, device.ErrFault, device.ItemErr(err, 0))
			require.Empty(t, o.out.At(0))
		}
	})
}
