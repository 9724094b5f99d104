package dsa

import (
	"crypto/dsa"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// One key serves both methods, so its cache holds tables in two formats.
func TestSigningAndVerifyingWithTables(t *testing.T) {
	file, err := keyfile.Read(Path(t, "testvectors", "keys", "dsa-1024.pem"))
	require.NoError(t, err)
	private, r, opts := file.DSA, NewRandom(t), &Options{P1363: true}
	key, err := NewKey(CPU(t), private)
	require.NoError(t, err)
	digests := Batch(make([]byte, 20), r.Bytes(20), r.Bytes(20))

	Each(t, []string{"auto", "cooperative"}, func(t *testing.T, dev *device.Device) {
		key.dev = dev
		sigs := Batch()
		require.NoError(t, key.SignBatch(t.Context(), sigs, digests, opts))
		for i := range sigs.Len() {
			require.True(t, dsa.Verify(&private.PublicKey, digests.At(i), number(sigs.At(i)[:20]), number(sigs.At(i)[20:])))
		}

		var trace engine.Trace
		sigs.At(1)[39] ^= 1
		err := Verify(engine.WithTrace(modexp.CombAnyBatch(t.Context()), &trace), dev, []*dsa.PublicKey{&private.PublicKey}, digests, sigs, opts)
		assert.Equal(t, []error{nil, ErrSignature, nil}, []error{device.ItemErr(err, 0), device.ItemErr(err, 1), device.ItemErr(err, 2)})
		assert.True(t, trace.Shapes[0].(verifyShape).tables)
	})
}
