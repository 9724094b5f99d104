package stream

import (
	"runtime"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// crew is the cores that fill and take a stream's chunks. Waking all of them for a moment costs more
// CPU time than the work itself, so while the GPU is far the slower side, fewer take longer over it.
type crew struct {
	cores int           // for work that the GPU's hides; 0 means all
	took  time.Duration // since the last review, from start to end
}

// work calls f on a chunk's items. The GPU waits for the first chunk, and the caller for the last.
func (w *crew) work(c *chunk, grain int, f func(lo, hi int)) {
	if c.first || c.last {
		parallel.Blocks(c.count, grain, f)
		return
	}
	start := clock.Now()
	parallel.BlocksOn(w.size(), c.count, grain, f)
	w.took += clock.Since(start)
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
		w.cores = int(min(time.Duration(w.size()*share)*w.took/onGPU+1, time.Duration(runtime.GOMAXPROCS(0))))
	}
	w.took = 0
}
