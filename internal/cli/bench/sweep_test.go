package bench

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// sweptOps returns the catalogue's operations, with their options, in each size class and on each curve.
func sweptOps() (names []string) {
	add := func(prefix string, suffixes ...string) {
		for _, suffix := range suffixes {
			names = append(names, prefix+suffix)
		}
	}
	for _, bits := range []int{256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192} {
		add(fmt.Sprint("modexp-", bits), "", "-each", "-even", "-vartime", "-base", "-exponent", "-exponent-vartime")
		add(fmt.Sprint("modmul-", bits), "", "-each")
		add(fmt.Sprint("modinv-", bits), "", "-each", "-even")
		add(fmt.Sprint("modadd-", bits), "", "-each")
		add(fmt.Sprint("modsub-", bits), "")
	}
	add("mod", "exp-224-nist", "mul-224-nist", "exp-2048-each-even", "exp-2048-each-vartime", "mul-2048-even", "sub-2048-each")
	add("mod", "exp-2048-long", "mul-2048-long", "add-2048-long", "inv-2048-long")
	for _, bits := range []int{1024, 1536, 2048, 3072, 4096, 6144, 8192} {
		add(fmt.Sprint("rsa-", bits), "-sign", "-sign-pss", "-verify", "-verify-pss", "-verify-pss-auto", "-encrypt", "-decrypt", "-raw-public", "-raw-private")
	}
	for _, bits := range []int{2048, 4096} {
		add(fmt.Sprint("rsa-", bits), "-sign-each", "-sign-e31", "-verify-e31", "-sign-unhashed", "-sign-pss-sha512", "-verify-unhashed", "-verify-sha512", "-verify-pss-sha512",
			"-encrypt-sha512-label", "-decrypt-sha512-label")
	}
	for _, bits := range []int{1024, 2048, 3072} {
		add(fmt.Sprint("dsa-", bits), "-sign", "-sign-der", "-sign-deterministic", "-verify", "-verify-der", "-verify-mixed")
	}
	add("", "rsa-2048-verify-pss-sha224", "rsa-3072-verify-pss-sha384", "p224-sign-deterministic-sha224", "p384-sign-deterministic-sha384")
	add("dsa-2048", "-sign-q224", "-verify-q224")
	for _, curve := range []string{"p224", "p256", "p384", "p521", "secp256k1"} {
		add(curve, "-keygen", "-pubkey", "-ecdh", "-ecdh-shared", "-basemult", "-mult", "-add", "-combined", "-combined-shared", "-compress", "-recover")
		add(curve+"-sign", "", "-each", "-der", "-lows", "-recoverable", "-deterministic", "-deterministic-sha512")
		add(curve+"-verify", "", "-der", "-lows", "-recoverable", "-invalid", "-shared", "-compressed")
	}
	for _, curve := range []string{"p224", "p256", "secp256k1"} { // whose square roots differ
		add(curve, "-ecdh-compressed", "-mult-compressed", "-add-compressed", "-combined-compressed")
	}
	add("secp256k1-schnorr", "-pubkey", "-sign", "-sign-each", "-sign-aux", "-sign-long", "-verify", "-verify-shared", "-verify-long")
	add("ed25519", "-keygen", "-pubkey")
	add("ed25519-sign", "", "-key", "-each", "-ctx", "-ph", "-long")
	add("ed25519-verify", "", "-zip215", "-shared", "-ctx", "-ph", "-long")
	add("x25519", "-keygen", "-pubkey", "-ecdh", "-ecdh-shared")
	for _, bits := range []int{256, 512, 1024, 2048} {
		add(fmt.Sprint("prime-", bits), "-test", "-test-random", "-generate")
	}
	return append(names, "prime-256-generate-safe", "rsa-mixed-sign", "rsa-mixed-encrypt", "rsa-mixed-verify", "rsa-1024-keygen", "rsa-1536-keygen", "rsa-2048-keygen", "rsa-3072-keygen")
}

// sweepStep is the ratio of one batch size to the last.
const sweepStep = 16

// BenchmarkSweep looks for cliffs. It times a default device beside Go's own packages on all cores,
// at five batch sizes, and reports the ratio of the two times: above 1, Go is faster. Run it with
// -benchtime 1x. A size is left out if those before it show that it would take seconds.
func BenchmarkSweep(b *testing.B) {
	const tooLong, tooLongToPrepare = 2 * time.Second, 2 * time.Minute
	dev, err := device.Open(b.Context(), nil)
	require.NoError(b, err)
	defer func() { _ = dev.Close() }()
	for _, name := range sweptOps() {
		b.Run(name, func(b *testing.B) {
			op, err := catalog.Parse(name)
			require.NoError(b, err)
			var last, next, preparing time.Duration
			var theirs goTiming
			for n := 1; n <= 1<<16 && next < tooLong && sweepStep*preparing < tooLongToPrepare; n *= sweepStep {
				start := clock.Now()
				w, err := op.Prepare(b.Context(), dev, n)
				require.NoError(b, err)
				if n > 1 { // the first may have to find a key
					preparing = clock.Since(start)
				}
				ours := steadyTime(func() { require.NoError(b, w.Run(b.Context(), dev)) })
				last, next = ours, nextTime(last, ours)
				require.NoError(b, w.CheckSome())
				b.ReportMetric(float64(ours)/float64(theirs.of(w)), fmt.Sprintf("x-go-at-%05d", n))
				b.ReportMetric(milliseconds(ours), fmt.Sprintf("ms-at-%05d", n))
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// nextTime guesses the next batch's time from those of the last two. It grows slowly until a device is full.
func nextTime(before, last time.Duration) time.Duration {
	const steepening = 4
	if before == 0 {
		return last
	}
	return min(sweepStep, steepening*max(last/before, 1)) * last
}

// steadyTime runs f once, which may compile. It then gives the median of three runs, or the first if that is slow.
func steadyTime(f func()) time.Duration {
	const slow = 400 * time.Millisecond // longer than a call waits for a timing in the background
	f()
	var times [3]time.Duration
	for i := range times {
		start := clock.Now()
		f()
		if times[i] = clock.Since(start); times[0] > slow {
			return times[0]
		}
	}
	slices.Sort(times[:])
	return times[1]
}

// goTiming is Go's time for the largest batch that it has run of an operation.
type goTiming struct {
	items int
	took  time.Duration
}

// of returns Go's time for a workload. Once a batch has kept all cores busy for a moment, larger ones are
// taken in proportion.
func (g *goTiming) of(w *catalog.Workload) time.Duration {
	const moment = 10 * time.Millisecond
	if g.items < runtime.GOMAXPROCS(0) || g.took < moment {
		g.items, g.took = w.Items, steadyTime(func() { parallel.Each(w.Items, 1+w.Items/1024, w.Go) })
	}
	return g.took * time.Duration(w.Items) / time.Duration(g.items)
}

func TestTheSweepNamesOperations(t *testing.T) {
	for _, name := range sweptOps() {
		_, err := catalog.Parse(name)
		require.NoError(t, err)
	}
}
