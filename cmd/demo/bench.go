package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
)

type benchCmd struct {
	Op      []string      `help:"Operations, such as modexp-2048, modexp-1024-each, rsa-2048-sign, p224-ecdh or p256-verify."`
	Batch   []int         `help:"Batch sizes. The default is 1 and a large one; 0 also means a large one."`
	JSON    bool          `name:"json" help:"Print a JSON line for each measurement."`
	Peers   bool          `default:"true" negatable:"" help:"Time Go's own packages, and OpenSSL if it is on PATH."`
	Time    time.Duration `default:"400ms" help:"About how long a measurement takes."`
	Profile bool          `help:"Also time each kernel by itself, and the copies."`
	Papers  bool          `xor:"mode" help:"Rerun the tables of the four papers."`
	Timing  int           `xor:"mode" placeholder:"SAMPLES" help:"Test whether kernel times follow secrets, with this many samples (at least 50)."`
	Plot    string        `placeholder:"DIR" help:"Write SVG charts of throughput and latency against batch size here."`

	results []bench.Result
}

var usualOps = []string{"modexp-1024", "modexp-2048", "rsa-2048-sign", "rsa-2048-verify", "p224-ecdh", "p256-sign", "p256-verify", "p256-ecdh"}

func (c *benchCmd) Run(s *session) error {
	if c.Time <= 0 || c.Timing != 0 && c.Timing < 50 || slices.ContainsFunc(c.Batch, func(n int) bool { return n < 0 || n > 1<<26 }) {
		return errors.New("--time must be positive, --timing at least 50, and --batch at most 67108864")
	}
	if err := s.open(); err != nil {
		return err
	}
	// A benchmark of the GPU must not be answered by the CPU.
	meter := &bench.Meter{Device: call.OnAdapter(s.dev), Time: c.Time, Profile: c.Profile}
	if !c.JSON {
		s.printf("%s\n", describe(s.dev.Info()))
	}
	var err error
	switch report := func(r bench.Result) error { return c.report(s, r) }; {
	case c.Timing > 0:
		return c.timing(s, meter)
	case c.Papers:
		err = meter.Papers(s.ctx, report)
	default:
		err = c.operations(s, meter, report)
	}
	if err != nil || c.Plot == "" {
		return err
	}
	paths, err := bench.Plot(c.Plot, c.results)
	s.notice("wrote %d charts to %s (a line needs three batch sizes)", len(paths), c.Plot)
	return err
}

func (c *benchCmd) operations(s *session, meter *bench.Meter, report func(bench.Result) error) error {
	names, batches := c.Op, c.Batch
	if names == nil {
		names = usualOps
	}
	if batches == nil && c.Plot != "" {
		batches = []int{1, 8, 64, 0}
	} else if batches == nil {
		batches = []int{1, 0}
	}
	var ops []bench.Op
	for _, name := range names {
		op, err := bench.Parse(name)
		if err != nil {
			return err
		}
		if c.Op != nil || s.methodSuits(op) {
			ops = append(ops, op)
		}
	}
	for _, op := range ops {
		for i, n := range batches {
			result, workload, err := meter.Measure(s.ctx, op, n)
			if err != nil {
				return err
			}
			results := []bench.Result{result}
			if c.Peers && i == len(batches)-1 {
				results = append(results, meter.Go(op, workload, result.Batch))
				if theirs, ok := meter.OpenSSL(s.ctx, op); ok {
					results = append(results, theirs)
				}
			}
			for _, r := range results {
				if err := report(r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *benchCmd) report(s *session, r bench.Result) error {
	first := len(c.results) == 0 || c.results[len(c.results)-1].Table != r.Table
	if c.results = append(c.results, r); c.JSON {
		return json.NewEncoder(s.stdout).Encode(r)
	}
	const layout = "%-30s %-20s %8v %9s %11s %9s %6s  %s\n"
	if first {
		s.printf("\n%s"+layout, strings.TrimLeft(r.Table+"\n", "\n"), "OPERATION", "METHOD", "BATCH", "OPS/S", "LATENCY", "KERNEL/S", "SHARE", map[bool]string{true: "PUBLISHED", false: "KERNEL"}[c.Papers])
	}
	kernel, share, last := "", "", r.Kernel
	if r.KernelOpsPerS > 0 {
		kernel = bench.Short(r.KernelOpsPerS)
	}
	if r.MultiplierShare > 0 {
		share = fmt.Sprintf("%.0f%%", 100*r.MultiplierShare)
	}
	switch {
	case r.SpeedUp > 0:
		last = fmt.Sprintf("%s (here %sx math/big)", r.Published, bench.Short(r.SpeedUp))
	case c.Papers:
		last = r.Published
	case r.Arith == "cpu":
		last = r.Device
	}
	s.printf(layout, r.Op, r.Method, r.Batch, bench.Short(r.OpsPerS), fmt.Sprintf("%.2f ms", r.LatencyMS), kernel, share, last)
	for _, name := range slices.Sorted(maps.Keys(r.KernelMS)) {
		s.printf("    %-52s %9.3f ms\n", name, r.KernelMS[name])
	}
	return s.stdout.err
}

func (c *benchCmd) timing(s *session, meter *bench.Meter) error {
	const layout = "%-30s %-32s %6v %10v %10v %8v  %s\n"
	if !c.JSON {
		s.printf("\n"+layout, "SECRET", "KERNEL", "BATCH", "FIXED MS", "RANDOM MS", "T", "VERDICT")
	}
	var outcome error
	err := meter.Timing(s.ctx, c.Timing, func(leak bench.Leak) error {
		differs := math.Abs(leak.T) > bench.LeakThreshold
		if differs != leak.Control {
			outcome = errSomeFailed
		}
		if c.JSON {
			return json.NewEncoder(s.stdout).Encode(leak)
		}
		verdict := map[bool]string{true: "differs", false: "no difference seen"}[differs] + map[bool]string{true: " (the control)"}[leak.Control]
		s.printf(layout, leak.Secret, leak.Kernel, leak.Batch, fmt.Sprintf("%.4f", leak.FixedMS), fmt.Sprintf("%.4f", leak.RandomMS), fmt.Sprintf("%.1f", leak.T), verdict)
		return s.stdout.err
	})
	return cmp.Or(err, outcome)
}
