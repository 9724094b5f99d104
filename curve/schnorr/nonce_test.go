package schnorr

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Equal nonces give equal r.
func TestHedgedNoncesNeverRepeat(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		const items = 150
		rs, sigs := map[string]bool{}, Batch()
		for _, length := range []int{0, 0, size, size} {
			require.NoError(t, Sign(t.Context(), dev, sigs, device.Repeat([]byte{5}, items), device.Repeat(make([]byte, length), items), nil))
			for i := range items {
				rs[string(sigs.At(i)[:size])] = true
			}
		}
		require.Len(t, rs, 4*items)
	})
}

// The first item's mask is then BIP-340's own, with the seed as auxiliary data.
func TestAStuckSeedLeavesNoncesSecret(t *testing.T) {
	defer func(usual dss.Nonces) { dss.Hedged = usual }(dss.Hedged)
	dss.Hedged.Seed = func() []byte { return bytes.Repeat([]byte{3}, size) }
	sigs := Batch()
	require.NoError(t, Sign(t.Context(), CPU(t), sigs, Batch([]byte{5}), Batch([]byte{9}), nil))
	assert.Equal(t, reference([]byte{5}, dss.Hedged.Seed(), []byte{9}), sigs.At(0))
}

// faultyOperation changes what passes between the host and the device, where the host hashes.
type faultyOperation struct {
	*signOperation
	upload   func(o *signOperation, k []byte)
	download func(o *signOperation, output []byte)
}

func (f faultyOperation) Program(s signShape, items batch.Items, v program.Variant) *program.Program {
	p := f.signOperation.Program(s, items, v)
	fill, take := p.Inputs[0].Fill, p.Take
	p.Inputs[0].Fill = func(i int, k []byte) error {
		err := fill(i, k)
		if i == 0 && f.upload != nil {
			f.upload(f.signOperation, k)
		}
		return err
	}
	p.Take = func(i int, output, room []byte) (int, error) {
		if i == 0 && f.download != nil {
			f.download(f.signOperation, output)
		}
		return take(i, output, room)
	}
	return p
}

// Each of these would release a valid signature, or one whose s has another signature's nonce.
func TestNoFaultReleasesASecondUseOfANonce(t *testing.T) {
	for name, c := range map[string]struct {
		faultyOperation
		onlyWithAux bool // a hedged nonce has no first use
	}{
		"a bit of the nonce":   {faultyOperation: faultyOperation{upload: func(_ *signOperation, k []byte) { k[size-1] ^= 1 }}},
		"another item's nonce": {faultyOperation: faultyOperation{upload: func(o *signOperation, k []byte) { _ = o.nonce(1, k) }}},
		"the message":          {faultyOperation: faultyOperation{download: func(o *signOperation, _ []byte) { o.messages.At(0)[0] ^= 1 }}},
		"r":                    {faultyOperation{download: func(_ *signOperation, output []byte) { output[size] ^= 1 }}, true},
		"the parity of y":      {faultyOperation{download: func(_ *signOperation, output []byte) { output[len(output)-1] ^= 1 }}, true},
	} {
		for _, opts := range []*Options{nil, {Aux: device.Repeat(make([]byte, size), 2)}} {
			if opts == nil && c.onlyWithAux {
				continue
			}
			messages, sigs := Batch([]byte{1}, []byte{2}), Batch()
			o, given := newSigning(Adapter(t), messages, opts)
			o.ctx, o.keys, o.messages, c.signOperation = t.Context(), sharedPair(samplePair(0), 2, nil), call.Contents(messages), o
			err := call.Run(t.Context(), given, sigs, func(int) call.Operation[signShape] { return c.faultyOperation })
			require.ErrorIs(t, device.ItemErr(err, 0), device.ErrFault, name)
			require.Empty(t, sigs.At(0), name)
			require.NoError(t, device.ItemErr(err, 1), name)
		}
	}
}

// A damaged pair gives a faulty signature, however often it is computed.
func TestADamagedKeyReleasesNoDeterministicSignature(t *testing.T) {
	for _, fallback := range []bool{false, true} {
		for _, at := range []int{3, size + 3} {
			key := must(NewKey(call.DeviceOf(engine.New(engine.Config{Fallback: fallback})), []byte{5}))
			key.pair.Reveal()[at] ^= 1
			sig, err := key.Sign(nil, nil, &Options{Aux: Batch(make([]byte, size))})
			require.ErrorIs(t, err, device.ErrFault)
			require.Empty(t, sig)
		}
	}
}

func TestTheCPUConfirmsUnderEachItemsKey(t *testing.T) {
	o := &signOperation{ctx: t.Context(), keys: keyPairs{Batch: batch.Of(samplePair(0), samplePair(1))}, messages: batch.Of(nil, nil)}
	sig := reference(o.keys.private(1), nil, nil)
	require.True(t, o.ConfirmsOnCPU(1, sig))
	require.False(t, o.ConfirmsOnCPU(0, sig))
}

func TestAHasherKeepsNothing(t *testing.T) {
	h, secret := hashers.New().(*hasher), slices.Repeat([]byte{0xa5}, size)
	sum, err := h.hash(t.Context(), nonceTag, secret, secret, secret)
	require.NoError(t, err)
	assert.Equal(t, taggedHash("nonce", secret, secret, secret), sum[:])
	assert.Equal(t, hasher{sha: h.sha}, *h)
	fresh := hashers.New().(*hasher).sha
	require.NoError(t, fresh.UnmarshalBinary(nonceTag))
	assert.Equal(t, fresh, h.sha)
}

func TestALongHashEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o := &signOperation{ctx: ctx, keys: sharedPair(samplePair(0), 1, nil), messages: batch.Of(make([]byte, 2<<20))}
	_, err := o.CPU(ctx, 0, make([]byte, 2*size))
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, verifyOnCPU(ctx, o.keys.public(0), o.messages.At(0), make([]byte, 2*size)), context.Canceled)
}

// BenchmarkHost times what one core spends on an item that a GPU computes.
func BenchmarkHost(b *testing.B) {
	pair, message, k, sig := samplePair(0), make([]byte, size), make([]byte, size), make([]byte, 2*size)
	o := &signOperation{ctx: b.Context(), keys: sharedPair(pair, 1, nil), messages: batch.Of(message)}
	b.Run("sign", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = o.Check(0), o.maskedKey(0, k)
		}
	})
	b.Run("sign with hashes on the host", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = o.Check(0), o.nonce(0, k)
			_, _ = o.finish(0, sig, k, message, message)
		}
	})
	b.Run("verify", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, _ = checkForms(pair[size:], sig), minusChallenge(o.ctx, k, pair[size:], message, sig)
		}
	})
}
