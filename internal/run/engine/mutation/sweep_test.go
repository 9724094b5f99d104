package mutation

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

var (
	allFlag   = flag.Bool("all", false, "try all mutants, not a sample")
	onlyFlag  = flag.String("only", "", "with -all, a regular expression for the mutants' names")
	shardFlag = flag.String("shard", "0/1", "with -all, I/N takes every N-th mutant from the I-th on")
	fromFlag  = flag.Int("from", 0, "with -all, the number of mutants to pass over, to resume a sweep")
	stopFlag  = flag.Duration("stop-after", 0, "start no mutant after this time")
)

// sampleSize is the number of mutants that a plain `go test` tries.
const sampleSize = 10

// sweep tries mutants, one at a time.
type sweep struct {
	info  gpu.Info
	child child
	// limits has the time limit of each probe that has passed with no mutant.
	limits  map[string]time.Duration
	sources map[string][]string // of each probe's kernels
}

// needWideSoftware skips a test unless this is the round of the suite on a software adapter in
// the wide arithmetic. Probes choose their own arithmetic, so one round is enough.
func needWideSoftware(t *testing.T) gpu.Info {
	if info := testenv.Adapter(t).Info(); info.Kind != device.Software || !testenv.Target(t).Wide {
		t.Skip("mutants run only on a software adapter, in the wide arithmetic")
	}
	config, err := software()
	require.NoError(t, err)
	return config.Info
}

func newSweep(t *testing.T) *sweep {
	s := &sweep{info: needWideSoftware(t), limits: map[string]time.Duration{}, sources: map[string][]string{}}
	t.Cleanup(s.child.stop)
	return s
}

// reaches reports whether a mutant changes any kernel of a probe.
func (s *sweep) reaches(t *testing.T, m mutant, name string) bool {
	if p := probes[name]; s.sources[name] == nil {
		kernels, err := engine.Kernels(p.load().shape, p.target(s.info), cmp.Or(p.method, program.Auto))
		require.NoError(t, err)
		for _, k := range kernels {
			source, err := k.Source()
			require.NoError(t, err)
			if !strings.HasPrefix(k.Name, "power-") || strings.Contains(k.Name, p.multiplier) {
				s.sources[name] = append(s.sources[name], source)
			}
		}
	}
	return slices.ContainsFunc(s.sources[name], func(source string) bool { return m.apply(source) != source })
}

// limit returns a probe's time limit. First the probe must pass with no mutant, since otherwise
// every mutant would seem to be caught.
func (s *sweep) limit(t *testing.T, name string) time.Duration {
	const (
		unmutated = 5 * time.Minute
		compiling = 20 * time.Second // the driver may have had the unmutated kernels in its cache
		slack     = 3
	)
	if s.limits[name] == 0 {
		start := time.Now()
		require.Equal(t, verdict{Outcome: unchanged}, s.child.try(t, request{Probe: name}, unmutated), "%s with no mutant", name)
		s.limits[name] = compiling + slack*time.Since(start)
	}
	return s.limits[name]
}

// try returns a mutant's outcome, and that of each trial. One probe's catch says nothing about the
// next, which has its own test. Only an endless test ends the series, for the time that it takes.
func (s *sweep) try(t *testing.T, m mutant) (worst outcome, trials []string) {
	for _, name := range strings.Fields(probesOfFile[m.File]) {
		if !s.reaches(t, m, name) {
			continue
		}
		v := s.child.try(t, request{m, name}, s.limit(t, name))
		if v.Outcome == endless || v.Outcome == refused { // the machine may only have been busy
			v = s.child.try(t, request{m, name}, 2*s.limit(t, name))
		}
		if v.Outcome == escaped || v.Outcome == broken {
			assert.Fail(t, m.String(), "%s in %s: %s", v.Outcome, name, v.Reason)
		}
		worst, trials = max(worst, v.Outcome), append(trials, name+"="+v.Outcome.String())
		if v.Outcome == invalid || v.Outcome == endless {
			break
		}
	}
	return worst, trials
}

// chosen returns the mutants that the flags ask for.
func chosen(t *testing.T, all []mutant) (some []mutant) {
	if !*allFlag {
		return slices.SortedStableFunc(slices.Values(all), byHash)[:sampleSize]
	}
	only, err := regexp.Compile(*onlyFlag)
	require.NoError(t, err)
	var shard, shards int
	_, err = fmt.Sscanf(*shardFlag, "%d/%d", &shard, &shards)
	require.NoError(t, err)
	require.True(t, 0 <= shard && shard < shards, "-shard is I/N, with 0 <= I < N")
	for i, m := range all {
		if i%shards == shard && only.MatchString(m.name()) {
			some = append(some, m)
		}
	}
	require.Less(t, *fromFlag, len(some), "no mutant is left")
	return some[*fromFlag:]
}

func TestSweep(t *testing.T) {
	s, all, start := newSweep(t), allMutants(t), time.Now()
	outcomes := map[mutant]outcome{}
	for _, m := range chosen(t, all) {
		if *stopFlag > 0 && time.Since(start) > *stopFlag {
			break
		}
		began := time.Now()
		worst, trials := s.try(t, m)
		outcomes[m] = worst
		t.Logf("%v %v %v %.1fs", worst, m, trials, time.Since(began).Seconds())
	}
	t.Log("\n" + counts(all, outcomes))
}

// counts returns a table of the outcomes, by folder.
func counts(all []mutant, outcomes map[mutant]outcome) string {
	columns := []string{"exist", "tried"}
	for o := range broken {
		columns = append(columns, o.String())
	}
	rows := map[string]map[string]int{}
	for _, m := range all {
		for _, row := range []string{path.Dir(m.File) + "/", "(all)"} {
			if rows[row] == nil {
				rows[row] = map[string]int{}
			}
			rows[row]["exist"]++
			if o, tried := outcomes[m]; tried {
				rows[row]["tried"]++
				rows[row][o.String()]++
			}
		}
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintf(table, "\t%s\t\n", strings.Join(columns, "\t"))
	for _, row := range slices.Sorted(maps.Keys(rows)) {
		_, _ = fmt.Fprintf(table, "%s\t", row)
		for _, column := range columns {
			_, _ = fmt.Fprintf(table, "%d\t", rows[row][column])
		}
		_, _ = fmt.Fprintln(table)
	}
	_ = table.Flush()
	return text.String()
}

func TestEveryProductionFileHasProbes(t *testing.T) {
	// These give no result to any call.
	forBenchmarks := regexp.MustCompile(`^bench/|^rns/multiplications$`)
	files, err := filepath.Glob(testenv.Path(t, "wgsl", "*", "*.wgsl"))
	require.NoError(t, err)
	var production []string
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file)) + "/" + strings.TrimSuffix(filepath.Base(file), ".wgsl")
		if !forBenchmarks.MatchString(name) {
			production = append(production, name)
		}
	}
	require.ElementsMatch(t, production, slices.Collect(maps.Keys(probesOfFile)))
	for file, names := range probesOfFile {
		require.Subset(t, slices.Collect(maps.Keys(probes)), strings.Fields(names), file)
	}
}

func TestEveryProbePassesWithNoMutant(t *testing.T) {
	if !*allFlag {
		t.Skip("a sample checks only the probes that it needs; -all checks the others")
	}
	s := newSweep(t)
	for _, name := range slices.Sorted(maps.Keys(probes)) {
		t.Run(name, func(t *testing.T) { s.limit(t, name) })
	}
}
