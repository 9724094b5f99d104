// Package stream runs a program's items through the GPU: in chunks that fit a bounded amount of
// device memory, in submissions short enough for any watchdog, and with checks that no step was
// missed and no word was damaged. It knows no cryptography.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// ErrClosed is returned by work on a closed queue.
var ErrClosed = errors.New("the device is closed")

var errAbandoned = fmt.Errorf("%w, and did not finish its work", ErrClosed)

// Config describes a queue.
type Config struct {
	GPU    gpu.Device
	Info   gpu.Info
	Memory int // bytes of device memory
	// Patience is how long a submission may take before the device is given up.
	Patience time.Duration
	// ClosePatience, if not 0, is how long Close waits for a stream before it abandons the device.
	ClosePatience time.Duration
	// OnLoss, if set, hears of the device's loss, once. It must not wait for the queue.
	OnLoss func(error)
}

// Queue is a GPU with its pipelines and buffers. It is safe for concurrent use.
type Queue struct {
	Config
	// cutsLoops is set if the driver may end all loops after 65,535 iterations in a dispatch.
	cutsLoops bool
	ended     atomic.Pointer[error]

	mu        sync.Mutex
	pipelines map[string]*pipeline

	mainBay, expressBay *bay
	// The streams that wait for the main bay, and those that have the express bay or wait for it.
	waiting, overtaking atomic.Int32

	// Whoever holds the turn owns the GPU, and all below.
	turn      chan struct{}
	longSlice time.Duration
	hurried   *clock.Instant // when a caller last took the express bay
	released  bool
	pending   []submission
	idle      clock.Instant // when the GPU was last seen to finish something
	idleExact bool          // and whether we were watching then
}

type submission struct {
	done    *gpu.Future
	sent    clock.Instant
	alone   bool // the GPU was idle when it was sent
	observe func(took time.Duration, exact bool)
}

// NewQueue takes ownership of a GPU.
func NewQueue(c Config) *Queue {
	return &Queue{Config: c, cutsLoops: c.Info.CutsLoops(), turn: make(chan struct{}, 1), longSlice: sliceFor(c.Info),
		pipelines: map[string]*pipeline{}, mainBay: newBay(c.Memory), expressBay: newBay(c.Memory / expressShare)}
}

// Close releases the GPU once the streams that have a bay let go of it, or have cleaned up after
// their cancellation. Later streams fail. It may be called many times.
func (q *Queue) Close() {
	if q.ClosePatience > 0 {
		giveUp := time.AfterFunc(q.ClosePatience, func() { q.ended.CompareAndSwap(nil, &errAbandoned) })
		defer giveUp.Stop()
	}
	defer q.alone()()
	if q.released {
		return
	}
	q.released = true
	if q.ended.CompareAndSwap(nil, &ErrClosed) {
		q.GPU.Close()
		return
	}
	q.GPU.Abandon()
}

// Ended returns the error with which the device was lost or closed, or nil.
func (q *Queue) Ended() error {
	if err := q.ended.Load(); err != nil {
		return *err
	}
	return nil
}

// GiveUp ends the use of a device that still answers, but wrongly, or that is known to be lost.
func (q *Queue) GiveUp(reason error) { _ = q.failed(gpu.Lost(reason)) }

// failed remembers err if it means that the device is lost, and returns it.
func (q *Queue) failed(err error) error {
	if errors.Is(err, gpu.ErrLost) && q.ended.CompareAndSwap(nil, &err) && q.OnLoss != nil {
		q.OnLoss(err)
	}
	return err
}

// makeRoom waits until at most one submission would be ahead of the next. That keeps the GPU fed,
// and leaves little to wait for after a cancellation.
func (q *Queue) makeRoom(ctx context.Context) error {
	if q.Info.BlocksInSubmit() { // where no cancellation could end the wait
		return q.drain(ctx, 0)
	}
	return q.drain(ctx, 1)
}

// submit sends commands once there is room for them.
func (q *Queue) submit(ctx context.Context, commands []gpu.Command, observe func(time.Duration, bool)) error {
	if err := q.makeRoom(ctx); err != nil {
		return err
	}
	sent := clock.Now()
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

// until polls the GPU until a condition holds, or nothing has ended for too long.
func (q *Queue) until(ctx context.Context, condition func() (bool, error)) error {
	wait, unfinished := clock.Begin(), len(q.pending)
	for polls := 0; ; polls++ {
		if ok, err := condition(); ok || err != nil {
			return q.failed(err)
		}
		if err := cmp.Or(context.Cause(ctx), q.Ended()); err != nil {
			return err
		}
		if len(q.pending) < unfinished {
			wait, unfinished = clock.Begin(), len(q.pending)
		}
		if wait.Look() > q.Patience {
			return q.failed(fmt.Errorf("%w: a submission has not ended after %v", gpu.ErrLost, q.Patience))
		}
		if polls > 0 {
			q.GPU.Pause()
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
	now := clock.Now()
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
