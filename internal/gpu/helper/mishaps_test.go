package helper_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/gpu/helper"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// How long a test waits for a helper that hangs.
const beat, patience = 500 * time.Millisecond, 5 * time.Second

// together runs subtests at once, since those with a hang mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	places := make(chan struct{}, 8)
	for name, test := range tests {
		places <- struct{}{}
		running.Go(func() {
			defer func() { <-places }()
			t.Run(name, test)
		})
	}
	running.Wait()
}

func TestEveryMishapAtEveryStage(t *testing.T) {
	helper.Shorten(t, beat, 0, 0)
	full, tests := os.Getenv("PKGPU_TEST_FULL") != "", map[string]func(*testing.T){}
	for i, stage := range []struct {
		name  string
		after int
		warm  bool // it strikes a call's own chunks, and not the known-answer test
	}{
		{"compile", 1, false}, {"allocate", 2, false}, {"submit", 1, false},
		{"upload", 0, true}, {"submit", 1, true}, {"run", 1, true}, {"map", 2, true}, {"copy", 3, true}, {"download", 0, true},
	} {
		for j, kind := range []string{aborts, killed, freezes, sticks, reports} {
			for k, auto := range []bool{true, false} {
				// TestAHelperThatSticksBeforeAnyWork has the cases whose limits are long.
				if kind == sticks && !stage.warm || (i+j+k)%2 == 1 && !full {
					continue
				}
				tests[fmt.Sprintf("%s at %s, warm %t, auto %t", kind, stage.name, stage.warm, auto)] = func(t *testing.T) {
					newScene(t, auto).survive(mishap{kind, stage.name, stage.after}, stage.warm)
				}
			}
		}
	}
	together(t, tests)
}

func (s *scene) survive(m mishap, warm bool) {
	require.NoError(s, s.open())
	if warm {
		s.addUntilOnGPU()
	}
	if m.Kind == sticks {
		s.link().Queue.SetPatience(patience)
	}
	s.plan(m, 1)
	s.addUntil(s.struck)
	s.addUntil(func() bool { return s.helpersStarted() > 1 })
	s.addUntilOnGPU()
	assert.ErrorIs(s, s.dev.Stats().LastFault, device.ErrLost)
	if stats := s.dev.Stats(); !s.options.Prefer {
		assert.Zero(s, stats.CPUDevice+stats.CPUSmall+stats.CPUCompiling+stats.CPUFault, "a forced device used the CPU")
	}
}

func TestAMishapAtOpen(t *testing.T) {
	helper.Shorten(t, beat, 0, 0)
	tests := map[string]func(*testing.T){}
	for _, kind := range []string{aborts, killed, freezes, reports} {
		tests[kind] = func(t *testing.T) {
			s := newScene(t, false)
			s.plan(mishap{Kind: kind, Stage: "open"}, 2)
			require.ErrorIs(t, s.open(), device.ErrLost)
			s.options.Prefer = true
			require.NoError(t, s.open())
			assert.Equal(t, device.CPU, s.dev.Info().Kind)
			assert.Contains(t, s.dev.Info().Reason, "was lost")
			s.addUntilOnGPU()
			assert.Equal(t, testenv.Adapter(t).Info().Name, s.dev.Info().Name)
		}
	}
	together(t, tests)
}

func TestAMishapAtClose(t *testing.T) {
	tests := map[string]func(*testing.T){}
	for _, kind := range []string{aborts, killed, freezes, sticks} {
		tests[kind] = func(t *testing.T) {
			s := newScene(t, false)
			require.NoError(t, s.open())
			s.plan(mishap{Kind: kind, Stage: "close"}, 1)
			require.NoError(t, s.dev.Close())
			require.True(t, s.struck())
		}
	}
	together(t, tests)
}

func TestAForcedDeviceTriesTwoHelpers(t *testing.T) {
	s := newScene(t, false)
	require.NoError(t, s.open())
	s.plan(mishap{Kind: aborts, Stage: "submit"}, 2)
	err := s.add()
	require.ErrorIs(t, err, device.ErrLost)
	assert.ErrorContains(t, err, lastWords)
	assert.NotContains(t, err.Error(), "0x", "a traceback could show secrets")
	assert.Equal(t, 2, s.helpersStarted())
	require.NoError(t, s.add(), "the next call starts anew")
}

// A helper that ended before a call is none of its two.
func TestAForcedDeviceTriesTwoHelpersAfterAnIdleLoss(t *testing.T) {
	s := newScene(t, false)
	require.NoError(t, s.open())
	loseAndAdd := func(failedStarts int) error {
		s.plan(mishap{Kind: killed, Stage: "open"}, failedStarts)
		s.killHelpers()
		require.Eventually(t, func() bool { return s.link().Queue.Ended() != nil }, soon, glance)
		return s.add()
	}
	require.NoError(t, loseAndAdd(1))
	assert.Equal(t, 1+2, s.helpersStarted())
	require.ErrorIs(t, loseAndAdd(2), device.ErrLost)
	assert.Equal(t, 1+2+2, s.helpersStarted())
	require.NoError(t, s.add(), "the next call starts anew")
}

