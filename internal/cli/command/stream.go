// Package command turns rows of input into batches, and their results into JSON Lines.
package command

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
)

// Command is one operation on rows.
type Command struct {
	Columns rows.Columns
	output  string // the field of the result
	// parse reads a row, and run computes items that have one group.
	parse func(row *rows.Row, it *item) error
	run   func(ctx context.Context, g group, items []*item, out *device.Batch) error
}

// item is a row on its way through a command.
type item struct {
	group
	key      *key
	operands [3][]byte
	result   []byte
	err      error
}

// A block is the rows that had arrived when there was room for more work, up to these limits.
// They bound the memory, however long the input is. On a slow device blocks are smaller, so
// that output and progress appear steadily.
const (
	blockRows      = 1 << 16
	blockBytes     = 24 << 20
	blockTime      = time.Second
	firstBlockRows = 512
)

type block struct {
	rows  []rows.Row
	items []item
	done  chan error
}

// Summary counts the rows that were written, those of them that failed, and those read so far.
type Summary struct{ Rows, Failed, Read int }

// Stream writes a line of output for each row, in order. Reading, computing and writing
// overlap, and a row is answered without waiting for the next. progress is told of each block.
func (c *Command) Stream(ctx context.Context, in *rows.Reader, out io.Writer, progress func(Summary)) (Summary, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	intake, running := newIntake(ctx, in), make(chan *block, 1)
	var limit atomic.Int64 // rows in a block
	limit.Store(firstBlockRows)
	go func() {
		defer close(running)
		for ctx.Err() == nil {
			b := &block{done: make(chan error, 1)}
			select {
			case running <- b:
			case <-ctx.Done():
				return
			}
			var err error
			if b.rows, err = intake.take(int(limit.Load())); len(b.rows) == 0 {
				b.done <- err
				return
			}
			go func() {
				start := time.Now()
				err := c.compute(ctx, in, b)
				fitting := int64(len(b.rows)) * int64(blockTime) / int64(time.Since(start)+1)
				limit.Store(max(firstBlockRows, min(fitting, 8*limit.Load(), blockRows)))
				b.done <- err
			}()
		}
	}()
	var summary Summary
	var buffers [64][]byte
	for b := range running {
		if err := <-b.done; errors.Is(err, io.EOF) {
			return summary, nil
		} else if err != nil {
			return summary, err
		}
		if err := c.write(out, b, buffers[:], &summary); err != nil {
			return summary, fmt.Errorf("cannot write the output: %w", err)
		}
		summary.Read = int(intake.read.Load())
		progress(summary)
	}
	return summary, context.Cause(ctx)
}

func (c *Command) compute(ctx context.Context, in *rows.Reader, b *block) error {
	b.items = make([]item, len(b.rows))
	parallel.Each(len(b.rows), 256, func(i int) {
		row, it := &b.rows[i], &b.items[i]
		in.Finish(row)
		if it.err = row.Err; it.err == nil {
			it.err = c.parse(row, it)
		}
	})
	groups := map[group][]*item{}
	for i := range b.items {
		if it := &b.items[i]; it.err == nil {
			groups[it.group] = append(groups[it.group], it)
		}
	}
	for g, items := range groups {
		var out device.Batch
		err := c.run(ctx, g, items, &out)
		if fatal := call.Fatal(err); fatal != nil {
			return fatal
		}
		for i, it := range items {
			if it.err = device.ItemErr(err, i); it.err == nil && out.Len() > 0 {
				it.result = out.At(i)
			}
		}
	}
	return nil
}

// write formats a block on all cores, a part at a time.
func (c *Command) write(out io.Writer, b *block, buffers [][]byte, summary *Summary) error {
	const grain = 256
	for start := 0; start < len(b.items); start += grain * len(buffers) {
		count := min(len(b.items)-start, grain*len(buffers))
		parallel.Blocks(count, grain, func(lo, hi int) {
			text := buffers[lo/grain][:0]
			for i := start + lo; i < start+hi; i++ {
				text = c.format(text, &b.rows[i], &b.items[i])
			}
			buffers[lo/grain] = text
		})
		for _, text := range buffers[:(count+grain-1)/grain] {
			if _, err := out.Write(text); err != nil {
				return err
			}
		}
	}
	summary.Rows += len(b.items)
	for i := range b.items {
		if b.items[i].err != nil {
			summary.Failed++
		}
	}
	return nil
}

func (c *Command) format(text []byte, row *rows.Row, it *item) []byte {
	text = append(text, '{')
	if row.ID != "" {
		text = append(append(append(text, `"id":`...), row.ID...), ',')
	}
	switch {
	case c.output == "valid" && (it.err == nil || isInvalid(it.err)):
		text = strconv.AppendBool(append(text, `"valid":`...), it.err == nil)
	case it.err != nil:
		message, _ := json.Marshal(fmt.Sprintf("line %d: %v", row.Line, it.err))
		text = append(append(text, `"error":`...), message...)
	default:
		text = append(append(append(text, '"'), c.output...), `":"`...)
		text = append(hex.AppendEncode(text, it.result), '"')
	}
	return append(text, "}\n"...)
}
