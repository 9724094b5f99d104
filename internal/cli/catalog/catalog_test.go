package catalog_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

func TestParseRefusesOtherNames(t *testing.T) {
	for _, name := range []string{
		"", "modexp-0", "modexp-12", "modexp-9992", "modexp-256-even-each", "xmodexp-256", "rsa-1016-sign", "rsa-9992-sign",
		"dsa-4096-sign", "dsa-1024-decrypt", "p192-sign", "p256-signs", "p256-sign\n",
	} {
		_, err := catalog.Parse(name)
		assert.ErrorContains(t, err, "unknown operation", name)
	}
}

func TestEveryOperationAgreesWithGo(t *testing.T) {
	onlyOnce(t)
	cpu, err := device.Open(t.Context(), &device.Options{Kind: device.CPU})
	require.NoError(t, err)
	defer func() { _ = cpu.Close() }()
	for _, name := range []string{
		"modexp-256", "modexp-256-each-even-vartime", "modmul-64-even", "modadd-8", "modinv-256-each-even",
		"rsa-1024-sign", "rsa-1024-verify", "rsa-1024-decrypt", "dsa-1024-sign", "dsa-1024-verify",
		"p224-ecdh", "p521-pubkey", "p256-sign", "p384-verify", "p256-verify-shared", "secp256k1-verify-compressed",
		"modexp-256-base", "rsa-1024-verify-pss", "rsa-mixed-verify", "p256-sign-der", "p256-sign-deterministic", "p256-verify-invalid",
		"p384-recover", "p256-sign-recoverable", "secp256k1-schnorr-sign", "secp256k1-schnorr-verify",
		"x25519-ecdh", "x25519-pubkey", "ed25519-pubkey", "ed25519-sign", "ed25519-sign-each", "ed25519-verify", "ed25519-verify-zip215", "ed25519-verify-shared",
		"prime-128-test", "prime-128-test-random", "prime-128-generate", "prime-64-generate-safe", "rsa-1024-keygen",
		"modsub-64-each", "rsa-1024-sign-pss", "rsa-1024-encrypt", "rsa-1024-raw-public", "rsa-1024-raw-private", "rsa-mixed-sign", "dsa-1024-sign-deterministic",
		"p256-ecdh-shared", "p224-basemult", "secp256k1-keygen", "p384-mult", "secp256k1-add", "p521-combined", "secp256k1-combined-shared",
		"p256-sign-each", "p224-verify-der", "secp256k1-verify-der", "secp256k1-schnorr-sign-each", "secp256k1-schnorr-sign-aux", "secp256k1-schnorr-pubkey",
		"x25519-ecdh-shared", "x25519-keygen", "ed25519-keygen", "ed25519-sign-ctx", "ed25519-sign-long", "ed25519-verify-ph",
		"modexp-256-exponent-vartime", "rsa-1024-verify-pss-auto", "rsa-mixed-encrypt", "dsa-1024-sign-der", "dsa-1024-verify-der", "ed25519-sign-key",
		"secp256k1-compress", "p256-sign-lows", "p224-verify-lows", "secp256k1-verify-recoverable", "p521-sign-deterministic-sha512", "secp256k1-sign-deterministic-sha512",
		"rsa-1024-sign-unhashed", "rsa-1024-verify-sha512", "rsa-1536-sign-pss-sha512", "rsa-1024-verify-pss-auto-sha512", "rsa-1024-encrypt-label",
		"rsa-1536-decrypt-sha512-label", "dsa-1024-verify-mixed", "dsa-2048-verify-q224", "rsa-1024-sign-each", "rsa-1024-verify-e31",
		"modexp-224-nist", "modmul-224-nist", "modexp-64-each-vartime-long", "modinv-64-long", "p224-ecdh-compressed", "secp256k1-add-compressed",
		"p384-sign-deterministic-sha384", "p256-sign-deterministic-sha224", "rsa-1024-verify-pss-sha384", "rsa-1024-decrypt-sha224",
		"secp256k1-schnorr-sign-long", "secp256k1-schnorr-verify-long", "secp256k1-schnorr-verify-shared",
	} {
		op, err := catalog.Parse(name)
		require.NoError(t, err, name)
		w, err := op.Prepare(t.Context(), cpu, 3)
		require.NoError(t, err, name)
		if !strings.Contains(name, "verify") { // whose check is of the inputs
			require.Error(t, parallel.Catch(w.CheckSome), "%s passes without a run", name)
		}
		require.NoError(t, w.Run(t.Context(), cpu), name)
		assert.NoError(t, w.CheckSome(), name)
	}
}

func TestCheckSomeReachesBothEnds(t *testing.T) {
	w := &catalog.Workload{Items: 1000, Check: func(int) error { return errors.New("wrong") }}
	err := w.CheckSome()
	assert.ErrorContains(t, err, "item 0: wrong")
	assert.ErrorContains(t, err, "item 999: wrong")
}
