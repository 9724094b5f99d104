package helper_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu/helper"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestNothingStartsUnlessTheProgramAllowsIt(t *testing.T) {
	helper.Forbid(t)
	folder := t.TempDir()
	_, err := device.Open(t.Context(), &device.Options{Isolate: true, LibraryPath: folder})
	assert.ErrorContains(t, err, "device.AllowIsolation")
	_, err = device.List(t.Context(), &device.Options{Isolate: true})
	assert.ErrorContains(t, err, "device.AllowIsolation")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAHelperFindsWhatItsParentWould(t *testing.T) {
	testenv.Adapter(t)
	direct, err := device.List(t.Context(), nil)
	require.NoError(t, err)
	isolated, err := device.List(t.Context(), &device.Options{Isolate: true})
	require.NoError(t, err)
	assert.Equal(t, direct, isolated)

	_, want := device.Open(t.Context(), &device.Options{Name: "no such card"})
	_, err = device.Open(t.Context(), &device.Options{Name: "no such card", Isolate: true})
	assert.ErrorIs(t, err, device.ErrNoAdapter)
	assert.EqualError(t, err, want.Error())
}

func TestTheSharedMemoryIsWipedAfterACall(t *testing.T) {
	dev, err := device.Open(t.Context(), &device.Options{ID: testenv.Adapter(t).Info().ID, Isolate: true})
	require.NoError(t, err)
	defer func() { assert.NoError(t, dev.Close()) }()
	require.NoError(t, add(t.Context(), t, dev))
	used := helper.UsedMemory(call.Handle(dev).Engine().Link().GPU)
	assert.Greater(t, len(used), 32*items/4)
	assert.Equal(t, len(used), bytes.Count(used, []byte{0}))
}

func TestAFailedCompileLeavesTheHelperWorking(t *testing.T) {
	dev, err := device.Open(t.Context(), &device.Options{ID: testenv.Adapter(t).Info().ID, Isolate: true})
	require.NoError(t, err)
	defer func() { assert.NoError(t, dev.Close()) }()
	_, err = call.Handle(dev).Engine().Link().GPU.Compile("fn (")
	assert.ErrorContains(t, err, "wgpu-native")
	require.NoError(t, add(t.Context(), t, dev))
	assert.NoError(t, dev.Stats().LastFault)
}

func TestAHelperOfAnotherVersionSaysSo(t *testing.T) {
	program, err := os.Executable()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), program)
	command.Env = append(os.Environ(), "PKGPU_HELPER=0 3 4 5")
	output, err := command.CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "not from this version")
}
