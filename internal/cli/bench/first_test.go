package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// BenchmarkFirstCalls times what a new program gets: Open with default options, and its first calls,
// each on new inputs. Run one operation in a process, with -benchtime 1x.
func BenchmarkFirstCalls(b *testing.B) {
	const calls = 3
	for name, items := range map[string]int{"rsa-2048-sign": 200_000, "modexp-2048": 50_000, "p256-sign": 1_000_000, "ed25519-sign": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			var workloads [calls]*catalog.Workload
			for i := range workloads {
				workloads[i] = workloadOf(b, name, items)
			}

			start := clock.Now()
			dev, err := device.Open(b.Context(), nil)
			require.NoError(b, err)
			defer func() { _ = dev.Close() }()
			b.ReportMetric(milliseconds(clock.Since(start)), "ms-open")
			for i, w := range workloads {
				start = clock.Now()
				require.NoError(b, w.Run(b.Context(), dev))
				b.ReportMetric(milliseconds(clock.Since(start)), fmt.Sprint("ms-call-", i+1))
			}
			for _, w := range workloads {
				require.NoError(b, w.CheckSome())
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
