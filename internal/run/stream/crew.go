package stream

import (
	"runtime"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// crew is the cores that fill and take a stream's chunks. Waking all of them for a moment costs more
// CPU time than the work itself, so while the GPU is far the slower side, fewer take longer over it.
// If all of them are too few, they stay awake from one chunk to the next.
type crew struct {
	team  parallel.Team
	cores int           // for work that the GPU's hides; 0 means all
	took  time.Duration // in finish, since the last review
}

// linger is how long a core stays awake with no work. That outlasts the sending of a chunk. After a
// longer pause the host is ahead of the GPU, which then hides the waking.
const linger = time.Millisecond

// start sets the crew to call f on a chunk's items. The caller joins it with finish, which returns once
// all calls have. The GPU waits for the first chunk, and the caller for the last, so those get all cores.
func (w *crew) start(c *chunk, grain int, f func(lo, hi int)) (finish func()) {
	if c.first || c.last {
		return w.team.Start(runtime.GOMAXPROCS(0), c.count, grain, f)
	}
	join := w.team.Start(w.size(), c.count, grain, f)
	return func() {
		began := clock.Now()
		join()
		w.took += clock.Since(began)
	}
}

func (w *crew) size() int {
	if w.cores == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return w.cores
}

// review sizes the crew so that its work takes a quarter of the GPU's time for a chunk. A time that
// is unknown changes nothing.
func (w *crew) review(onGPU time.Duration) {
	const share = 4
	if w.took > 0 && onGPU > 0 {
		wanted, all := time.Duration(w.size()*share)*w.took/onGPU+1, time.Duration(runtime.GOMAXPROCS(0))
		w.cores = int(min(wanted, all))
		if wanted > all {
			w.team.Linger(linger)
		} else {
			w.dismiss()
		}
	}
	w.took = 0
}

// dismiss lets the cores sleep as soon as they have no work.
func (w *crew) dismiss() { w.team.Linger(0) }
