package bench

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// BenchmarkWithoutDoubles hides the adapter's 64-bit floats, as the nearest guide to a desktop card,
// whose doubles are slow. Run it with -benchtime 1x. No curve uses doubles, so none is here.
func BenchmarkWithoutDoubles(b *testing.B) {
	name := os.Getenv("PKGPU_TEST_DEVICE")
	adapter, info, err := native.Choice{Hardware: true, Software: name != "", Name: name}.Open()
	if err != nil {
		testenv.Missing(b, err)
	}
	info.Float64 = false
	dev := call.DeviceOf(engine.New(engine.Config{
		Adapter: engine.Adapter{GPU: adapter, Info: info, Target: engine.TargetOf(info, info.Int64), TryPortable: info.Int64 && !info.Software},
	}))
	defer func() { _ = dev.Close() }()
	meter := &Meter{Device: dev, Time: 150 * time.Millisecond}
	for _, name := range []string{"modexp-1024", "modexp-2048", "modexp-4096", "rsa-2048-sign", "rsa-3072-sign", "rsa-4096-sign"} {
		b.Run(name, func(b *testing.B) {
			op, err := catalog.Parse(name)
			require.NoError(b, err)
			result, _, err := meter.Measure(b.Context(), op, 0)
			require.NoError(b, err)
			require.NotContains(b, result.Kernel, "f64")
			b.Logf("%d items on %s", result.Batch, result.Kernel)
			b.ReportMetric(result.OpsPerS, "ops/s")
			b.ReportMetric(0, "ns/op")
		})
	}
}
