package curve

import (
	"bytes"
	"crypto"
	"encoding/hex"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// sameRs signs one digest many times with one key, and returns each r. Equal nonces give equal r.
func sameRs(t *testing.T, dev *device.Device, items int) (rs []string) {
	sigs := Batch()
	require.NoError(t, P224().Sign(t.Context(), dev, sigs, device.Repeat([]byte{5}, items), device.Repeat([]byte{9}, items), &Options{P1363: true}))
	for i := range items {
		rs = append(rs, hex.EncodeToString(sigs.At(i)[:28]))
	}
	return rs
}

func TestHedgedNoncesNeverRepeat(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		if os.Getenv("PKGPU_TEST_CHILD") != "" {
			t.Log("r:", sameRs(t, dev, 4))
			return
		}
		items := 700 // several chunks on a software adapter, whose first chunks are short
		if dev.Info().Kind == device.Hardware {
			items = 500_000
		}
		rs := append(sameRs(t, dev, items), sameRs(t, dev, 100)...) // the second call is a retry
		for range 2 {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
			child.Env = append(os.Environ(), "PKGPU_TEST_CHILD=1")
			output, err := child.Output()
			require.NoError(t, err)
			require.True(t, bytes.Contains(output, []byte("r:")))
			rs = append(rs, regexp.MustCompile(`[0-9a-f]{56}`).FindAllString(string(output), -1)...)
		}
		require.Len(t, rs, items+108)
		slices.Sort(rs)
		require.Equal(t, len(rs), len(slices.Compact(rs)))
	})
}

// With no randomness, crypto/ecdsa follows RFC 6979. P-521's nonce takes several digests of each hash.
func TestDeterministicSignaturesAreGosWithEachHash(t *testing.T) {
	const items = 5
	for hash, byKernel := range map[crypto.Hash]bool{crypto.SHA224: true, crypto.SHA256: true, crypto.SHA384: true, crypto.SHA512: true, crypto.SHA512_256: false} {
		Each(t, Auto, func(t *testing.T, dev *device.Device) {
			for _, c := range []*Curve{P224(), P521()} {
				r, sigs, trace := NewRandom(t), Batch(), new(engine.Trace)
				key, err := c.NewKey(dev, r.Bytes(c.get().Size-1))
				require.NoError(t, err)
				digests := device.Wrap(r.Bytes(items*hash.Size()), hash.Size())
				require.NoError(t, key.SignBatch(engine.WithTrace(t.Context(), trace), sigs, digests, &Options{Hash: hash, Deterministic: true}))
				require.Equal(t, byKernel, trace.Shapes[0].(signShape).kernelHash == hash, hash)
				for i := range items {
					want, err := key.ECDSA().Sign(nil, digests.At(i), hash)
					require.NoError(t, err)
					require.Equal(t, want, sigs.At(i), hash)
				}
			}
		})
	}
}

// A damaged key gives a faulty signature, however often it is computed.
func TestAFaultOnTheHostReleasesNoDeterministicSignature(t *testing.T) {
	for _, fallback := range []bool{false, true} {
		key, err := P224().NewKey(call.DeviceOf(engine.New(engine.Config{Fallback: fallback})), []byte{5})
		require.NoError(t, err)
		key.private.Reveal()[3] ^= 1
		sigs := Batch()
		err = key.SignBatch(t.Context(), sigs, Batch(make([]byte, 32)), &Options{Hash: crypto.SHA256, Deterministic: true})
		require.ErrorIs(t, err, device.ErrFault)
		require.Empty(t, sigs.At(0))
	}
}

func TestTheCPUConfirmsUnderEachItemsKey(t *testing.T) {
	keys, digests, sigs := Batch([]byte{5}, []byte{6}), device.Repeat(make([]byte, 32), 2), Batch()
	o := &signOperation{dev: CPU(t)}
	require.NoError(t, o.run(t.Context(), Secp256k1(), sigs, keys, digests, &Options{Hash: crypto.SHA256, Deterministic: true, P1363: true}))
	require.True(t, o.ConfirmsOnCPU(1, sigs.At(1)))
	require.False(t, o.ConfirmsOnCPU(1, sigs.At(0)))
}

// With one copy of the nonce, its damage would give a valid signature, and with the usual one the key.
func TestADamagedNonceGivesNoSecondSignature(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for damaged := range 2 {
			derived := 0
			nonces := dss.Nonces{Given: func(_ int, dst []byte) {
				program.Align(dst, []byte{0x10})
				if derived == damaged {
					dst[len(dst)-1] ^= 1
				}
				derived++
			}}
			sigs, o := Batch(), &signOperation{dev: dev, nonces: nonces}
			err := o.run(t.Context(), P224(), sigs, Batch([]byte{5}), Batch(make([]byte, 32)), &Options{Hash: crypto.SHA256, Deterministic: true})
			require.ErrorIs(t, err, device.ErrFault)
			require.Empty(t, sigs.At(0))
		}
	})
}
