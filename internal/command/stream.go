// Package command turns rows of input into batches, and their results into JSON Lines.
package command

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/batch"
	"github.com/pkgpu/pkgpu/internal/parallel"
	"github.com/pkgpu/pkgpu/internal/rows"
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
// They bound the memory, however long the input is.
const (
	blockRows  = 1 << 16
	blockBytes = 24 << 20
)

type block struct {
	rows  []rows.Row
	items []item
	done  chan error
}

// Summary counts the rows that were written.
type Summary struct{ Rows, Failed int }

// Stream writes a line of output for each row, in order. Reading, computing and writing
// overlap, and a row is answered without waiting for the next. progress is told of each block.
func (c *Command) Stream(ctx context.Context, in *rows.Reader, out io.Writer, progress func(Summary)) (Summary, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	intake, running := newIntake(ctx, in), make(chan *block, 1)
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
			if b.rows, err = intake.take(); len(b.rows) == 0 {
				b.done <- err
				return
			}
			go func() { b.done <- c.compute(ctx, in, b) }()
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
		if fatal := batch.Fatal(err); fatal != nil {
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

// intake reads ahead by up to one block.
type intake struct {
	mu      sync.Mutex
	changed sync.Cond
	rows    []rows.Row
	bytes   int
	err     error // what ended the input
}

func newIntake(ctx context.Context, in *rows.Reader) *intake {
	t := new(intake)
	t.changed.L = &t.mu
	context.AfterFunc(ctx, func() { t.put(rows.Row{}, context.Cause(ctx)) })
	go func() {
		for t.put(in.Next()) {
		}
	}()
	return t
}

// put adds a row or ends the input, and reports whether to read on.
func (t *intake) put(row rows.Row, err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for err == nil && t.err == nil && (len(t.rows) >= blockRows || t.bytes >= blockBytes) {
		t.changed.Wait()
	}
	if t.err = cmp.Or(t.err, err); t.err == nil {
		t.rows, t.bytes = append(t.rows, row), t.bytes+row.Size()
	}
	t.changed.Broadcast()
	return t.err == nil
}

// take returns the rows that are waiting, or if there are no more, what ended the input.
func (t *intake) take() ([]rows.Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.rows) == 0 && t.err == nil {
		t.changed.Wait()
	}
	taken := t.rows
	t.rows, t.bytes = make([]rows.Row, 0, len(taken)), 0
	t.changed.Broadcast()
	return taken, t.err
}
