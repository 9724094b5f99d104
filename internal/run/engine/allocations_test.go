package engine_test

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// allocations counts all allocations so far, by the innermost line of this module that led to them.
// It leaves out those of submitting and polling, whose number follows the time that the work takes.
func allocations() map[string]int64 {
	runtime.GC() // which brings the profile up to date
	var records []runtime.MemProfileRecord
	for n, complete := 0, false; !complete; {
		records = make([]runtime.MemProfileRecord, n+100)
		n, complete = runtime.MemProfile(records, true)
		records = records[:min(n, len(records))]
	}
	counts := map[string]int64{}
	for _, record := range records {
		line, seen := lines[record.Stack0]
		if !seen {
			line = lineOf(record.Stack())
			lines[record.Stack0] = line
		}
		counts[line] += record.AllocObjects
	}
	delete(counts, "")
	return counts
}

var (
	lines = map[[32]uintptr]string{}
	paced = regexp.MustCompile(`/internal/gpu|stream\.\(\*encoder\)|stream\.\(\*Queue\)\.(submit|until|failed)`)
)

func lineOf(stack []uintptr) (line string) {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch name := frame.Function; {
		case paced.MatchString(name):
			return ""
		case line == "" && strings.HasSuffix(frame.File, "_test.go"):
			return ""
		case line == "" && strings.Contains(name, "pkgpu/pkgpu/"):
			line = fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
	return line
}

func TestNoAllocationForAnItem(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, a sync.Pool drops what it is given")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16)) // so that an allocation for each core shows too
	// Half the items fail where they can, so an allocation for each of either kind would add 31.
	const few, many, mostAdded = 2, 64, 15
	suites := []*suite{newSuite(t, few), newSuite(t, many)}
	dev, edge := openFaulty(t, nil)
	for k, op := range suites[0].operations {
		// The host does the same for every method, and on every adapter.
		if op.method == "rns" || op.method == "cooperative" || testenv.IsSwiftShader(dev) && k%6 != 0 {
			continue
		}
		t.Run(op.name, func(t *testing.T) {
			var counts [2]map[string]int64
			for size, s := range suites {
				o := s.bindOperation(t, s.operations[k], dev, edge, forLargeBatches)
				if size == 0 {
					o.works()
				}
				counts[size] = allocationsOf(func() { require.NoError(t, call.Fatal(o.run(t.Context(), o.on, o.out))) })
			}
			require.NotEmpty(t, counts[1], "a call does allocate")
			for line, count := range counts[1] {
				assert.LessOrEqual(t, count-counts[0][line], int64(mostAdded), line)
			}
		})
	}
}

// allocationsOf counts the allocations that f makes.
func allocationsOf(f func()) map[string]int64 {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	before := allocations()
	runtime.MemProfileRate = 1
	f()
	runtime.MemProfileRate = 0
	counts := allocations()
	for line, count := range before {
		if counts[line] -= count; counts[line] == 0 {
			delete(counts, line)
		}
	}
	return counts
}
