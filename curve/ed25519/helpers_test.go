package ed25519

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func unhex(t *testing.T, s string) []byte {
	data, err := hex.DecodeString(s)
	require.NoError(t, err)
	return data
}

func randomKey(r Random) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(r.Bytes(size)) }

func mustKey(t *testing.T, dev *device.Device, private []byte) *Key {
	key, err := NewKey(dev, private)
	require.NoError(t, err)
	return key
}

// signed is the batches of some signatures, with all that made them.
type signed struct{ private, public, messages, sigs device.Batch }

func (s *signed) add(private, message, sig []byte) {
	s.private.Append(private)
	s.public.Append(private[size:])
	s.messages.Append(message)
	s.sigs.Append(sig)
}

// addGos adds a signature of crypto/ed25519.
func (s *signed) addGos(t *testing.T, private ed25519.PrivateKey, message []byte, opts *ed25519.Options) {
	if opts.Hash == crypto.SHA512 {
		digest := sha512.Sum512(message)
		message = digest[:]
	}
	sig, err := private.Sign(nil, message, opts)
	require.NoError(t, err)
	s.add(private, message, sig)
}

// reproduce requires a device to derive the same public keys and signatures, and to accept them.
func (s *signed) reproduce(t *testing.T, dev *device.Device, opts crypto.SignerOpts) {
	out := Batch()
	require.NoError(t, PublicKeys(t.Context(), dev, out, &s.private))
	requireSame(t, &s.public, out)
	require.NoError(t, SignEach(t.Context(), dev, out, &s.private, &s.messages, opts))
	requireSame(t, &s.sigs, out)
	require.NoError(t, VerifyEach(t.Context(), dev, &s.public, &s.messages, &s.sigs, opts))
}

func requireSame(t *testing.T, want, got *device.Batch) {
	t.Helper()
	require.Equal(t, want.Len(), got.Len())
	for i := range want.Len() {
		require.Equal(t, want.At(i), got.At(i), "item %d", i)
	}
}
