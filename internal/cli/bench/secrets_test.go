package bench

import (
	"crypto"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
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

func TestTheNonceTestTimesItsKernelAlone(t *testing.T) {
	test := nonceTest("p256", curve.P256(), crypto.SHA256)
	trace, err := test.sample(t.Context(), testenv.Adapter(t), fixed)
	require.NoError(t, err)
	var all time.Duration
	for _, took := range trace.Kernels {
		all += took
	}
	require.Positive(t, test.timeIn(trace))
	require.Less(t, test.timeIn(trace), all)
	require.Equal(t, trace.Kernels["rfc6979-sha256"], test.timeIn(trace))
}
