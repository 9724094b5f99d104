package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// A block is the rows that had arrived when there was room for more work, up to these limits.
const (
	// These two bound the memory, however long the input is, and leave enough to fill a GPU. One
	// read of the input may go past them.
	maxBlockRows  = 1 << 16
	maxBlockBytes = 24 << 20
	// On a slow device a block has the rows of about blockTime, so that output and progress
	// appear steadily. The speed is unknown at first, so blocks start small. A small block
	// tells little about a large one, so they grow by a bounded factor.
	blockTime      = time.Second
	firstBlockRows = 512
	maxBlockGrowth = 8
	// mostBlocks exist: one at write, those in the queue, and one that waits for its place there.
	queuedBlocks = 3
	mostBlocks   = queuedBlocks + 2
)

// Summary counts the rows that were written, those of them that failed, and those read so far.
type Summary struct{ Rows, Failed, Read int }

// pipeline is one call of Stream. It has four stages:
//
//	intake → dispatch → compute, a goroutine for each block → write
//
// An error of the input or of a block travels in that block, and write returns it in its turn.
// So every row before the error is answered, and none after it.
type pipeline struct {
	command *Command
	in      *rows.Reader
	intake  *intake
	stages  *errgroup.Group
	// queue has the blocks in input order. Each has stretches in which it keeps only one core busy,
	// or only the device, and the others fill those.
	queue     chan *block
	written   chan *block  // to be used again
	blockRows atomic.Int64 // the limit for the next block
	files     fileBytes
	summary   Summary
}

// Stream writes a line of output for each row, in order. Reading, computing and writing
// overlap, and a row is answered without waiting for the next. progress is told of each block.
// When Stream returns it no longer uses the device or out, but may still be waiting to read in.
func (c *Command) Stream(ctx context.Context, in *rows.Reader, out io.Writer, progress func(Summary)) (Summary, error) {
	stages, ctx := errgroup.WithContext(ctx)
	p := &pipeline{command: c, in: in, intake: startIntake(ctx, in), stages: stages,
		queue: make(chan *block, queuedBlocks), written: make(chan *block, mostBlocks)}
	p.blockRows.Store(firstBlockRows)
	p.start(func() error { return p.dispatch(ctx) })
	p.start(func() error { return p.write(ctx, out, progress) })
	err := stages.Wait()
	return p.summary, err
}

// start runs a stage on a goroutine of its own. Its error or panic stops the others.
func (p *pipeline) start(stage func() error) {
	p.stages.Go(func() error { return parallel.Catch(stage) })
}

// dispatch queues blocks and starts their computation. The last block has no rows, and its
// error is what ended the input.
func (p *pipeline) dispatch(ctx context.Context) error {
	for {
		// A block gets its place first and its rows second, so that it has all that arrive meanwhile.
		var b *block
		select {
		case b = <-p.written:
		default:
			b = &block{done: make(chan error, 1)}
		}
		select {
		case p.queue <- b:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		var err error
		b.rows, err = p.intake.take(b.rows[:0], int(p.blockRows.Load()))
		if err != nil {
			b.done <- err
			return nil
		}
		p.start(func() error {
			b.done <- parallel.Catch(func() error { return p.compute(ctx, b) })
			return nil
		})
	}
}

// compute computes a block, and sizes the next by the time that it took.
func (p *pipeline) compute(ctx context.Context, b *block) error {
	start := clock.Now()
	if err := b.parse(ctx, p.command, p.in); err != nil {
		return err
	}
	if err := b.readFiles(ctx, p.command, &p.files); err != nil {
		return err
	}
	if err := b.run(ctx, p.command); err != nil {
		return err
	}
	b.countFailures()
	elapsed := max(clock.Since(start), time.Nanosecond) // a coarse clock may give zero
	rowsInBlockTime := int64(len(b.rows)) * int64(blockTime) / int64(elapsed)
	limit := min(rowsInBlockTime, maxBlockGrowth*p.blockRows.Load(), maxBlockRows)
	p.blockRows.Store(max(limit, firstBlockRows))
	return nil
}

// write prints each block when it and all before it are done.
func (p *pipeline) write(ctx context.Context, out io.Writer, progress func(Summary)) error {
	printer := &printer{out: out, command: p.command}
	for {
		b, err := p.nextDone(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := printer.print(b); err != nil {
			return fmt.Errorf("cannot write the output: %w", err)
		}
		if b.failed > 0 {
			printer.remark(b)
		}
		p.summary.Rows += len(b.items)
		p.summary.Failed += b.failed
		p.summary.Read = int(p.intake.read.Load())
		progress(p.summary)
		b.empty()
		p.written <- b
	}
}

// nextDone waits for the oldest block, and returns it and its error.
func (p *pipeline) nextDone(ctx context.Context) (*block, error) {
	var b *block
	select {
	case b = <-p.queue:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case err := <-b.done:
		return b, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
