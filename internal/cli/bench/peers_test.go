package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// X25519's summary has a time beside its rate, and Ed25519's a name before its rates.
func TestOpenSSLsRatesAreRead(t *testing.T) {
	testenv.Tool(t, "openssl")
	for name, known := range map[string]bool{"ed25519-sign": true, "ed25519-verify": true, "x25519-ecdh": true, "modexp-1024": false} {
		op, err := catalog.Parse(name)
		require.NoError(t, err)
		result, ok := new(Meter).OpenSSL(t.Context(), op)
		require.Equal(t, known, ok, name)
		require.Equal(t, known, result.OpsPerS >= 1, name)
	}
}
