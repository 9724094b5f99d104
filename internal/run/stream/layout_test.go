package stream

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func TestTheStrideHoldsEveryThreadsItem(t *testing.T) {
	for _, c := range []struct{ group, lanes int }{{64, 1}, {64, 4}, {30, 3}, {30, 6}, {148, 37}, {128, 1}} {
		step := program.Step{Kernel: &kernel.Kernel{Recipe: kernel.Recipe{Group: c.group}}, Lanes: c.lanes}
		p := &program.Program{Steps: []program.Step{step}}
		for count := 1; count < 2000; count++ {
			lastThread := new(running).grid(&step, &chunk{layout: layout{count: count}}).x*c.group - 1
			require.Less(t, lastThread/c.lanes, newLayout(p, count).stride, "%+v, %d items", c, count)
		}
	}
}
