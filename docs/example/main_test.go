package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestTheExampleRunsWithAnyStoredChoice(t *testing.T) {
	tested, program := testenv.Adapter(t).Info(), filepath.Join(t.TempDir(), "example.exe")
	output, err := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "build", "-o", program).CombinedOutput()
	require.NoError(t, err, "%s", output)
	example := func(id string) string {
		command := exec.CommandContext(t.Context(), program, "-n", "50", "-adapter", id)
		command.Stderr = os.Stderr
		output, err := command.Output()
		require.NoError(t, err)
		assert.Contains(t, string(output), "50 of 50\n")
		return string(output)
	}
	assert.Contains(t, example(tested.ID), "Using "+tested.Name)
	assert.Contains(t, example("unplugged"), tested.ID)

	t.Setenv("PKGPU_WGPU_LIBRARY", "missing")
	assert.Regexp(t, `No GPU can be offered: wgpu-native.*\nUsing CPU`, example(tested.ID))
}
