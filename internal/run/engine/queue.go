package engine

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// queue is the GPU with its buffers. Whoever holds the turn owns it.
type queue struct {
	*Config
	turn    chan struct{}
	waiting atomic.Int32
	lost    atomic.Pointer[error]

	steps, uniforms, arena buffer
	slots                  [2]slot // one is filled or drained while the GPU works on the other
	tables                 map[*program.Table]*buffer
	pending                []submission
	free                   time.Time // when the GPU was last seen to finish something
	freeExact              bool
}

type buffer struct {
	handle gpu.Buffer
	size   int
}

func (b *buffer) at(offset, size int) gpu.Range {
	return gpu.Range{Buffer: b.handle, Offset: offset, Size: size}
}

// slot is a pair of staging buffers. Between chunks the upload is mapped, or about to be.
type slot struct {
	upload, download     buffer
	writable, readable   *gpu.Future
	uploaded, downloaded int // bytes that hold a secret job's data
}

type submission struct {
	done    *gpu.Future
	sent    time.Time
	alone   bool // the GPU was idle when it was sent
	observe func(took time.Duration, exact bool)
}

func newQueue(c *Config) *queue {
	return &queue{Config: c, turn: make(chan struct{}, 1), tables: map[*program.Table]*buffer{}}
}

func (q *queue) acquire(ctx context.Context) error {
	q.waiting.Add(1)
	defer q.waiting.Add(-1)
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := q.lostErr(); err != nil {
		q.release()
		return err
	}
	return nil
}

func (q *queue) release() { <-q.turn }

// failed remembers err if it means that the device is lost, and returns it.
func (q *queue) failed(err error) error {
	if errors.Is(err, gpu.ErrLost) {
		q.lost.CompareAndSwap(nil, &err)
	}
	return err
}

