package setup

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// localRelease returns an installer with an empty cache and no tools, whose release is on loopback.
func localRelease(t *testing.T) (*installer, *atomic.Int32) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range []string{"lib/" + libraryName(), "include/webgpu/wgpu.h", "other"} {
		file, _ := w.Create(name)
		_, _ = file.Write(elfLibrary())
	}
	require.NoError(t, w.Close())
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		assert.Equal(t, "/wgpu-"+releaseTarget()+"-release.zip", r.URL.Path)
		_, _ = w.Write(archive.Bytes())
	}))
	t.Cleanup(server.Close)
	cache := filepath.Join(t.TempDir(), "cache")
	t.Setenv("PKGPU_CACHE", cache)
	t.Setenv("PKGPU_WGPU_LIBRARY", "")
	t.Setenv("PATH", "")
	return &installer{cache: cache, archives: server.URL, sums: map[string]string{releaseTarget(): fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))}}, requests
}

func TestConcurrentInstallsDownloadOnce(t *testing.T) {
	in, requests := localRelease(t)
	var group sync.WaitGroup
	for range 4 {
		own := *in
		group.Go(func() { assert.NoError(t, own.run(t.Context())) })
	}
	group.Wait()
	assert.EqualValues(t, 1, requests.Load())
	paths, err := Libraries("")
	require.NoError(t, err)
	content, _ := os.ReadFile(paths[0])
	assert.Equal(t, elfLibrary(), content)
	assert.NotEmpty(t, Headers())
}

func TestWrongChecksumInstallsNothing(t *testing.T) {
	in, _ := localRelease(t)
	in.sums = releaseSums
	assert.ErrorContains(t, in.run(t.Context()), "has SHA-256")
	left, _ := filepath.Glob(filepath.Join(in.cache, "wgpu*"))
	assert.Empty(t, left)
}

func TestOfflineDownloadsNothing(t *testing.T) {
	in, requests := localRelease(t)
	in.Offline = true
	assert.ErrorContains(t, in.run(t.Context()), "when offline")
	assert.Zero(t, requests.Load())
}

func TestUntrustedFoldersAreNotSearched(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	in, _ := localRelease(t)
	require.NoError(t, in.run(t.Context()))
	require.NoError(t, os.Chmod(in.cache, 0o777))
	t.Chdir(filepath.Join(in.cache, partLibrary))
	paths, _ := Libraries("")
	assert.Subset(t, systemFiles(libraryName()), paths)
	assert.ErrorContains(t, in.run(t.Context()), "other users can write")
}
