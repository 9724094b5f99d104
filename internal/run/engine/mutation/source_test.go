package mutation

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// How a mutant gets into the source of a kernel, whose files are joined and whose loops are unrolled.

var (
	functionStart = regexp.MustCompile(`^fn (\w+)\(`)
	functionCall  = regexp.MustCompile(`(\w+)\(`)
	fileStart     = regexp.MustCompile(`^// ---- (wgsl/|generated$)`)
)

// enclosing returns the name of each line's function, or "" at the top level.
func enclosing(lines []string) []string {
	names, current := make([]string, len(lines)), ""
	for i, line := range lines {
		start := functionStart.FindStringSubmatch(line)
		if start != nil {
			current = start[1]
		}
		names[i] = current
		if line == "}" || start != nil && strings.HasSuffix(line, "}") {
			current = ""
		}
	}
	return names
}

// reachable returns the functions that main calls, directly or not, and "" for the top level.
func reachable(lines []string) []string {
	callees := map[string][]string{}
	for i, function := range enclosing(lines) {
		for _, match := range functionCall.FindAllStringSubmatch(code(lines[i]), -1) {
			callees[function] = append(callees[function], match[1])
		}
	}
	found := []string{"main"}
	for i := 0; i < len(found); i++ {
		for _, callee := range callees[found[i]] {
			if !slices.Contains(found, callee) {
				found = append(found, callee)
			}
		}
	}
	return append(found, "")
}

var reachableIn sync.Map // by source

func calls(source, function string) bool {
	functions, _ := reachableIn.LoadOrStore(source, sync.OnceValue(func() []string { return reachable(strings.Split(source, "\n")) }))
	return slices.Contains(functions.(func() []string)(), function)
}

// find returns the indices of the lines in m's function that have its old text.
func (m mutant) find(lines []string) (found []int) {
	for i, function := range enclosing(lines) {
		if function == m.Function && lines[i] == m.Old {
			found = append(found, i)
		}
	}
	return found
}

// apply returns a kernel's source with m in every unrolled copy of its line. A kernel that never
// calls m's function stays as it is, which saves compiling it again.
func (m mutant) apply(source string) string {
	lines := strings.Split(source, "\n")
	start := slices.Index(lines, "// ---- wgsl/"+m.File+".wgsl")
	if start < 0 || !calls(source, m.Function) {
		return source
	}
	file := lines[start+1:]
	if end := slices.IndexFunc(file, fileStart.MatchString); end >= 0 {
		file = file[:end]
	}
	for n, i := range m.find(file) {
		if n%m.Twins == m.Nth {
			file[i] = m.New
		}
	}
	return strings.Join(lines, "\n")
}

func TestMutantReachesEveryUnrolledCopyOfItsLineAlone(t *testing.T) {
	const text = `//! import entry/thread
fn unused() {
    booked += 1u;
}

fn run() {
    for (var j = 0u; j < 3u; j++) { // unroll
        booked += 1u;
        booked += 1u;
    }
}
`
	sourceOf := func(text string) string {
		source, err := kernel.New(kernel.Recipe{Name: "test", File: "test", Text: text}).Source()
		require.NoError(t, err)
		return source
	}
	second := mutant{File: "test", Function: "run", Old: "        booked += 1u;", New: "        {}", Nth: 1, Twins: 2}
	require.Equal(t, sourceOf(strings.Replace(text, "booked += 1u;\n    }", "{}\n    }", 1)), second.apply(sourceOf(text)))

	unused := mutant{File: "test", Function: "unused", Old: "    booked += 1u;", New: "    {}", Twins: 1}
	require.Equal(t, sourceOf(text), unused.apply(sourceOf(text)))
}
