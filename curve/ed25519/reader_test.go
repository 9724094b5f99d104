package ed25519_test

import (
	"bytes"
	"context"
	std "crypto/ed25519"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestReadersAgreeWithGo(t *testing.T) {
	r := testenv.NewRandom(t)
	private := std.NewKeyFromSeed(r.Bytes(32))
	public := private.Public().(std.PublicKey)
	key, err := ed25519.NewKey(testenv.CPU(t), private)
	require.NoError(t, err)
	for _, length := range []int{0, 1, 47, 48, 32 << 10, 100_001} {
		message := r.Bytes(length)
		reader := bytes.NewReader(message)
		_, _ = reader.ReadByte()
		sig, err := key.SignReader(t.Context(), reader)
		require.NoError(t, err)
		require.Equal(t, std.Sign(private, message), sig)

		verify := func(public, message, sig []byte) error {
			return ed25519.VerifyReader(t.Context(), public, iotest.DataErrReader(bytes.NewReader(message)), sig)
		}
		assert.NoError(t, verify(public, message, sig))
		assert.ErrorIs(t, verify(public, append(message, 0), sig), ed25519.ErrSignature)
		assert.ErrorIs(t, verify(public, message, sig[1:]), ed25519.ErrSignature)
		assert.ErrorIs(t, verify(public[1:], message, sig), ed25519.ErrPublicKey)
	}

	failure := fmt.Errorf("cut short: %w", io.EOF)
	assert.ErrorIs(t, ed25519.VerifyReader(t.Context(), public, iotest.ErrReader(failure), std.Sign(private, nil)), failure)
	for _, cause := range []error{nil, &device.BatchError{}, ed25519.ErrSignature} {
		ended, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		_, err = key.SignReader(ended, bytes.NewReader(nil))
		assert.ErrorIs(t, device.ItemErr(err, 0), context.Canceled)
		err = ed25519.VerifyReader(ended, public, bytes.NewReader(nil), std.Sign(private, nil))
		assert.ErrorIs(t, device.ItemErr(err, 0), context.Canceled)
	}
}

// changing is a message whose first byte changes whenever it is read anew.
type changing struct {
	*bytes.Reader
	message []byte
}

func (c changing) Seek(offset int64, whence int) (int64, error) {
	c.message[0]++
	return c.Reader.Seek(offset, whence)
}

func TestAMessageThatChangesBetweenTwoReadingsIsNotSigned(t *testing.T) {
	key, err := ed25519.NewKey(testenv.CPU(t), std.NewKeyFromSeed(make([]byte, 32)))
	require.NoError(t, err)
	message := []byte("message")
	sig, err := key.SignReader(t.Context(), changing{bytes.NewReader(message), message})
	assert.ErrorContains(t, err, "changed while it was signed")
	assert.Nil(t, sig)
}
