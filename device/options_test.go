package device_test

import (
	"crypto"
	"crypto/ed25519"
	"crypto/fips140"
	stdrsa "crypto/rsa"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	. "github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// What the three signature schemes do with options that they cannot follow.

func signers(t *testing.T) (*rsa.Key, *curve.Key, *dsa.Key) {
	dev := CPU(t)
	rsaKey, err := rsa.NewKey(dev, readKey(t, "rsa-2048").RSA)
	require.NoError(t, err)
	curveKey, err := curve.P256().NewKey(dev, []byte{5})
	require.NoError(t, err)
	dsaKey, err := dsa.NewKey(dev, readKey(t, "dsa-1024").DSA)
	require.NoError(t, err)
	return rsaKey, curveKey, dsaKey
}

func TestAnotherSchemesOptionsAreRefused(t *testing.T) {
	const h = crypto.SHA256
	rsaKey, curveKey, dsaKey := signers(t)
	ctx, digest := t.Context(), make([]byte, 32)
	for _, c := range []struct {
		key   crypto.Signer
		opts  crypto.SignerOpts
		cause string
	}{
		{curveKey, &dsa.Options{Hash: h, Deterministic: true}, "Deterministic"},
		{curveKey, &dsa.Options{P1363: true}, "P1363"},
		{curveKey, &stdrsa.PSSOptions{Hash: h}, "PSS"},
		{curveKey, &rsa.PSSParameters{Hash: h}, "PSS"},
		{curveKey, &ed25519.Options{Context: "context"}, "Context"},
		{dsaKey, &curve.Options{LowS: true}, "LowS"},
		{dsaKey, &stdrsa.PSSOptions{Hash: h}, "PSS"},
		{rsaKey, &curve.Options{Hash: h, P1363: true}, "P1363"},
	} {
		_, err := c.key.Sign(nil, digest, c.opts)
		assert.ErrorContains(t, err, c.cause)
		_, err = c.key.Sign(nil, digest, &dsa.Options{Hash: h})
		assert.NoError(t, err, "a hash alone will do")
	}
	foreign, sigs := &dsa.Options{Hash: h, Deterministic: true}, Batch([]byte("stale"))
	assert.ErrorContains(t, curveKey.SignBatch(ctx, sigs, Batch(digest), foreign), "Deterministic")
	assert.Zero(t, sigs.Len())
	assert.ErrorContains(t, curve.P256().Verify(ctx, CPU(t), Batch(nil), Batch(digest), Batch(nil), foreign), "Deterministic")
}

func TestAHashThatFIPSModeForbidsIsAnError(t *testing.T) {
	if !fips140.Enforced() {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), "GODEBUG=fips140=only", "PKGPU_TEST_CHILD=1")
		require.Empty(t, os.Getenv("PKGPU_TEST_CHILD"), "the child is not in FIPS mode")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS")
		return
	}
	rsaKey, curveKey, dsaKey := signers(t)
	ctx, out, digests := t.Context(), Batch(), device.Repeat(make([]byte, 20), 64) // enough for several goroutines
	for _, err := range []error{
		curveKey.SignBatch(ctx, out, digests, &curve.Options{Hash: crypto.SHA1, Deterministic: true}),
		dsaKey.SignBatch(ctx, out, digests, &dsa.Options{Hash: crypto.SHA1, Deterministic: true}),
		rsaKey.SignBatch(ctx, out, digests, &stdrsa.PSSOptions{Hash: crypto.SHA1}),
		rsaKey.DecryptOAEP(ctx, out, digests, &stdrsa.OAEPOptions{Hash: crypto.SHA256, MGFHash: crypto.SHA1}),
	} {
		assert.ErrorContains(t, err, "SHA-1 is not allowed in FIPS 140-only mode")
	}
	assert.NoError(t, curveKey.SignBatch(ctx, out, device.Repeat(make([]byte, 32), 2), &curve.Options{Hash: crypto.SHA256, Deterministic: true}))
}
