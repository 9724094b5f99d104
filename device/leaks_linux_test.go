package device_test

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// holdings returns the process's open files, and its resident bytes but for those that the heaps
// of Go and C hold free.
func holdings(t *testing.T) (memory, files int) {
	debug.FreeOSMemory()
	var trim func(keep uintptr) int32
	purego.RegisterLibFunc(&trim, purego.RTLD_DEFAULT, "malloc_trim")
	trim(0)

	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	pages, err := strconv.Atoi(strings.Fields(string(statm))[1])
	require.NoError(t, err)
	open, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return pages * os.Getpagesize(), len(open)
}

func TestOpeningAndClosingLeaksNothing(t *testing.T) {
	o, rounds := device.Options{ID: testenv.Adapter(t).Info().ID, Isolate: testenv.Isolated}, 20
	if testenv.Full(testenv.Adapter(t)) {
		rounds = 1000
	}
	run := func(rounds int) {
		for range rounds {
			dev, err := device.Open(t.Context(), &o)
			require.NoError(t, err)
			addOnce(t, dev)
			require.NoError(t, dev.Close())
		}
	}
	run(max(10, rounds/10)) // the C heap grows to what several compiles at once need
	memory, files := holdings(t)
	goroutines := runtime.NumGoroutine()
	run(rounds)
	memoryAfter, filesAfter := holdings(t)
	t.Logf("%d rounds: %d to %d KiB, %d to %d files", rounds, memory>>10, memoryAfter>>10, files, filesAfter)
	assert.Less(t, memoryAfter-memory, 32<<20)
	assert.LessOrEqual(t, filesAfter, files)
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+3, "but for those that are just ending")
}
