package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestSchnorrAndRecoveryAgreeWithGo(t *testing.T) {
	onlyOnce(t)
	for _, name := range []string{"secp256k1-recover", "p256-recover", "secp256k1-sign-recoverable", "p521-sign-recoverable", "secp256k1-schnorr-sign", "secp256k1-schnorr-verify"} {
		_, err := catalog.Case{Op: name}.Test(t.Context(), testenv.CPU(t))
		require.NoError(t, err, name)
	}
}
