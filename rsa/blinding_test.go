package rsa

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// The tests of internal/run/engine watch the blinding on a device.

func TestTheCPUsBaseIsNewEveryTime(t *testing.T) {
	key := bind(t, CPU(t), fileKey(t, 1024))
	o, prime := &privateOperation{keys: []*Key{key}, blinding: systemRandom}, &key.primes.Reveal()[0]
	p, c := prime.Modulus, prime.number(NewRandom(t).Bytes(127))
	seen := map[string]bool{string(c.Bytes(p)): true}
	for _, item := range []int{0, 0, 1, 1} {
		base, _ := o.blindOnCPU(item, prime, c)
		seen[string(base.Bytes(p))] = true
	}
	assert.Len(t, seen, 5)
}

// A blinding factor of 0 wipes out the input, so the result is wrong exactly if the factor was used.
func TestTheCPUBlindsChosenInputs(t *testing.T) {
	ctx, private, opts := t.Context(), fileKey(t, 1024), &rsa.OAEPOptions{Hash: crypto.SHA256}
	key, ciphertexts := bind(t, CPU(t), private), Batch()
	require.NoError(t, Encrypt(ctx, CPU(t), public(private), ciphertexts, Batch([]byte("message")), opts))
	defer func(reader io.Reader) { rand.Reader = reader }(rand.Reader)
	for name, run := range map[string]func() error{
		"raw":  func() error { return key.RawPrivate(ctx, Batch(), ciphertexts) },
		"OAEP": func() error { return key.DecryptOAEP(ctx, Batch(), ciphertexts, opts) },
	} {
		rand.Reader = NewRandom(t)
		assert.NoError(t, run(), name)
		rand.Reader = bytes.NewReader(make([]byte, 1024))
		assert.Equal(t, errCheck, device.ItemErr(run(), 0), name)
	}
}
