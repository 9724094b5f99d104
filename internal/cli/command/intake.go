package command

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// intake reads ahead by up to one block.
type intake struct {
	read    atomic.Int64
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
		t.read.Add(1)
	}
	t.changed.Broadcast()
	return t.err == nil
}

// take returns up to limit of the rows that are waiting, or if there are no more, what ended the input.
func (t *intake) take(limit int) ([]rows.Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.rows) == 0 && t.err == nil {
		t.changed.Wait()
	}
	taken := slices.Clone(t.rows[:min(limit, len(t.rows))])
	t.rows = slices.Delete(t.rows, 0, len(taken))
	for i := range taken {
		t.bytes -= taken[i].Size()
	}
	t.changed.Broadcast()
	return taken, t.err
}
