package testvectors

import (
	"crypto"
	"crypto/sha256"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// eachCurveRow runs f on each row of a file. The curve is secp256k1 by default. A software adapter takes only
// that one, and only in the wide arithmetic.
func eachCurveRow(t *testing.T, name string, expected int, f func(t *testing.T, dev *device.Device, c *curve.Curve, v Case)) {
	text, err := os.ReadFile(name + ".jsonl")
	require.NoError(t, err)
	require.Equal(t, expected, strings.Count(string(text), "\n"))
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		if !Full(dev) && !Target(t).Wide {
			t.Skip("sampled; set PKGPU_TEST_FULL")
		}
		for line := range strings.Lines(string(text)) {
			v := Case{"curve": "secp256k1"}
			require.NoError(t, json.Unmarshal([]byte(line), &v))
			c, err := curve.ByName(v["curve"])
			require.NoError(t, err)
			if Full(dev) || c == curve.Secp256k1() {
				f(t, dev, c, v)
			}
		}
	})
}

func TestRecoveries(t *testing.T) {
	eachCurveRow(t, "recover", 19, func(t *testing.T, dev *device.Device, c *curve.Curve, v Case) {
		digest, out := sha256.Sum256([]byte(v["text"])), Batch()
		require.NoError(t, c.Recover(t.Context(), dev, out, Batch(digest[:]), Batch(v.Bytes("sig")), nil))
		require.Equal(t, v.Bytes("id"), out.At(0))
		if v["d"] != "" {
			options := &curve.Options{Hash: crypto.SHA256, Deterministic: true, Recoverable: true}
			require.NoError(t, c.Sign(t.Context(), dev, out, Batch(v.Bytes("d")), Batch(digest[:]), options))
			require.Equal(t, v.Bytes("sig"), out.At(0))
		}
	})
}

func TestSums(t *testing.T) {
	eachCurveRow(t, "sums", 10, func(t *testing.T, dev *device.Device, c *curve.Curve, v Case) {
		out := Batch()
		require.NoError(t, c.Add(t.Context(), dev, out, Batch(v.Bytes("p")), Batch(v.Bytes("q"))))
		require.Equal(t, v.Bytes("id"), out.At(0))
		require.NoError(t, c.CombinedMultVarTime(t.Context(), dev, out, Batch(v.Bytes("a")), Batch(v.Bytes("b")), Batch(v.Bytes("point"))))
		require.Equal(t, v.Bytes("id"), out.At(0))
	})
}

func TestSchnorrSignatures(t *testing.T) {
	eachCurveRow(t, "schnorr", 8, func(t *testing.T, dev *device.Device, _ *curve.Curve, v Case) {
		private, messages, out := Batch(v.Bytes("d")), Batch(v.Bytes("msg")), Batch()
		require.NoError(t, schnorr.PublicKeys(t.Context(), dev, out, private))
		require.Equal(t, v.Bytes("pub"), out.At(0))
		require.NoError(t, schnorr.Verify(t.Context(), dev, out, messages, Batch(v.Bytes("sig"))))
		require.NoError(t, schnorr.Sign(t.Context(), dev, out, private, messages, &schnorr.Options{Aux: Batch(v.Bytes("aux"))}))
		require.Equal(t, v.Bytes("sig"), out.At(0))
	})
}
