package command

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// grain is how many rows a core parses or formats at a time: enough to hide the cost of
// handing them out.
const grain = 256

// block is consecutive rows that are computed together.
type block struct {
	rows  []rows.Row
	items []item // one for each row
	// done gets one value: nil when every item has its result or its error, or else what ends
	// the command.
	done chan error
}

// parse makes the items, on all cores. It fails only if ctx ends: a bad row fails alone.
func (b *block) parse(ctx context.Context, c *Command, in *rows.Reader) error {
	b.items = make([]item, len(b.rows))
	parallel.Each(len(b.rows), grain, func(i int) {
		if ctx.Err() != nil {
			return // the rows that are left may name large files
		}
		row, it := &b.rows[i], &b.items[i]
		it.err = parallel.Catch(func() error {
			in.Finish(row)
			if row.Err != nil {
				return row.Err
			}
			return c.parse(row, it)
		})
	})
	return context.Cause(ctx)
}

// run makes one call for each shape. It fails only if a call fails as a whole.
func (b *block) run(ctx context.Context, c *Command) error {
	byShape := map[shape][]*item{}
	for i := range b.items {
		it := &b.items[i]
		if it.err == nil {
			byShape[it.shape] = append(byShape[it.shape], it)
		}
	}
	for s, items := range byShape {
		var out device.Batch
		err := c.run(ctx, s, items, &out)
		if fatal := call.Fatal(err); fatal != nil {
			return fatal
		}
		for i, it := range items {
			it.err = device.ItemErr(err, i)
			if it.err == nil && c.output != outputVerdict {
				it.result = out.At(i)
			}
		}
	}
	return nil
}

// failed counts the rows that failed or are not valid.
func (b *block) failed() int {
	count := 0
	for i := range b.items {
		if b.items[i].err != nil {
			count++
		}
	}
	return count
}
