package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

// A secret that an operation refused would be timed on its way to an error.
func TestEverySecretTestTakesBothClasses(t *testing.T) {
	m := &Meter{Device: testenv.CPU(t)}
	tests, err := m.secretTests(t.Context())
	require.NoError(t, err)
	for _, test := range tests {
		for c := range classes {
			_, err := test.sample(t.Context(), m.Device, c)
			require.NoError(t, err, test.name)
		}
	}
}
