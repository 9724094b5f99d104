package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
)

type benchCmd struct {
	Op      []string      `help:"Operations, such as modexp-2048, modexp-1024-each, rsa-2048-sign, p224-ecdh or p256-verify."`
	Batch   []int         `help:"Batch sizes. The default is 1 and a large one; 0 also means a large one."`
	JSON    bool          `name:"json" help:"Print a JSON line for each measurement."`
	Peers   bool          `default:"true" negatable:"" help:"Time Go's own packages, and OpenSSL if it is on PATH."`
	Time    time.Duration `default:"400ms" help:"About how long a measurement takes."`
	Profile bool          `help:"Also time each kernel by itself, and the copies."`
	Papers  bool          `xor:"mode" help:"Rerun the tables of the four papers."`
	Mixed   bool          `xor:"mode" help:"Measure the delays of 64 goroutines that mix operations and sizes, and cancel some calls."`
	Timing  int           `xor:"mode" placeholder:"SAMPLES" help:"Test whether kernel times follow secrets, with this many samples (at least 50)."`
	Plot    string        `placeholder:"DIR" help:"Write SVG charts of throughput and latency against batch size here."`

	results []bench.Result
}

var usualOps = []string{"modexp-1024", "modexp-2048", "rsa-2048-sign", "rsa-2048-verify", "p224-ecdh", "p256-sign", "p256-verify", "p256-ecdh"}

const (
	leastSamples = 50      // with fewer, Welch's t says little
	largestBatch = 1 << 26 // the inputs alone take gigabytes
	aLargeBatch  = 0       // the meter picks the size
)

func (c *benchCmd) Run(s *session) error {
	tooFewSamples := c.Timing != 0 && c.Timing < leastSamples
	badBatch := slices.ContainsFunc(c.Batch, func(n int) bool { return n < 0 || n > largestBatch })
	if c.Time <= 0 || tooFewSamples || badBatch {
		return fmt.Errorf("--time must be positive, --timing at least %d, and --batch at most %d", leastSamples, largestBatch)
	}
	s.Isolate = cmp.Or(s.Isolate, new(false))
	if err := s.open(); err != nil {
		return err
	}
	defer func() {
		if fault := s.dev.Stats().LastFault; fault != nil && s.ctx.Err() == nil {
			s.notice("the figures may be too low, since the GPU failed at some of the work: %v", fault)
		}
	}()
	// A benchmark of the GPU must not be answered by the CPU.
	meter := &bench.Meter{Device: call.OnAdapter(s.dev), Time: c.Time, Profile: c.Profile}
	if !c.JSON {
		s.printf("%s\n", catalog.Describe(s.dev.Info()))
	}
	if (c.Timing > 0 || c.Mixed) && (c.Plot != "" || c.Profile) {
		s.notice("--plot and --profile do nothing with --timing or --mixed")
	}
	if c.Timing > 0 && (c.Op != nil || c.Batch != nil) {
		s.notice("--op and --batch do nothing with --timing")
	}
	if c.Timing > 0 {
		return c.timing(s, meter)
	}
	if c.Mixed {
		return c.mixed(s, meter)
	}
	var err error
	if c.Papers {
		err = meter.Papers(s.ctx, func(r bench.Result) error { return c.report(s, r) })
	} else {
		err = c.operations(s, meter)
	}
	if err != nil || c.Plot == "" {
		return err
	}
	paths, err := bench.Plot(c.Plot, c.results)
	s.notice("wrote %d charts to %s (a line needs three batch sizes)", len(paths), c.Plot)
	return err
}

// operations measures each operation at each batch size, and its peers after the last.
func (c *benchCmd) operations(s *session, meter *bench.Meter) error {
	ops, err := c.chosenOps(s, usualOps)
	if err != nil {
		return err
	}
	batches := c.chosenBatches()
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
				if err := c.report(s, r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// chosenOps returns the operations of --op, or else the usual ones that suit --method.
func (c *benchCmd) chosenOps(s *session, usual []string) ([]catalog.Op, error) {
	names := c.Op
	if names == nil {
		names = usual
	}
	var ops []catalog.Op
	for _, name := range names {
		op, err := catalog.Parse(name)
		if err != nil {
			return nil, err
		}
		if c.Op != nil || s.methodSuits(op) {
			ops = append(ops, op)
		}
	}
	return ops, nil
}

func (c *benchCmd) chosenBatches() []int {
	switch {
	case c.Batch != nil:
		return c.Batch
	case c.Plot != "":
		return []int{1, 8, 64, aLargeBatch}
	}
	return []int{1, aLargeBatch}
}

const resultLayout = "%-30s %-20s %8v %9s %11s %9s %6s  %s\n"

// report prints a result, and keeps it for the charts.
func (c *benchCmd) report(s *session, r bench.Result) error {
	startsTable := len(c.results) == 0 || c.results[len(c.results)-1].Table != r.Table
	r.Isolated = *s.Isolate && r.Arith != "cpu"
	c.results = append(c.results, r)
	if c.JSON {
		return json.NewEncoder(s.stdout).Encode(r)
	}
	if startsTable {
		c.printHeading(s, r.Table)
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
	s.printf(resultLayout, r.Op, r.Method, r.Batch, bench.Short(r.OpsPerS), fmt.Sprintf("%.2f ms", r.LatencyMS), kernel, share, last)
	for _, name := range slices.Sorted(maps.Keys(r.KernelMS)) {
		s.printf("    %-52s %9.3f ms\n", name, r.KernelMS[name])
	}
	return s.stdout.err
}

func (c *benchCmd) printHeading(s *session, title string) {
	s.printf("\n")
	if title != "" {
		s.printf("%s\n", title)
	}
	last := "KERNEL"
	if c.Papers {
		last = "PUBLISHED"
	}
	s.printf(resultLayout, "OPERATION", "METHOD", "BATCH", "OPS/S", "LATENCY", "KERNEL/S", "SHARE", last)
}

// timing runs the timing test, which passes if the control differs and nothing else does.
func (c *benchCmd) timing(s *session, meter *bench.Meter) error {
	const layout = "%-30s %-32s %6v %10v %10v %8v  %s\n"
	if !c.JSON {
		s.printf("\n"+layout, "SECRET", "KERNEL", "BATCH", "FIXED MS", "RANDOM MS", "T", "VERDICT")
	}
	failed := false
	err := meter.Timing(s.ctx, c.Timing, func(leak bench.Leak) error {
		if leak.Differs() != leak.Control {
			failed = true
		}
		if c.JSON {
			return json.NewEncoder(s.stdout).Encode(leak)
		}
		verdict := "no difference seen"
		if leak.Differs() {
			verdict = "differs"
		}
		if leak.Control {
			verdict += " (the control)"
		}
		fixed, random := fmt.Sprintf("%.4f", leak.FixedMS), fmt.Sprintf("%.4f", leak.RandomMS)
		s.printf(layout, leak.Secret, leak.Kernel, leak.Batch, fixed, random, fmt.Sprintf("%.1f", leak.T), verdict)
		return s.stdout.err
	})
	if err == nil && failed {
		return errSomeFailed
	}
	return err
}
