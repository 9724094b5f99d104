// Package parallel spreads a loop over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Blocks calls f on consecutive ranges of at most grain indices that cover 0..n-1, and
// returns when all calls have. A single range runs on the caller's goroutine.
func Blocks(n, grain int, f func(lo, hi int)) {
	if n <= grain {
		if n > 0 {
			f(0, n)
		}
		return
	}
	var next atomic.Int64
	work := func() {
		for {
			lo := int(next.Add(int64(grain))) - grain
			if lo >= n {
				return
			}
			f(lo, min(lo+grain, n))
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+grain-1)/grain) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// Each calls f(i) for every i below n, in ranges of grain indices.
func Each(n, grain int, f func(i int)) {
	Blocks(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f(i)
		}
	})
}
