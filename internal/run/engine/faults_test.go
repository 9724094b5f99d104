package engine_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// marked is the batch size on which the shader hooks strike. Known-answer tests are smaller.
const marked = 37

// signer returns a function that signs `marked` digests, and the right signatures.
func signer(t *testing.T, dev *device.Device, scheme string) (sign func(*device.Batch) error, want [][]byte) {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", scheme+".pem"))
	require.NoError(t, err)
	digests := device.Wrap(NewRandom(t).Bytes(32*marked), 32)
	var standard crypto.Signer = file.RSA
	if file.RSA != nil {
		key, err := rsa.NewKey(dev, file.RSA)
		require.NoError(t, err)
		sign = func(out *device.Batch) error { return key.SignBatch(t.Context(), out, digests, crypto.SHA256) }
	} else {
		key, err := file.Curve.NewKey(dev, file.Scalar)
		require.NoError(t, err)
		standard = key.ECDSA()
		sign = func(out *device.Batch) error {
			return key.SignBatch(t.Context(), out, digests, &curve.Options{Hash: crypto.SHA256, Deterministic: true})
		}
	}
	for i := range marked {
		sig, err := standard.Sign(nil, digests.At(i), crypto.SHA256) // with no randomness, ECDSA follows RFC 6979
		require.NoError(t, err)
		want = append(want, sig)
	}
	return sign, want
}

func patch(t *testing.T, kernel, before, statement string) hooks {
	return hooks{source: func(source string) string {
		if !strings.Contains(source[:60], kernel) {
			return source
		}
		assert.Contains(t, source, before)
		return strings.Replace(source, before, fmt.Sprintf("if dispatch.count == %du && item == 5u { %s }\n%s", marked, statement, before), 1)
	}}
}

func dropping(drop func(c gpu.Command, name string) bool) hooks {
	return hooks{commands: func(commands []gpu.Command, name func(gpu.Command) string) []gpu.Command {
		return slices.DeleteFunc(slices.Clone(commands), func(c gpu.Command) bool { return drop(c, name(c)) })
	}}
}

func repeating(kernel string) hooks {
	return hooks{commands: func(commands []gpu.Command, name func(gpu.Command) string) []gpu.Command {
		if at := slices.IndexFunc(commands, func(c gpu.Command) bool { return name(c) == kernel }); at >= 0 {
			return slices.Insert(slices.Clone(commands), at, commands[at])
		}
		return commands
	}}
}

func onDownload(edit func(data []byte)) hooks {
	return hooks{bytes: func(usage gpu.Usage, data []byte) {
		if usage == gpu.Download {
			edit(data)
		}
	}}
}

