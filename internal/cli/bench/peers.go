package bench

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Go times Go's own packages on the first n items of a workload, on all cores, or on one for n = 1.
func (m *Meter) Go(op Op, w *Workload, n int) Result {
	threads := min(n, runtime.GOMAXPROCS(0))
	var done atomic.Int64
	var workers sync.WaitGroup
	start := time.Now()
	for thread := range threads {
		workers.Go(func() {
			for i := thread; i == thread || time.Since(start) < m.Time; i += threads {
				w.Go(i % n)
				done.Add(1)
			}
		})
	}
	workers.Wait()
	return peerResult(op, runtime.Version(), "go", threads, float64(done.Load())/time.Since(start).Seconds())
}

// peerResult describes a CPU library that works on one item in each of its threads.
func peerResult(op Op, name, method string, threads int, rate float64) Result {
	return Result{Op: op.Name, Device: fmt.Sprintf("CPU (%s, %d threads)", name, threads), Arith: "cpu", Method: method,
		Batch: threads, OpsPerS: rate, LatencyMS: 1000 * float64(threads) / rate}
}

// opensslTest names an algorithm of `openssl speed`, and which of its figures to take.
type opensslTest struct{ algorithm, kind string }

// The summary of -mr: "+F2:index:bits:sign:verify" and the like, or "Got: +F2:…" from each process.
var opensslLine = regexp.MustCompile(`(?m)^\+F[2-5]:\d+:\d+:([0-9.:]+)\r?$`)

var opensslOutputs sync.Map

// OpenSSL runs `openssl speed` on all cores, if it is on PATH and has the operation.
func (m *Meter) OpenSSL(ctx context.Context, op Op) (Result, bool) {
	column := map[string]int{"sign": 1, "ecdh": 1, "verify": 2}[op.openssl.kind]
	version, err := exec.CommandContext(ctx, "openssl", "version").Output()
	if err != nil || column == 0 || op.openssl.algorithm == "" {
		return Result{}, false
	}
	threads := runtime.GOMAXPROCS(0)
	output, known := opensslOutputs.Load(op.openssl.algorithm)
	if !known {
		output, _ = exec.CommandContext(ctx, "openssl", "speed", "-mr", "-seconds", "1", "-multi", strconv.Itoa(threads), op.openssl.algorithm).Output()
		opensslOutputs.Store(op.openssl.algorithm, output)
	}
	match := opensslLine.FindSubmatch(output.([]byte))
	if match == nil {
		return Result{}, false
	}
	figures := strings.Split(string(match[1]), ":")
	rate, err := strconv.ParseFloat(figures[min(column, len(figures))-1], 64)
	name := strings.Fields(string(version) + " ? ?")
	return peerResult(op, name[0]+" "+name[1], "openssl", threads, rate), err == nil && rate > 0
}
