package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestSetupFailsIfTheLibraryStillCannotBeLoaded(t *testing.T) {
	t.Setenv("PKGPU_WGPU_LIBRARY", "")
	if setup.Headers() == "" {
		testenv.Missing(t, "wgpu-native is not in the cache")
	}
	paths, err := setup.Libraries("")
	require.NoError(t, err)
	whole, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	cache := filepath.Join(t.TempDir(), "cache")
	path := filepath.Join(cache, filepath.Base(setup.Headers()), filepath.Base(paths[0]))
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	t.Setenv("PKGPU_CACHE", cache)

	require.NoError(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
	r := demo(t, "", "setup", "--offline")
	assert.Equal(t, exitCannotRun, r.status)
	assert.Contains(t, r.stderr, path+" is damaged")

	require.NoError(t, os.WriteFile(path, whole, 0o600))
	cut := file(t, whole[:len(whole)/2])
	t.Setenv("PKGPU_WGPU_LIBRARY", cut)
	r = demo(t, "", "setup", "--offline")
	assert.Equal(t, exitCannotRun, r.status)
	assert.Contains(t, r.stderr, "the cache is complete")
	assert.Contains(t, r.stderr, cut+" is damaged")
}
