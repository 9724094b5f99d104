//go:build !js

package device

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStoredTimingsCanBeTurnedOff(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("PKGPU_CACHE", cache)
	t.Setenv("PKGPU_NO_STORED_TIMINGS", "")
	assert.Equal(t, filepath.Join(cache, "timings"), new(Options).timingsFolder())
	assert.Empty(t, (&Options{NoStoredTimings: true}).timingsFolder())
	t.Setenv("PKGPU_NO_STORED_TIMINGS", "1")
	assert.Empty(t, new(Options).timingsFolder())
}
