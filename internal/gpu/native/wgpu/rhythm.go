package wgpu

import (
	"runtime"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// rhythm decides how often a device is polled. A poll that waits cannot be cancelled and blocks
// submissions, so the device is asked instead: often enough that an answer is at most a
// thirty-second late, or is not yet expected, and seldom enough that long work leaves the host idle.
type rhythm struct {
	software bool // its threads need the cores

	mu         sync.Mutex
	unfinished []*gpu.Future
	began      clock.Instant // when the oldest of those began to run
	previous   time.Duration // what the one before it took, if the GPU has been busy since
}

func (r *rhythm) submitted(done *gpu.Future) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unfinished) == 0 {
		r.began, r.previous = clock.Now(), 0
	}
	r.unfinished = append(r.unfinished, done)
}

func (r *rhythm) polled() {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.unfinished)
	for len(r.unfinished) > 0 {
		if done, _ := r.unfinished[0].Done(); !done {
			break
		}
		r.unfinished = r.unfinished[1:]
	}
	if len(r.unfinished) < before {
		r.began, r.previous = clock.Now(), clock.Since(r.began)
	}
}

// rest returns how long to sleep before the next poll. 0 means not to sleep.
func (r *rhythm) rest() time.Duration {
	const (
		spin              = 3 * time.Millisecond // sleeping would add a large share to a shorter wait
		lateness          = 32
		shortest, longest = 20 * time.Microsecond, 2 * time.Millisecond
		longestNap        = 8 * time.Millisecond // a cancellation or a small call may have to wait for it
	)
	r.mu.Lock()
	defer r.mu.Unlock()
	expected := max(clock.Since(r.began), r.previous)
	if expected < spin && !r.software {
		return 0
	}
	rest := max(shortest, min(expected/lateness, longest))
	if len(r.unfinished) > 1 { // the GPU has more to do, even if this one ends sooner than the last
		return max(rest, min((r.previous-clock.Since(r.began))/2, longestNap))
	}
	return rest
}

func (r *rhythm) pause() {
	if rest := r.rest(); rest > 0 {
		clock.Sleep(rest)
		return
	}
	runtime.Gosched()
}
