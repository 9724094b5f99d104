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

// fill adds rows, as many at a time as have arrived, and returns what ended the input.
func (t *intake) fill(in *rows.Reader) error {
	var arrived []rows.Row
	var ended error
	pass := func() {
		ended = t.put(arrived)
		arrived = arrived[:0]
	}
	in.BeforeWaiting(pass)
	defer pass()
	for ended == nil {
		var row rows.Row
		if err := in.Next(&row); err != nil {
			return err
		}
		arrived = append(arrived, row)
	}
	return ended
}

// put waits for room and adds rows, unless the input has been ended.
func (t *intake) put(arrived []rows.Row) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.err == nil && (len(t.waiting) >= maxBlockRows || t.bytes >= maxBlockBytes) {
		t.changed.Wait()
	}
	if t.err != nil {
		return t.err
	}
	if need := len(t.waiting) + len(arrived); need > cap(t.waiting) { // append alone would copy a block five times over
		t.waiting = slices.Grow(t.waiting, min(4*need, maxBlockRows+2*len(arrived))-len(t.waiting))
	}
	t.waiting = append(t.waiting, arrived...)
	t.bytes += sizeOf(arrived)
	t.read.Add(int64(len(arrived)))
	t.changed.Broadcast()
	return nil
}

func sizeOf(list []rows.Row) (size int) {
	for i := range list {
		size += list[i].Size
	}
	return size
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

// take waits for a row, and returns up to limit of those that have arrived, in exchange for an empty
// slice. The highest limit takes all. When none are left it returns what ended the input.
func (t *intake) take(taken []rows.Row, limit int) ([]rows.Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.waiting) == 0 && t.err == nil {
		t.changed.Wait()
	}
	if len(t.waiting) == 0 {
		return nil, t.err
	}
	if limit >= min(len(t.waiting), maxBlockRows) { // a copy would hold up the reader, which sets the pace
		taken, t.waiting, t.bytes = t.waiting, taken, 0
	} else {
		taken = append(taken, t.waiting[:limit]...)
		t.waiting = slices.Delete(t.waiting, 0, limit)
		t.bytes -= sizeOf(taken)
	}
	t.changed.Broadcast()
	return taken, nil
}