func TestAHelperThatSticksBeforeAnyWork(t *testing.T) {
	helper.Shorten(t, 0, 0, 200*time.Millisecond)
	s := newScene(t, false)
	require.NoError(t, s.open())
	s.plan(mishap{Kind: sticks, Stage: "compile"}, 2)
	err := s.add()
	require.ErrorIs(t, err, device.ErrLost)
	assert.ErrorContains(t, err, "could not compile a kernel within")

	helper.Shorten(t, 0, 200*time.Millisecond, 0)
	s = newScene(t, false)
	s.plan(mishap{Kind: sticks, Stage: "open"}, 1)
	err = s.open()
	require.ErrorIs(t, err, device.ErrLost)
	assert.ErrorContains(t, err, "could not open an adapter within")
}

func TestAHangHoldsUpNeitherCallersNorClose(t *testing.T) {
	tests := map[string]func(*testing.T){}
	for _, stage := range []string{"open", "compile", "submit"} {
		tests["cancelling at "+stage] = func(t *testing.T) {
			s := newScene(t, false)
			s.plan(mishap{Kind: sticks, Stage: stage}, 1)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				assert.Eventually(t, s.struck, soon, glance)
				cancel()
			}()
			dev, err := device.Open(ctx, &s.options)
			if s.dev = dev; err == nil {
				err = add(ctx, t, dev)
			}
			assert.ErrorIs(t, err, context.Canceled)
			s.closeSoon()
		}
	}
	tests["the CPU works during a compile"] = func(t *testing.T) {
		s := newScene(t, true)
		require.NoError(t, s.open())
		s.plan(mishap{Kind: sticks, Stage: "compile"}, 1)
		s.addUntil(s.struck)
		require.NoError(t, s.add())
		assert.Greater(t, s.dev.Stats().CPUCompiling, int64(items))
		s.closeSoon()
	}
	together(t, tests)
}

// closeSoon fails if Close waits for a hang to be found, which takes ten minutes or more here.
func (s *scene) closeSoon() {
	start := time.Now()
	require.NoError(s, s.dev.Close())
	assert.Less(s, time.Since(start), soon)
}

func TestAnAdapterThatSilentlyRunsNothingIsReplaced(t *testing.T) {
	s := newScene(t, true)
	require.NoError(t, s.open())
	s.addUntilOnGPU()
	s.plan(mishap{Kind: idles, Stage: "submit"}, 1)
	s.addUntilOnGPU()
	assert.Equal(t, 2, s.helpersStarted())
	assert.ErrorIs(t, s.dev.Stats().LastFault, device.ErrFault)
}

func TestHelpersThatKeepFailingAreStartedEverMoreSeldom(t *testing.T) {
	s := newScene(t, true)
	require.NoError(t, s.open())
	s.plan(mishap{Kind: killed, Stage: "open"}, 100)
	s.killHelpers()
	start := time.Now()
	for s.helpersStarted() < 6 {
		require.NoError(t, s.add())
		require.Less(t, time.Since(start), soon)
	}
	assert.Greater(t, time.Since(start), (0+100+200+400+800)*time.Millisecond)
	assert.Positive(t, s.dev.Stats().CPUFault)
}

func TestConcurrentCallsShareANewHelper(t *testing.T) {
	for _, auto := range []bool{true, false} {
		s := newScene(t, auto)
		require.NoError(t, s.open())
		s.addUntilOnGPU()
		s.plan(mishap{Kind: killed, Stage: "submit", After: 5}, 1)
		var callers sync.WaitGroup
		for range 6 {
			callers.Go(func() { assert.NoError(t, s.add()) })
		}
		callers.Wait()
		s.addUntilOnGPU()
		assert.Equal(t, 2, s.helpersStarted())
	}
}

func TestALibraryThatIsCutShortAndThenMended(t *testing.T) {
	s := newScene(t, false)
	libraries, err := setup.Libraries("")
	require.NoError(t, err)
	whole, err := os.ReadFile(libraries[0])
	require.NoError(t, err)
	s.options.LibraryPath = filepath.Join(s.folder, filepath.Base(libraries[0]))
	require.NoError(t, os.WriteFile(s.options.LibraryPath, whole[:len(whole)/4], 0o600))

	require.ErrorIs(t, s.open(), device.ErrNoLibrary)
	list, err := device.List(t.Context(), &s.options)
	require.ErrorIs(t, err, device.ErrNoLibrary)
	require.Len(t, list, 1)
	s.options.Prefer = true
	require.NoError(t, s.open())
	require.NoError(t, s.add())
	assert.Equal(t, device.Stats{CPUDevice: items}, s.dev.Stats())

	require.NoError(t, os.WriteFile(s.options.LibraryPath, whole, 0o600))
	s.addUntilOnGPU()
}

const parentVariable = "PKGPU_TEST_PARENT"

// beAParent has a helper with a mishap, until it is killed.
func beAParent(folder string) {
	_, err := device.Open(context.Background(), &device.Options{Kind: device.Software, Isolate: true, LibraryPath: folder})
	panic(err)
}

func TestAHelperEndsWithItsParent(t *testing.T) {
	s := newScene(t, false)
	s.plan(mishap{Kind: sticks, Stage: "open"}, 1)
	program, err := os.Executable()
	require.NoError(t, err)
	parent := exec.CommandContext(t.Context(), program)
	parent.Env = append(os.Environ(), parentVariable+"="+s.folder)
	require.NoError(t, parent.Start())
	require.Eventually(t, s.struck, soon, glance)
	file := s.files("pid")[0]
	require.True(t, helperRuns(file))

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	require.Eventually(t, func() bool { return !helperRuns(file) }, soon, glance)
	require.NoError(t, os.Remove(file)) // collecting an orphan is the system's job
}
