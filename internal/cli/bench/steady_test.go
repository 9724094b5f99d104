package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// BenchmarkSteadyCalls times a new program with default options that calls without a pause, while
// its variants are timed in the background. Two inversions come first, as other work would.
// Run one operation in a process, with -benchtime 1x. It starts with the timings that earlier runs have stored.
func BenchmarkSteadyCalls(b *testing.B) {
	const length = 10 * time.Second
	for name, items := range map[string]int{"rsa-2048-sign": 200_000, "modexp-4096": 10_000, "p256-sign": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			other, work := workloadOf(b, "modinv-4096", 20_000), workloadOf(b, name, items)
			dev, err := device.Open(b.Context(), nil)
			require.NoError(b, err)
			defer func() { _ = dev.Close() }()
			for range 2 {
				require.NoError(b, other.Run(b.Context(), dev))
			}

			var calls []timedCall
			for start := clock.Now(); clock.Since(start) < length || len(calls) < 2; {
				trace, began := new(engine.Trace), clock.Now()
				require.NoError(b, work.Run(engine.WithTrace(b.Context(), trace), dev))
				calls = append(calls, timedCall{trace.Variant, began.Sub(start), clock.Since(began)})
			}
			require.NoError(b, work.CheckSome())
			reportCalls(b, calls)
		})
	}
}

func workloadOf(b *testing.B, name string, items int) *catalog.Workload {
	op, err := catalog.Parse(name)
	require.NoError(b, err)
	w, err := op.Prepare(b.Context(), testenv.CPU(b), items)
	require.NoError(b, err)
	return w
}

type timedCall struct {
	variant     string
	began, took time.Duration
}

// reportCalls reports on all calls but the first, which compiles. A call's delay is what it took beyond
// the median of its variant's calls.
func reportCalls(b *testing.B, calls []timedCall) {
	last, byVariant := calls[len(calls)-1].variant, map[string][]time.Duration{}
	var reached, total, undelayed time.Duration
	for i, c := range calls[1:] {
		if c.variant != calls[i].variant {
			reached = c.began
		}
		byVariant[c.variant] = append(byVariant[c.variant], c.took)
		total += c.took
	}
	for _, times := range byVariant {
		slices.Sort(times)
		undelayed += times[len(times)/2] * time.Duration(len(times))
	}
	b.Log("the last variant is", last)
	b.ReportMetric(milliseconds(calls[1].took), "ms-call-2")
	b.ReportMetric(milliseconds(total)/float64(len(calls)-1), "ms-mean")
	b.ReportMetric(milliseconds(byVariant[last][len(byVariant[last])/2]), "ms-last-variant")
	b.ReportMetric(reached.Seconds(), "s-to-last-variant")
	b.ReportMetric(100*(1-float64(undelayed)/float64(total)), "%-delay")
	b.ReportMetric(0, "ns/op")
}
