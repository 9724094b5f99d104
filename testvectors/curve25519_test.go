package testvectors_test

import (
	"crypto"
	stded25519 "crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// hexString is bytes that JSON holds in hex.
type hexString []byte

func (s *hexString) UnmarshalText(text []byte) (err error) {
	*s, err = hex.AppendDecode(nil, text)
	return err
}

func curve25519Rows[Row any](t *testing.T, name string, expected int) (rows []Row) {
	text, err := os.ReadFile(name + ".jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		var row Row
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	require.Len(t, rows, expected)
	return rows
}

func TestX25519(t *testing.T) {
	rows := curve25519Rows[struct{ D, Pub, Peer, ID hexString }](t, "x25519", 8)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, row := range rows {
			out := Batch()
			require.NoError(t, x25519.PublicKeys(t.Context(), dev, out, Batch(row.D)))
			assert.EqualValues(t, row.Pub, out.At(0))
			err := x25519.ECDH(t.Context(), dev, out, Batch(row.D), Batch(row.Peer))
			if len(row.ID) == 0 {
				assert.ErrorIs(t, err, x25519.ErrLowOrder)
			} else {
				assert.EqualValues(t, row.ID, out.At(0))
			}
		}
	})
}

func TestEd25519(t *testing.T) {
	rows := curve25519Rows[struct {
		Seed, Pub, Msg, Sig hexString
		Context             string
		Prehashed, ID       bool
	}](t, "ed25519", 14)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for i, row := range rows {
			opts := &stded25519.Options{Context: row.Context}
			if row.Prehashed {
				opts.Hash = crypto.SHA512
			}
			err := ed25519.VerifyEach(t.Context(), dev, Batch(row.Pub), Batch(row.Msg), Batch(row.Sig), opts)
			require.NoError(t, call.Fatal(err))
			assert.Equal(t, row.ID, err == nil, "row %d", i)
			if row.Seed != nil {
				sigs := Batch()
				require.NoError(t, ed25519.SignEach(t.Context(), dev, sigs, Batch(slices.Concat(row.Seed, row.Pub)), Batch(row.Msg), opts))
				assert.EqualValues(t, row.Sig, sigs.At(0), "row %d", i)
			}
		}
	})
}
