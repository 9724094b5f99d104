package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
)

// largestMixed is the largest batch of the mixed load. Slower devices need long just to make the inputs.
var largestMixed = map[device.Kind]int{device.Hardware: 50_000, device.CPU: 1000, device.Software: 64}

// A load lasts long enough for a 99th percentile, and a bulk call for many submissions.
const loadTimes, bulkFactor = 25, 10

// mixed measures the delays of calls that compete. The mixed load runs on the device as a program
// would get it, so under auto the CPU takes its share.
func (c *benchCmd) mixed(s *session, meter *bench.Meter) error {
	ops, err := c.chosenOps(s, bench.MixedOps)
	if err != nil {
		return err
	}
	largest := cmp.Or(slices.Max(append(c.Batch, aLargeBatch)), largestMixed[s.dev.Info().Kind])
	mixed, err := meter.Mixed(s.ctx, s.dev, ops, largest, loadTimes*c.Time)
	if err != nil {
		return err
	}
	beside, err := meter.BesideBulk(s.ctx, ops[0], min(bulkFactor*largest, largestBatch), loadTimes*c.Time)
	if err != nil {
		return err
	}
	if c.JSON {
		return cmp.Or(json.NewEncoder(s.stdout).Encode(mixed), json.NewEncoder(s.stdout).Encode(beside))
	}
	const layout = "%-28s %8v %9s %24s %20s %18s\n"
	s.printf("\n"+layout, "LOAD", "CALLS", "ITEMS/S", "SMALL CALL: MEDIAN, P99", "CANCEL: MEDIAN, P99", "MIB: INPUTS, PEAK")
	for _, l := range []bench.Load{mixed, beside} {
		s.printf(layout, l.Load, l.Calls, bench.Short(l.ItemsPerS), delays(l.Small), delays(l.Cancel), fmt.Sprintf("%d, %d", l.InputsMiB, l.PeakMiB))
	}
	return s.stdout.err
}

func delays(d bench.Delays) string {
	if d.Count == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f, %.1f ms", d.MedianMS, d.P99MS)
}
