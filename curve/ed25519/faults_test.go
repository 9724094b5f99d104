package ed25519

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Faults on the host. The engine's tests have those of kernels and of the device's memory.

var bothWaysOfHashing = []int{size, longestOnDevice + 1}

func requireWithheld(t *testing.T, err error, sigs *device.Batch) {
	t.Helper()
	require.Equal(t, device.ErrFault, device.ItemErr(err, 0))
	require.Empty(t, sigs.At(0))
}

func TestADamagedKeyReleasesNoSignature(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		key, sigs := mustKey(t, dev, randomKey(NewRandom(t))), Batch()
		for twin := range 2 {
			k := &key.private.Reveal()[twin]
			for _, part := range []*[size]byte{&k.scalar, &k.prefix, &k.public} {
				part[5] ^= 1
				for _, length := range bothWaysOfHashing {
					requireWithheld(t, key.SignBatch(t.Context(), sigs, Batch(make([]byte, length)), nil), sigs)
				}
				part[5] ^= 1
			}
		}
		require.NoError(t, key.SignBatch(t.Context(), sigs, Batch(nil), nil))
	})
}

// meddled is a signing whose program a test has changed.
type meddled struct {
	*signOperation
	change func(p *program.Program)
}

func (m meddled) Program(s signShape, items batch.Items, v program.Variant) *program.Program {
	p := m.signOperation.Program(s, items, v)
	m.change(p)
	return p
}

// signMeddled signs one message, with a key that counts as the item's own.
func signMeddled(t *testing.T, sigs *device.Batch, keys, messages *batch.Batch, change func(p *program.Program)) error {
	o := &signOperation{hasher: domain{}.hasher(t.Context()), keys: signers{each: keys}, messages: messages}
	given := call.Call{Device: Adapter(t), Inputs: []call.Input{{Name: "messages", Batch: call.BatchOf(messages)}}}
	return call.Run(t.Context(), given, sigs, func(int) call.Operation[signShape] { return meddled{o, change} })
}

// The ledger cannot see what goes wrong before an upload is summed.
func TestAnInputThatIsDamagedAsItIsWrittenReleasesNoSignature(t *testing.T) {
	r, sigs := NewRandom(t), Batch()
	keys := batch.Of(randomKey(r))
	for _, length := range bothWaysOfHashing {
		messages, inputs := batch.Of(r.Bytes(length)), 0
		require.NoError(t, signMeddled(t, sigs, keys, messages, func(p *program.Program) { inputs = len(p.Inputs) }))
		want := string(sigs.At(0))
		for n := range inputs {
			for _, end := range []int{0, 1} {
				err := signMeddled(t, sigs, keys, messages, func(p *program.Program) {
					fill := p.Inputs[n].Fill
					p.Inputs[n].Fill = func(i int, dst []byte) error {
						defer func() { dst[max(3, end*(len(dst)-1))] ^= 1 }()
						return fill(i, dst)
					}
				})
				if err != nil {
					require.Empty(t, sigs.At(0))
				} else { // an input that this shape has no use for
					require.Equal(t, want, string(sigs.At(0)))
				}
			}
		}
	}
}

// Where the host hashes, it reads the key and the message again once R has come back.
func TestWhatChangesWhileTheDeviceWorksReleasesNoSignature(t *testing.T) {
	r, sigs := NewRandom(t), Batch()
	for _, damage := range []func(key, message, output []byte){
		func(key, _, _ []byte) { key[0] ^= 1 },
		func(key, _, _ []byte) { key[size] ^= 1 },
		func(_, message, _ []byte) { message[0] ^= 1 },
		func(_, _, output []byte) { output[size-1] ^= 1 },
		func(_, _, output []byte) { output[size] ^= 0x80 },
		func(_, _, output []byte) { output[2*size-1] ^= 1 },
		func(_, _, output []byte) { output[3*size-1] ^= 1 },
		func(_, _, output []byte) { output[4*size-1] ^= 1 },
	} {
		keys, messages := batch.Of(randomKey(r)), batch.Of(r.Bytes(longestOnDevice+1))
		requireWithheld(t, signMeddled(t, sigs, keys, messages, func(p *program.Program) {
			take := p.Take
			p.Take = func(i int, output, room []byte) (int, error) {
				damage(keys.At(i), messages.At(i), output)
				return take(i, output, room)
			}
		}), sigs)
	}
}
