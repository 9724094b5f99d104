package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// chores is the work that no call waits for: compiling, testing and timing variants that might be
// faster. One chore runs at a time, so that they disturb neither each other nor the calls much.
type chores struct {
	turn         chan struct{}
	begun, ended atomic.Int64 // calls
	hurrying     atomic.Int32 // while not 0, there are no rests
}

// A chore that may have kept a call from the GPU is followed by a rest of 15 times its length. So
// calls lose a sixteenth of their time at most.
const (
	restFactor  = 15
	longestRest = 30 * time.Second
)

// noteCall notes a call in progress, until end is called.
func (c *chores) noteCall() (end func()) {
	c.begun.Add(1)
	return func() { c.ended.Add(1) }
}

// onHost does a chore in its turn.
func (c *chores) onHost(ctx context.Context, chore func() error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
		return chore()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// onGPU does a chore in its turn, and then rests if any call was in progress meanwhile.
func (c *chores) onGPU(ctx context.Context, chore func() error) error {
	return c.onHost(ctx, func() error {
		endedBefore, start := c.ended.Load(), clock.Now()
		err := chore()
		if c.begun.Load() > endedBefore {
			c.rest(ctx, min(restFactor*clock.Since(start), longestRest))
		}
		return err
	})
}

func (c *chores) rest(ctx context.Context, length time.Duration) {
	const nap = 100 * time.Millisecond
	for ; length > 0 && c.hurrying.Load() == 0 && ctx.Err() == nil; length -= nap {
		select {
		case <-time.After(min(length, nap)):
		case <-ctx.Done():
		}
	}
}