func (q *queue) lostErr() error {
	if err := q.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// reserve makes b hold at least size bytes. It grows by powers of two, up to limit.
func (q *queue) reserve(ctx context.Context, b *buffer, usage gpu.Usage, size, limit int) error {
	if size <= b.size {
		return nil
	}
	if err := q.drain(ctx, 0); err != nil { // so that the old buffer is really gone
		return err
	}
	q.discard(b)
	size = max(size, min(1<<bits.Len(uint(size-1)), limit))
	handle, err := q.GPU.NewBuffer(usage, size)
	if err != nil {
		return q.failed(err)
	}
	*b = buffer{handle, size}
	return nil
}

func (q *queue) discard(b *buffer) {
	if b.size > 0 {
		q.GPU.Free(b.handle)
	}
	*b = buffer{}
}

// submit sends commands once at most one submission is ahead of them. That keeps the GPU fed,
// and leaves little to wait for after a cancellation.
func (q *queue) submit(ctx context.Context, commands []gpu.Command, observe func(time.Duration, bool)) error {
	if err := q.drain(ctx, 1); err != nil {
		return err
	}
	sent := time.Now()
	done, err := q.GPU.Submit(commands)
	if err != nil {
		return q.failed(err)
	}
	q.pending = append(q.pending, submission{done, sent, len(q.pending) == 0, observe})
	return nil
}

// drain waits until at most keep submissions are unfinished.
func (q *queue) drain(ctx context.Context, keep int) error {
	return q.until(ctx, func() (bool, error) { return len(q.pending) <= keep, nil })
}

// until polls the GPU until a condition holds. A poll that waits could not be cancelled.
func (q *queue) until(ctx context.Context, condition func() (bool, error)) error {
	const spin = 3 * time.Millisecond // sleeping would add a large share to a short wait
	start := time.Now()
	for polls := 0; ; polls++ {
		if ok, err := condition(); ok || err != nil {
			return q.failed(err)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		waited := time.Since(start)
		switch {
		case waited > q.Patience && time.Since(q.free) > q.Patience && polls > 100:
			return q.failed(fmt.Errorf("%w: a submission has not ended after %v", gpu.ErrLost, q.Patience))
		case polls == 0:
		case waited < spin && !q.Info.Software:
			runtime.Gosched()
		default:
			pause(min(waited/32, time.Millisecond))
		}
		if err := q.poll(polls > 0); err != nil {
			return q.failed(err)
		}
	}
}

// poll retires the submissions that have ended. Their end is known only if we were watching.
func (q *queue) poll(watching bool) error {
	if err := q.GPU.Poll(); err != nil {
		return err
	}
	now, since := time.Now(), q.free
	for retired := 0; len(q.pending) > 0; retired++ {
		s := q.pending[0]
		done, err := s.done.Done()
		if !done {
			break
		}
		q.pending = q.pending[1:]
		if err != nil {
			return err
		}
		if s.observe != nil && retired == 0 && (s.alone || q.freeExact) {
			if s.alone {
				since = s.sent
			}
			s.observe(now.Sub(since), watching)
		}
		q.free, q.freeExact = now, watching
	}
	return nil
}

// mapped waits for a mapping and returns its bytes.
func (q *queue) mapped(ctx context.Context, b *buffer, mapping *gpu.Future) ([]byte, error) {
	if err := q.until(ctx, mapping.Done); err != nil {
		return nil, err
	}
	data, err := q.GPU.Bytes(b.handle)
	return data, q.failed(err)
}

// table returns the buffer that holds t, which it uploads if it is new.
func (q *queue) table(ctx context.Context, t *program.Table) (*buffer, error) {
	if b := q.tables[t]; b != nil {
		return b, nil
	}
	b, data := new(buffer), wordBytes(t.Words)
	if err := q.reserve(ctx, b, gpu.Storage, len(data), 0); err != nil {
		return nil, err
	}
	if err := q.submit(ctx, []gpu.Command{gpu.Write{To: b.at(0, len(data)), Data: data}}, nil); err != nil {
		q.discard(b)
		return nil, err
	}
	q.tables[t] = b
	return b, nil
}

// trimTables drops all tables once they take more than their share of the memory.
func (q *queue) trimTables() {
	total := 0
	for _, b := range q.tables {
		total += b.size
	}
	if total > q.Memory/64 {
		for t, b := range q.tables {
			q.discard(b)
			delete(q.tables, t)
		}
	}
}

// recover wipes and resets everything after a stream has ended early, then gives up the turn.
func (q *queue) recover() {
	defer q.release()
	if q.lostErr() != nil {
		return
	}
	ctx := context.Background()
	var wipes []gpu.Command
	for _, b := range []*buffer{&q.arena, &q.uniforms} {
		if b.size > 0 {
			wipes = append(wipes, gpu.Clear{Range: b.at(0, b.size)})
		}
	}
	wiped := errors.Join(q.submit(ctx, wipes, nil), q.drain(ctx, 0)) == nil
	if q.lostErr() != nil {
		return
	}
	if !wiped { // a job relies on memory that starts at zero
		q.discard(&q.arena)
	}
	for i := range q.slots {
		s := &q.slots[i]
		if s.upload.size > 0 && s.writable == nil {
			s.writable = q.GPU.Map(s.upload.handle, s.upload.size)
		}
		_ = q.wipeSlot(ctx, s)
		q.discard(&s.upload)
		q.discard(&s.download)
		*s = slot{}
	}
}

// wipeSlot overwrites what a secret job left in the staging buffers.
func (q *queue) wipeSlot(ctx context.Context, s *slot) error {
	wipe := func(b *buffer, mapping *gpu.Future, used *int) error {
		if *used == 0 || mapping == nil {
			return nil
		}
		data, err := q.mapped(ctx, b, mapping)
		if err == nil {
			parallel.Blocks(min(*used, len(data)), 256<<10, func(lo, hi int) { clear(data[lo:hi]) })
			*used = 0
		}
		return err
	}
	return errors.Join(wipe(&s.upload, s.writable, &s.uploaded), wipe(&s.download, s.readable, &s.downloaded))
}
