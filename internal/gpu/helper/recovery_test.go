package helper_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestAHelperThatEndedWhileIdleCostsTheNextCallNoTry(t *testing.T) {
	s := newScene(t, false)
	require.NoError(t, s.open())
	require.NoError(t, s.add())
	s.killHelpers()
	require.Eventually(t, func() bool { return s.dev.Stats().LastFault != nil }, soon, glance)
	s.plan(mishap{Kind: killed, Stage: "submit"}, 1)
	require.NoError(t, s.add())
	assert.Equal(t, 3, s.helpersStarted())
}

func TestInfoNamesTheCPUWhileNoAdapterOpens(t *testing.T) {
	s := newScene(t, true)
	require.NoError(t, s.open())
	s.plan(mishap{Kind: aborts, Stage: "open"}, 100)
	s.killHelpers()
	s.addUntil(func() bool { return s.dev.Info().Kind == device.CPU })
	assert.Contains(t, s.dev.Info().Reason, lastWords)

	for _, file := range s.files("mishap") {
		_ = os.Remove(file) // a helper may have taken it
	}
	s.addUntilOnGPU()
	assert.Equal(t, s.options.ID, s.dev.Info().ID)
}

// quitVariable makes a helper exit early, as a program does that allows only one instance of itself.
const quitVariable = "PKGPU_TEST_QUIT"

func TestAHelperThatQuitsTooEarlySaysWhy(t *testing.T) {
	s := newScene(t, false)
	t.Setenv(quitVariable, "1")
	assert.ErrorContains(t, s.open(), "before it reached device.AllowIsolation")
}

func TestALazyDeviceStartsAHelperOnlyForEnoughWork(t *testing.T) {
	s := newScene(t, true)
	s.options.Lazy = true
	require.NoError(t, s.open())
	assert.Equal(t, device.CPU, s.dev.Info().Kind)
	assert.Empty(t, s.dev.Info().Reason)
	one := testenv.Batch([]byte{1})
	require.NoError(t, field.Add(t.Context(), s.dev, testenv.Batch(), one, one, one))
	assert.Zero(t, s.helpersStarted())

	s.addUntilOnGPU()
	assert.Equal(t, 1, s.helpersStarted())
	assert.Equal(t, s.options.ID, s.dev.Info().ID)
	assert.Zero(t, s.dev.Stats().CPUFault+s.dev.Stats().CPUDevice)
}

func TestAForcedMethodWaitsForALazyDevicesAdapter(t *testing.T) {
	for _, isolate := range []bool{false, true} {
		s := newScene(t, true)
		s.options.Lazy, s.options.Isolate, s.options.LibraryPath = true, isolate, ""
		require.NoError(t, s.open())
		forced, err := s.dev.WithMethod("serial")
		require.NoError(t, err)
		require.NoError(t, add(t.Context(), t, forced))
		assert.Equal(t, device.Stats{GPU: items}, s.dev.Stats())
	}
}

func TestNoGPUIsLookedForOnlyOnce(t *testing.T) {
	s := newScene(t, true)
	if list, _ := device.List(t.Context(), nil); list[0].Kind == device.Hardware {
		t.Skip("this test needs a machine without a GPU")
	}
	s.options.Lazy, s.options.ID = true, ""
	require.NoError(t, s.open())
	s.addUntil(func() bool { return s.dev.Info().Reason != "" })
	calls := 0
	s.addUntil(func() bool { calls++; return calls > 5 })
	assert.Equal(t, 1, s.helpersStarted())
	assert.Positive(t, s.dev.Stats().CPUDevice)
	assert.Zero(t, s.dev.Stats().CPUFault)
}
