package setup

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// damages are the ways in which a file of the cache goes bad.
var damages = map[string]func(path string) error{
	"missing":   os.Remove,
	"empty":     func(path string) error { return os.Truncate(path, 0) },
	"cut short": func(path string) error { return os.Truncate(path, 50) },
	"zeroed":    func(path string) error { return os.WriteFile(path, make([]byte, 500), 0o600) },
	"a folder": func(path string) error {
		_ = os.Remove(path)
		return os.Mkdir(path, 0o700)
	},
}

// snapshot describes everything below dir, so that any change shows.
func snapshot(t *testing.T, dir string) (entries []string) {
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			entries = append(entries, fmt.Sprint(path, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	}))
	return entries
}

// cacheError returns the error of Libraries, which must not hand out the cache's copy.
func cacheError(t *testing.T) error {
	paths, err := Libraries("")
	assert.Subset(t, systemFiles(libraryName()), paths)
	if paths != nil { // this system has a copy of its own
		return Skipped()
	}
	return err
}

func TestADamagedLibraryIsNamedAndRepaired(t *testing.T) {
	all := maps.Clone(damages)
	all["changed inside"] = func(path string) error {
		data, _ := os.ReadFile(path)
		data[len(data)-1] ^= 1
		return os.WriteFile(path, data, 0o600)
	}
	for name, damage := range all {
		t.Run(name, func(t *testing.T) {
			in, requests := localRelease(t)
			require.NoError(t, in.run(t.Context()))
			path := filepath.Join(in.cache, partLibrary, libraryName())
			require.NoError(t, damage(path))
			assert.ErrorContains(t, cacheError(t), path+" is ")

			require.NoError(t, in.run(t.Context()))
			assert.EqualValues(t, 2, requests.Load())
			paths, err := Libraries("")
			require.NoError(t, err)
			assert.Equal(t, path, paths[0])
			assert.NoError(t, Skipped())
		})
	}
}

func TestAFailedRepairChangesNothing(t *testing.T) {
	in, _ := localRelease(t)
	require.NoError(t, in.run(t.Context()))
	path := filepath.Join(in.cache, partLibrary, libraryName())
	require.NoError(t, os.Truncate(path, 50))
	before := snapshot(t, in.cache)

	in.Offline = true
	err := in.run(t.Context())
	assert.ErrorContains(t, err, path+" is damaged")
	assert.ErrorContains(t, err, "when offline")

	emptyLibrary := func(_ context.Context, dir string) error {
		return os.WriteFile(filepath.Join(dir, libraryName()), nil, 0o600)
	}
	assert.ErrorContains(t, in.ensure(t.Context(), recipe{part: library, sources: []source{emptyLibrary}}), "it is empty")
	assert.Equal(t, before, snapshot(t, in.cache))
}

func TestACompleteCacheIsNotWrittenTo(t *testing.T) {
	in, requests := localRelease(t)
	require.NoError(t, in.run(t.Context()))
	require.NoError(t, os.Remove(filepath.Join(in.cache, "lock")))
	before := snapshot(t, in.cache)
	require.NoError(t, in.run(t.Context()))
	assert.Equal(t, before, snapshot(t, in.cache))
	assert.EqualValues(t, 1, requests.Load())
}
