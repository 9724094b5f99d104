package command

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// intake reads ahead by up to one block. A channel would not do: the limit is on bytes as well
// as rows, and all waiting rows are taken at once.
type intake struct {
	read atomic.Int64 // rows so far

	mu      sync.Mutex
	changed sync.Cond
	waiting []rows.Row
	bytes   int   // in waiting
	err     error // what ended the input: io.EOF, a failure, or the end of the context
}

// startIntake reads in until it or ctx ends. Nothing may wait for the goroutine that does so,
// since a read from a terminal or a pipe cannot be cancelled.
func startIntake(ctx context.Context, in *rows.Reader) *intake {
	t := new(intake)
	t.changed.L = &t.mu
	context.AfterFunc(ctx, func() { t.end(context.Cause(ctx)) })
	go func() {
		t.end(parallel.Catch(func() error { return t.fill(in) }))
	}()
	return t
}

// fill adds rows, and returns what ended the input.
func (t *intake) fill(in *rows.Reader) error {
	for {
		row, err := in.Next()
		if err != nil {
			return err
		}
		if err := t.put(row); err != nil {
			return err
		}
	}
}

// put waits for room and adds a row, unless the input has been ended.
func (t *intake) put(row rows.Row) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.err == nil && (len(t.waiting) >= maxBlockRows || t.bytes >= maxBlockBytes) {
		t.changed.Wait()
	}
	if t.err != nil {
		return t.err
	}
	t.waiting = append(t.waiting, row)
	t.bytes += row.Size()
	t.read.Add(1)
	t.changed.Broadcast()
	return nil
}

// end ends the input. Only the first cause counts.
func (t *intake) end(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = cause
	}
	t.changed.Broadcast()
}

// take waits for a row, and returns up to limit of those that have arrived. When all have been
// taken it returns what ended the input.
func (t *intake) take(limit int) ([]rows.Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.waiting) == 0 && t.err == nil {
		t.changed.Wait()
	}
	if len(t.waiting) == 0 {
		return nil, t.err
	}
	taken := slices.Clone(t.waiting[:min(limit, len(t.waiting))])
	t.waiting = slices.Delete(t.waiting, 0, len(taken))
	for i := range taken {
		t.bytes -= taken[i].Size()
	}
	t.changed.Broadcast()
	return taken, nil
}
