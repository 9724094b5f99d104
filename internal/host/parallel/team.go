package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// Team serves a goroutine that has one short job after another. Go wakes idle cores one by one, which
// takes 0.2 ms for sixteen in a virtual machine. So a team's members can stay awake between two jobs.
// The zero value is ready to use, and does not linger.
type Team struct {
	job     atomic.Pointer[job]
	members atomic.Int32
	linger  atomic.Int64 // a time.Duration
}

// Linger sets how long a member with no work looks for more. The owner ends with Linger(0), which
// dismisses them all even if the clock stands still.
func (t *Team) Linger(d time.Duration) { t.linger.Store(int64(d)) }

// Start begins what [Blocks] does, on all but one of so many cores. The owner must join them with finish
// before it starts another job.
func (t *Team) Start(cores, n, grain int, f func(lo, hi int)) (finish func()) {
	j := &job{ctx: context.Background(), n: n, grain: grain, f: f}
	t.job.Store(j)
	serve := t.serve // `go t.serve()` would allocate for each
	for range min(cores, runtime.GOMAXPROCS(0), j.ranges()) - 1 - int(t.members.Load()) {
		t.members.Add(1)
		go serve()
	}
	return func() {
		j.help()
		t.await(j.quiet) // so that the owner need not be woken either
		j.finish()
	}
}

// serve is a member's life. If it leaves just as a job comes, that job has one member less.
func (t *Team) serve() {
	defer t.members.Add(-1)
	for t.await(t.hasWork) {
		t.job.Load().help()
	}
}

func (t *Team) hasWork() bool { return t.job.Load().open() }

// await reports whether a condition holds, now or within the time to linger.
func (t *Team) await(condition func() bool) bool {
	const looksBetweenYields = 2048 // about 0.1 ms, so that the scheduler's lock stays quiet
	start := clock.Now()
	for looks := 1; !condition(); looks++ {
		if clock.Since(start) >= time.Duration(t.linger.Load()) {
			return false
		}
		if looks%looksBetweenYields == 0 {
			runtime.Gosched()
		}
	}
	return true
}
