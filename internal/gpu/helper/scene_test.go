package helper_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// scene is the parent's side of a test: a device whose helpers meet the mishaps in a folder.
type scene struct {
	*testing.T
	folder  string
	options device.Options
	dev     *device.Device
}

const (
	// items makes several chunks in the least memory.
	items = 12_000
	// soon bounds what should take moments, on a machine that may be very busy.
	soon, glance = time.Minute, 10 * time.Millisecond
)

// newScene prepares a device under Auto, or a forced one. It is always on a software adapter:
// a process that is killed in the middle of its work could upset a real GPU.
func newScene(t *testing.T, auto bool) *scene {
	adapter := testenv.Adapter(t).Info()
	if adapter.Kind != device.Software {
		t.Skip("this test needs a software adapter; see PKGPU_TEST_DEVICE")
	}
	s := &scene{T: t, folder: t.TempDir()}
	s.options = device.Options{ID: adapter.ID, Prefer: auto, Isolate: true, LibraryPath: s.folder, MemoryLimit: engine.MinMemory}
	t.Cleanup(func() {
		require.NoError(t, s.dev.Close())
		s.requireNoHelper()
	})
	return s
}

func (s *scene) open() (err error) {
	s.dev, err = device.Open(s.Context(), &s.options)
	return err
}

func (s *scene) link() *engine.Link { return call.Handle(s.dev).Engine().Link() }

// plan lets a mishap befall that many helpers.
func (s *scene) plan(m mishap, helpers int) {
	text, err := json.Marshal(m)
	require.NoError(s, err)
	for i := range helpers {
		require.NoError(s, os.WriteFile(filepath.Join(s.folder, fmt.Sprint(i, ".mishap")), text, 0o600))
	}
}

func (s *scene) files(kind string) []string {
	files, err := filepath.Glob(filepath.Join(s.folder, "*."+kind))
	require.NoError(s, err)
	return files
}

func (s *scene) helpersStarted() int { return len(s.files("pid")) }
func (s *scene) struck() bool        { return len(s.files("mishap")) == 0 }

// helperRuns reports whether the helper that wrote a file still holds its lock.
func helperRuns(file string) bool {
	lock := flock.New(file)
	free, _ := lock.TryLock()
	_ = lock.Unlock()
	return !free
}

func (s *scene) requireNoHelper() {
	for _, file := range s.files("pid") {
		require.Eventually(s, func() bool {
			_, err := os.Stat("/proc/" + strings.TrimSuffix(filepath.Base(file), ".pid"))
			zombie := runtime.GOOS == "linux" && err == nil
			return !helperRuns(file) && !zombie
		}, soon, glance, "a helper is left")
	}
}

// killHelpers kills those that run, from outside.
func (s *scene) killHelpers() {
	for _, file := range s.files("pid") {
		if pid, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(file), ".pid")); helperRuns(file) {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill()
			}
		}
	}
}

// add makes a call with new numbers, and checks its output: all of it, or none after an error.
func add(ctx context.Context, t assert.TestingT, dev *device.Device) error {
	const width, m = 32, 1<<61 - 1
	x, want, modulus := make([]byte, width*items), make([]byte, width*items), make([]byte, width)
	binary.BigEndian.PutUint64(modulus[width-8:], m)
	for i := range items {
		value := rand.Uint64N(m)
		binary.BigEndian.PutUint64(x[width*i+width-8:], value)
		binary.BigEndian.PutUint64(want[width*i+width-8:], 2*value%m)
	}
	out := testenv.Batch([]byte("stale"))
	err := field.Add(ctx, dev, out, device.Wrap(x, width), device.Wrap(x, width), device.Repeat(modulus, items))
	if err != nil {
		want = nil
	}
	assert.True(t, bytes.Equal(want, out.Bytes()), "the output is wrong")
	return err
}

func (s *scene) add() error { return add(s.Context(), s, s.dev) }

// addUntil makes calls, all of which must succeed, until a condition holds.
func (s *scene) addUntil(condition func() bool) {
	for deadline := time.Now().Add(soon); !condition(); time.Sleep(10 * glance) {
		require.NoError(s, s.add())
		require.True(s, time.Now().Before(deadline), "%+v", s.dev.Stats())
	}
}

// addUntilOnGPU makes calls until one has run on the adapter from start to end.
func (s *scene) addUntilOnGPU() {
	before := s.dev.Stats().GPU
	s.addUntil(func() bool {
		last := s.dev.Stats().GPU - before
		before += last
		return last == items
	})
}
