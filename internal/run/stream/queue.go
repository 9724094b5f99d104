// Package stream runs a program's items through the GPU: in chunks that fit a bounded amount of
// device memory, in submissions short enough for any watchdog, and with checks that no step was
// missed and no word was damaged. It knows no cryptography.
package stream

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// ErrClosed is returned by work on a closed queue.
var ErrClosed = errors.New("the device is closed")

// Config describes a queue.
type Config struct {
	GPU    gpu.Device
	Info   gpu.Info
	Memory int // bytes of device memory
	// Patience is how long a submission may take before the device is given up.
	Patience time.Duration
}

// Queue is a GPU with its pipelines and buffers. It is safe for concurrent use.
type Queue struct {
	Config
	// cutsLoops is set if the driver may end all loops after 65,535 iterations in a dispatch.
	cutsLoops bool
	lost      atomic.Pointer[error]

	mu        sync.Mutex
	closed    bool
	pipelines map[string]*pipeline

	// Whoever holds the turn owns all below it.
	turn    chan struct{}
	waiting atomic.Int32

	dispatches, uniforms, arena buffer
	staging                     [2]staging // one is filled or drained while the GPU works on the other
	tables                      map[*program.Table]*table
	pending                     []submission
	idle                        time.Time // when the GPU was last seen to finish something
	idleExact                   bool      // and whether we were watching then
}

type submission struct {
	done    *gpu.Future
	sent    time.Time
	alone   bool // the GPU was idle when it was sent
	observe func(took time.Duration, exact bool)
}

// NewQueue takes ownership of a GPU.
func NewQueue(c Config) *Queue {
	return &Queue{Config: c, cutsLoops: c.Info.CutsLoops(), turn: make(chan struct{}, 1),
		pipelines: map[string]*pipeline{}, tables: map[*program.Table]*table{}}
}

// Close releases the GPU, once no stream is running. A compile cannot be interrupted, so if one
// is running the release follows it in the background.
func (q *Queue) Close() {
	q.turn <- struct{}{} // waits for the clean-up after a cancelled stream
	running := q.closePipelines()
	release := func() error {
		for _, compile := range running {
			_ = compile.Wait(context.Background())
		}
		if q.Lost() == nil {
			q.GPU.Close()
		}
		return nil
	}
	if len(running) > 0 {
		parallel.Go(release)
		return
	}
	_ = release()
}

// Lost returns the error with which the device was lost, or nil.
func (q *Queue) Lost() error {
	if err := q.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// failed remembers err if it means that the device is lost, and returns it.
func (q *Queue) failed(err error) error {
	if errors.Is(err, gpu.ErrLost) {
		q.lost.CompareAndSwap(nil, &err)
	}
	return err
}

func (q *Queue) acquire(ctx context.Context) error {
	q.waiting.Add(1)
	defer q.waiting.Add(-1)
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := q.Lost(); err != nil {
		q.release()
		return err
	}
	return nil
}

func (q *Queue) release() { <-q.turn }

// submit sends commands once at most one submission is ahead of them. That keeps the GPU fed,
// and leaves little to wait for after a cancellation.
func (q *Queue) submit(ctx context.Context, commands []gpu.Command, observe func(time.Duration, bool)) error {
	if err := q.drain(ctx, 1); err != nil {
		return err
	}
	sent := time.Now()
	done, err := q.GPU.Submit(commands)
	if err != nil {
		return q.failed(err)
	}
	q.pending = append(q.pending, submission{done: done, sent: sent, alone: len(q.pending) == 0, observe: observe})
	return nil
}

// drain waits until at most keep submissions are unfinished.
func (q *Queue) drain(ctx context.Context, keep int) error {
	return q.until(ctx, func() (bool, error) { return len(q.pending) <= keep, nil })
}

// until polls the GPU until a condition holds. A poll that waits could not be cancelled.
func (q *Queue) until(ctx context.Context, condition func() (bool, error)) error {
	const (
		spin       = 3 * time.Millisecond // sleeping would add a large share to a short wait
		oversleep  = 32                   // a pause adds at most 1/32 to the wait so far
		leastPolls = 100                  // a process that was suspended has not really waited
	)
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
		case waited > q.Patience && time.Since(q.idle) > q.Patience && polls > leastPolls:
			return q.failed(fmt.Errorf("%w: a submission has not ended after %v", gpu.ErrLost, q.Patience))
		case polls == 0:
		case waited < spin && !q.Info.Software:
			runtime.Gosched()
		default:
			pause(min(waited/oversleep, time.Millisecond))
		}
		if err := q.poll(polls > 0); err != nil {
			return q.failed(err)
		}
	}
}

// poll retires the submissions that have ended. Their end is known only if we were watching.
func (q *Queue) poll(watching bool) error {
	if err := q.GPU.Poll(); err != nil {
		return err
	}
	now := time.Now()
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
		// It began when it was sent, or else when the one before it ended.
		began, known := q.idle, q.idleExact && retired == 0
		if s.alone {
			began, known = s.sent, true
		}
		if s.observe != nil && known {
			s.observe(now.Sub(began), watching)
		}
		q.idle, q.idleExact = now, watching
	}
	return nil
}
