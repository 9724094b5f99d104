package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestPrimeOperationsAgreeWithGo(t *testing.T) {
	onlyOnce(t)
	for _, name := range []string{"prime-256-test", "prime-16-test-random", "prime-256-generate", "prime-64-generate-safe", "rsa-1024-keygen"} {
		op, err := catalog.Parse(name)
		require.NoError(t, err, name)
		w, err := op.Prepare(t.Context(), testenv.CPU(t), 3)
		require.NoError(t, err, name)
		require.NoError(t, w.Run(t.Context(), testenv.CPU(t)), name)
		assert.NoError(t, w.CheckSome(), name)
	}
	for _, name := range []string{"prime-8-test", "prime-100-test", "prime-8200-generate", "prime-256-test-safe", "rsa-2047-keygen"} {
		_, err := catalog.Parse(name)
		assert.ErrorContains(t, err, "unknown operation", name)
	}
}
