package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// The back-off. The first loss is mended at once. Each further one doubles the delay, since work
// that resets a GPU freezes the user's screen every time.
const (
	firstDelay      = 100 * time.Millisecond
	longestDelay    = time.Minute
	delayAfterNoGPU = 2 * time.Second
	// forcedDelay is the longest for a call that has no CPU to fall back on.
	forcedDelay = time.Second
	// healthyAge is how long a link must last to end the back-off.
	healthyAge = 30 * time.Second
)

// worthOpening is the CPU's work after which a deferred adapter is opened. It is a tenth of what
// opening takes, so a short job never pays for that, and a long one is hardly delayed.
const worthOpening = 30 * time.Millisecond

// recovery replaces a lost link. It acts only when a call wants the GPU, so an idle program
// starts nothing.
type recovery struct {
	reopen func(context.Context) (Adapter, error) // nil if a loss is final
	hurry  chan struct{}                          // ends a delay after forcedDelay

	mu      sync.Mutex
	attempt *parallel.Promise // the latest
	// deferred opens the first adapter, and is nil once that has been tried. Until then the CPU has
	// spent `demand` on work that a GPU might have done.
	deferred func(context.Context) (Adapter, error)
	demand   time.Duration
	// These belong to the attempt that is running.
	delay    time.Duration
	replaced *Link
}

// working returns the link if it works. Otherwise it starts to replace it, if that can be done,
// and returns the attempt.
func (e *Engine) working() (*Link, *parallel.Promise) {
	r := &e.recovery
	r.mu.Lock()
	defer r.mu.Unlock()
	ended := true
	if r.attempt != nil {
		ended, _ = r.attempt.Done()
	}
	l := e.Link() // which an attempt sets before it ends
	switch {
	case l != nil && l.Queue.Ended() == nil:
		return l, nil
	case l != nil && r.reopen == nil:
		return nil, nil
	case l == nil && errors.Is(e.NoGPU(), gpu.ErrNoAdapter): // on a machine without a GPU, none will come
	case r.reopen != nil && ended && r.deferred == nil:
		r.attempt = e.background(func(ctx context.Context) error { return e.replace(ctx, l) })
	}
	return nil, r.attempt
}

// expectsAdapter reports whether the first adapter is deferred, or is being opened.
func (e *Engine) expectsAdapter() bool {
	e.recovery.mu.Lock()
	defer e.recovery.mu.Unlock()
	begun := e.recovery.deferred != nil || e.recovery.attempt != nil
	return begun && e.Link() == nil && e.NoGPU() == nil
}

// noteDemand notes work for a deferred adapter, and starts to open that once there has been enough.
func (e *Engine) noteDemand(work time.Duration) {
	r := &e.recovery
	r.mu.Lock()
	defer r.mu.Unlock()
	r.demand += work
	if open := r.deferred; open != nil && r.demand >= worthOpening {
		r.deferred = nil
		r.attempt = e.background(func(ctx context.Context) error { return e.open(ctx, open) })
	}
}

// awaitWorking returns a link that works, and waits for one attempt at a new one if need be.
func (e *Engine) awaitWorking(ctx context.Context) (*Link, error) {
	e.noteDemand(worthOpening)
	l, attempt := e.working()
	if l != nil {
		return l, nil
	}
	if attempt == nil {
		return nil, e.Link().Queue.Ended()
	}
	select {
	case e.recovery.hurry <- struct{}{}:
	default:
	}
	if err := attempt.Wait(ctx); err != nil {
		return nil, err
	}
	return e.Link(), nil
}

// replace opens an adapter in place of a link that is lost, or nil.
func (e *Engine) replace(ctx context.Context, lost *Link) error {
	r := &e.recovery
	if lost != r.replaced && clock.Since(lost.opened) > healthyAge {
		r.delay = 0
	}
	r.replaced = lost
	if err := r.backOff(ctx); err != nil {
		return err
	}

	err := e.open(ctx, r.reopen)
	if err == nil || lost == nil || ctx.Err() != nil {
		return err
	}
	if !errors.Is(err, gpu.ErrLost) {
		err = fmt.Errorf("%w, and could not be opened again: %w", gpu.ErrLost, err)
	}
	e.noteFault(err)
	return err
}

// open makes a new link, or notes why there is none.
func (e *Engine) open(ctx context.Context, open func(context.Context) (Adapter, error)) error {
	adapter, err := open(ctx)
	if ctx.Err() != nil && err != nil {
		return err
	}
	if err != nil {
		e.log.Warn("pkgpu: no adapter could be opened", "error", err)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.noGPU = err
		return err
	}
	l := e.newLink(adapter)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.link, e.noGPU = l, nil
	return nil
}

// backOff waits for the delay, and doubles it for the next time.
func (r *recovery) backOff(ctx context.Context) error {
	least, whole := time.After(min(r.delay, forcedDelay)), time.After(r.delay)
	r.delay = max(firstDelay, min(2*r.delay, longestDelay))
	select {
	case <-least:
	case <-ctx.Done():
	}
	select {
	case <-whole:
	case <-r.hurry:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
