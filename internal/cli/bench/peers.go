package bench

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup/tool"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// The methods that mark a result as a peer's.
const (
	methodGo      = "go"
	methodOpenSSL = "openssl"
)

// Go times Go's own packages on the first n items of a workload, on all cores, or on one for n = 1.
func (m *Meter) Go(op catalog.Op, w *catalog.Workload, n int) Result {
	threads := min(n, runtime.GOMAXPROCS(0))
	var begun atomic.Int64 // every item is also ended
	start := clock.Now()
	parallel.Each(threads, 1, func(int) {
		for {
			w.Go(int(begun.Add(1)-1) % n)
			if clock.Since(start) >= m.Time {
				return
			}
		}
	})
	return peerResult(op, runtime.Version(), methodGo, threads, float64(begun.Load())/clock.Since(start).Seconds())
}

// peerResult describes a CPU library that works on one item in each of its threads.
func peerResult(op catalog.Op, library, method string, threads int, rate float64) Result {
	return Result{
		Op:        op.Name,
		Device:    fmt.Sprintf("CPU (%s, %d threads)", library, threads),
		Arith:     onCPU,
		Method:    method,
		Batch:     threads,
		OpsPerS:   rate,
		LatencyMS: 1000 * float64(threads) / rate,
	}
}

// opensslTests lists the operations that `openssl speed` has.
var opensslTests = []struct {
	op        *regexp.Regexp
	algorithm string // OpenSSL's name, in which $1 and $2 are the groups of op
	figure    int    // which of the summary's rates, from 0
}{
	{op: regexp.MustCompile(`^(rsa|dsa)-(\d+)-sign$`), algorithm: "$1$2", figure: 0},
	{op: regexp.MustCompile(`^(rsa|dsa)-(\d+)-verify$`), algorithm: "$1$2", figure: 1},
	{op: regexp.MustCompile(`^(p\d+)-sign$`), algorithm: "ecdsa$1", figure: 0},
	{op: regexp.MustCompile(`^(p\d+)-verify$`), algorithm: "ecdsa$1", figure: 1},
	{op: regexp.MustCompile(`^(p\d+)-ecdh$`), algorithm: "ecdh$1", figure: 0},
	{op: regexp.MustCompile(`^ed25519-sign$`), algorithm: "ed25519", figure: 0},
	{op: regexp.MustCompile(`^ed25519-verify$`), algorithm: "ed25519", figure: 1},
	{op: regexp.MustCompile(`^x25519-ecdh$`), algorithm: "ecdhx25519", figure: 0},
}

// OpenSSL runs `openssl speed` on all cores, if it is on PATH and has the operation.
func (m *Meter) OpenSSL(ctx context.Context, op catalog.Op) (Result, bool) {
	for _, test := range opensslTests {
		if test.op.MatchString(op.Name) {
			return opensslResult(ctx, op, test.op.ReplaceAllString(op.Name, test.algorithm), test.figure)
		}
	}
	return Result{}, false
}

// The summary of -mr: "+F2:index:bits:sign:verify" and the like. EdDSA's has the curve's name after the bits.
var opensslSummary = regexp.MustCompile(`(?m)^\+F[2-6]:\d+:\d+:(?:Ed25519:)?([0-9.:]+)\r?$`)

// opensslOutputs holds the output for each algorithm, since one run times signing and verifying.
var opensslOutputs sync.Map

func openssl(ctx context.Context, args ...string) ([]byte, error) {
	return tool.Command{Args: append([]string{"openssl"}, args...)}.Output(ctx)
}

func opensslResult(ctx context.Context, op catalog.Op, algorithm string, figure int) (Result, bool) {
	version, err := openssl(ctx, "version")
	if err != nil {
		return Result{}, false
	}
	threads := runtime.GOMAXPROCS(0)
	output, known := opensslOutputs.Load(algorithm)
	if !known {
		// A run that fails prints no summary.
		output, _ = openssl(ctx, "speed", "-mr", "-seconds", "1", "-multi", strconv.Itoa(threads), algorithm)
		opensslOutputs.Store(algorithm, output)
	}
	summary := opensslSummary.FindSubmatch(output.([]byte))
	if summary == nil {
		return Result{}, false
	}
	figures := strings.Split(string(summary[1]), ":")
	rate, err := strconv.ParseFloat(figures[min(figure, len(figures)-1)], 64)
	if err != nil || rate <= 0 {
		return Result{}, false
	}
	words := append(strings.Fields(string(version)), "?", "?") // "OpenSSL 3.0.13 30 Jan 2024"
	return peerResult(op, words[0]+" "+words[1], methodOpenSSL, threads, rate), true
}
