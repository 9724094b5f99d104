package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

var curve25519Operations = []string{"x25519-ecdh", "x25519-pubkey", "ed25519-pubkey", "ed25519-sign", "ed25519-sign-each",
	"ed25519-verify", "ed25519-verify-zip215", "ed25519-verify-shared"}

func TestCurve25519AgreesWithGo(t *testing.T) {
	onlyOnce(t)
	for _, name := range curve25519Operations {
		_, err := catalog.Case{Op: name, Method: program.Auto}.Test(t.Context(), testenv.CPU(t))
		assert.NoError(t, err, name)
	}
}

func TestCurve25519KernelsStaySmallEnoughToCompile(t *testing.T) {
	onlyOnce(t)
	for _, name := range curve25519Operations {
		op, err := catalog.Parse(name)
		require.NoError(t, err)
		for _, wide := range []bool{false, true} {
			kernels, err := op.Kernels(t.Context(), program.Target{Wide: wide}, program.Auto)
			require.NoError(t, err)
			for _, k := range kernels {
				source, err := k.Source()
				require.NoError(t, err)
				assert.Less(t, inlinedStatements(source), 16_000, k.Name)
			}
		}
	}
}
