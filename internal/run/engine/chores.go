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

	// Whoever holds the turn owns these: the GPU's time that chores have taken from calls since
	// the last rest, when that rest ended, and the share that the present chore may take.
	taken  time.Duration
	rested clock.Instant
	share  int
}

// Chores rest until the time that they took from calls is a sixteenth of all that has passed, or half of
// that if there is little left to gain. They do so between two chores, so that a short process finishes
// one, and within one only if that is long.
const (
	choreShare    = 16
	refiningShare = 32
	longestBurst  = 400 * time.Millisecond
	longestRest   = 30 * time.Second
	// handover is what a call loses besides a chore's run: it finishes its chunks, and then starts
	// with one whose encoding is not hidden.
	handover = 5 * time.Millisecond
)

// noteCall notes a call in progress, until end is called.
func (c *chores) noteCall() (end func()) {
	c.begun.Add(1)
	return func() { c.ended.Add(1) }
}

// inTurn does a chore in its turn.
func (c *chores) inTurn(ctx context.Context, chore func() error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
		return chore()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// afterRest does a chore on the GPU in its turn, after the rest that is due. Its runs go through [chores.charge].
func (c *chores) afterRest(ctx context.Context, share int, chore func() error) error {
	return c.inTurn(ctx, func() error {
		c.share = share
		c.rest(ctx)
		return chore()
	})
}

// charge counts a use of the GPU by the chore that has the turn, if any call was in progress meanwhile.
// The use returns how long it had the GPU, since its wait for that has cost nobody anything.
func (c *chores) charge(ctx context.Context, use func() (time.Duration, error)) error {
	if c.taken > longestBurst {
		c.rest(ctx)
	}
	endedBefore := c.ended.Load()
	took, err := use()
	if c.begun.Load() > endedBefore {
		c.taken += min(took, longestRest) + handover
	}
	return err
}

func (c *chores) rest(ctx context.Context) {
	c.sleep(ctx, min(time.Duration(c.share)*c.taken-clock.Since(c.rested), longestRest))
	c.taken, c.rested = 0, clock.Now()
}

// nap is how long a wait may take to notice that its reason has gone.
const nap = 100 * time.Millisecond

// sleep waits, unless or until someone is in a hurry.
func (c *chores) sleep(ctx context.Context, length time.Duration) {
	for ; length > 0 && c.hurrying.Load() == 0 && ctx.Err() == nil; length -= nap {
		select {
		case <-time.After(min(length, nap)):
		case <-ctx.Done():
		}
	}
}
