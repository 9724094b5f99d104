package command

import (
	"context"
	"hash"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// grain is how many rows a core parses or formats at a time: enough to hide the cost of
// handing them out.
const grain = 256

// block is consecutive rows that are computed together. Its memory serves a later block too.
type block struct {
	rows   []rows.Row
	items  []item       // one for each row
	out    device.Batch // of the first shape, which is usually the only one
	failed int          // rows that have failed or are not valid
	// done gets one value: nil when every item has its result or its error, or else what ends
	// the command.
	done chan error
}

// parse makes the items, on all cores. It fails only if ctx ends: a bad row fails alone.
func (b *block) parse(ctx context.Context, c *Command, in *rows.Reader) error {
	b.items = slices.Grow(b.items[:0], len(b.rows))[:len(b.rows)]
	parallel.Blocks(len(b.rows), grain, func(lo, hi int) {
		s := &scratch{Finisher: rows.Finisher{Reader: in}, hashers: map[hashName]hash.Hash{}}
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			row, it := &b.rows[i], &b.items[i]
			it.err = parallel.Catch(func() error {
				s.Finish(row)
				if row.Err != nil {
					return row.Err
				}
				return c.parse(row, it, s)
			})
		}
	})
	return context.Cause(ctx)
}

// byShape returns the items that have not failed, in a list for each shape.
func (b *block) byShape() (lists [][]*item) {
	places, latest := map[shape]int{}, -1
	for i := range b.items {
		it := &b.items[i]
		if it.err != nil || it.finished {
			continue
		}
		if latest < 0 || it.shape != lists[latest][0].shape {
			var known bool
			if latest, known = places[it.shape]; !known {
				latest, places[it.shape] = len(lists), len(lists)
				lists = append(lists, nil)
				if latest == 0 { // which is usually the only one
					lists[0] = make([]*item, 0, len(b.items))
				}
			}
		}
		lists[latest] = append(lists[latest], it)
	}
	return lists
}

// run makes one call for each shape. It fails only if a call fails as a whole.
func (b *block) run(ctx context.Context, c *Command) error {
	for k, items := range b.byShape() {
		out := &b.out
		if k > 0 {
			out = new(device.Batch)
		}
		err := c.run(ctx, items[0].shape, items, out)
		if fatal := call.Fatal(err); fatal != nil {
			return fatal
		}
		parallel.Each(len(items), 16*grain, func(i int) {
			it := items[i]
			it.err = device.ItemErr(err, i)
			if it.err == nil && !c.verifies {
				it.result = out.At(i)
			}
		})
	}
	return nil
}

// empty lets go of all that the rows and the items point to.
func (b *block) empty() {
	parallel.Blocks(len(b.rows), 16*grain, func(lo, hi int) {
		clear(b.rows[lo:hi])
		clear(b.items[lo:hi])
	})
}

func (b *block) countFailures() {
	b.failed = 0
	for i := range b.items {
		if b.items[i].err != nil {
			b.failed++
		}
	}
}