func TestFaultsNeverGiveAWrongResult(t *testing.T) {
	var earlier []byte
	for _, fault := range []struct {
		name, scheme, cause string
		hooks               hooks
		fromTheStart        bool
	}{
		{"flipped CRT half", "rsa-1024", "failed its check", patch(t, "power-512", "    wipe(table_moves);", "acc[0].x ^= 4u * part;"), true},
		{"flipped deterministic signature", "p224", "failed its check", patch(t, "p224-sign", "    fe_write(operand_s(), s);", "fe_write(operand_s(), fe_double(s)); return;"), true},
		{"wrong kernel", "rsa-1024", "known-answer test", hooks{source: func(s string) string { return strings.Replace(s, "reduce_small(z, m, 1u);", "set_word(z, 0u, 0u);", 1) }}, true},
		{"failed compile", "rsa-1024", "cannot compile", hooks{source: func(s string) string { return s + "fn (" }}, true},
		{"failed allocation", "rsa-1024", "out of memory", hooks{allocate: errors.New("out of memory")}, true},
		{"flipped readback", "rsa-1024", "stale or damaged", onDownload(func(data []byte) { data[len(data)/2] ^= 1 }), false},
		{"zeroed output", "rsa-1024", "stale or damaged", onDownload(func(data []byte) { clear(data) }), false},
		{"stale output", "rsa-1024", "stale or damaged", onDownload(func(data []byte) { copy(data, earlier) }), false},
		{"skipped middle step", "rsa-1024", "did not run to its end", dropping(func(_ gpu.Command, name string) bool { return name == "sum" }), false},
		{"repeated step", "rsa-1024", "did not run to its end", repeating("compare"), false},
		{"skipped check", "rsa-1024", "did not run to its end", dropping(func(_ gpu.Command, name string) bool { return name == "compare" }), false},
		{"nothing ran", "p224", "stale or damaged", dropping(func(_ gpu.Command, name string) bool { return name != "" }), false},
		{"lost device", "rsa-1024", "was lost", hooks{poll: fmt.Errorf("%w: injected", gpu.ErrLost)}, false},
		{"endless submission", "rsa-1024", "has not ended", hooks{stall: true}, false},
	} {
		for _, fallback := range []bool{false, true} {
			t.Run(fmt.Sprint(fault.name, ", fallback ", fallback), func(t *testing.T) {
				dev, edge := openFaulty(t, func(c *engine.Config) { c.Fallback = fallback })
				e, out := call.Handle(dev).Engine(), Batch()
				if fault.fromTheStart {
					edge.set(fault.hooks)
				} else {
					edge.set(onDownload(func(data []byte) {
						if bytes.Count(data, []byte{0}) < len(data)/2 {
							earlier = bytes.Clone(data)
						}
					}))
				}
				// A first call on the adapter compiles the kernels, so that the next is not left to the CPU.
				warm, _ := signer(t, call.OnAdapter(dev), fault.scheme)
				require.Equal(t, fault.fromTheStart, warm(out) != nil)
				if e.PreferGPU(); fault.hooks.stall {
					e.Link().Queue.SetPatience(200 * time.Millisecond)
				}
				edge.set(fault.hooks)

				sign, want := signer(t, dev, fault.scheme)
				err := sign(out)
				if fallback {
					require.NoError(t, err)
					assert.Positive(t, dev.Stats().CPUFault)
					err = dev.Stats().LastFault
				}
				require.ErrorContains(t, err, fault.cause)
				for i := range out.Len() {
					require.True(t, bytes.Equal(want[i], out.At(i)) || !fallback && len(out.At(i)) == 0 && device.ItemErr(err, i) != nil, "item %d", i)
				}
				if edge.set(hooks{}); !fault.fromTheStart && !errors.Is(err, gpu.ErrLost) {
					require.NoError(t, sign(out), "the device works again")
					require.Equal(t, slices.Concat(want...), out.Bytes())
				}
			})
		}
	}
}

func TestZeroedOrStaleMemoryIsNeverValid(t *testing.T) {
	dev, edge := openFaulty(t, nil)
	key, err := curve.P224().NewKey(CPU(t), []byte{3})
	require.NoError(t, err)
	_, public, _ := curve.MarshalPublicKey(key.Public().(*ecdsa.PublicKey))
	sig, err := key.Sign(nil, []byte{1}, nil)
	require.NoError(t, err)
	verify := func(digest byte) error {
		return curve.P224().Verify(t.Context(), dev, Batch(public), Batch([]byte{digest}), Batch(sig), nil)
	}
	require.NoError(t, verify(1))
	// Public programs leave their staging buffers as they are, so the last "valid" is still there.
	edge.set(dropping(func(c gpu.Command, _ string) bool { _, isCopy := c.(gpu.Copy); return isCopy }))
	assert.ErrorIs(t, device.ItemErr(verify(2), 0), device.ErrFault)
	edge.set(onDownload(func(data []byte) { clear(data) }))
	assert.ErrorIs(t, device.ItemErr(verify(2), 0), device.ErrFault)
}

func TestAnUntestedPathIsRefused(t *testing.T) {
	newSuite(t, 1).each([]string{"add"}, func(t *testing.T, o *subject) {
		o.engine.ForgetPath(func(path string) bool { return strings.HasPrefix(path, "sum") })
		assert.ErrorContains(t, o.run(t.Context(), o.on, o.out), "no known-answer test covers the kernel sum")
	})
}
