// Package parallel runs work on other goroutines, none of which can end the process by a panic.
// In a browser it also lets the event loop run between two pieces of work.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"
)

// Blocks calls f on consecutive ranges of at most grain indices that cover 0..n-1, and
// returns when all calls have. A single range runs on the caller's goroutine.
//
// If a call panics, no more are started, and the panic is raised again on the caller's goroutine
// once the others have returned.
func Blocks(n, grain int, f func(lo, hi int)) { BlocksWithin(context.Background(), n, grain, f) }

// BlocksWithin is Blocks, but starts no call once ctx has ended.
func BlocksWithin(ctx context.Context, n, grain int, f func(lo, hi int)) {
	if n <= grain {
		if n > 0 && ctx.Err() == nil {
			yield()
			f(0, n)
		}
		return
	}
	j := &job{ctx: ctx, n: n, grain: grain, f: f}
	help := j.help // `go j.help()` would allocate for each
	for range min(runtime.GOMAXPROCS(0), j.ranges()) - 1 {
		go help()
	}
	j.finish()
}

// Each calls f(i) for every i below n, in ranges of grain indices.
func Each(n, grain int, f func(i int)) {
	Blocks(n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f(i)
		}
	})
}

// All reports whether holds(i) for every i below n.
func All(n, grain int, holds func(i int) bool) bool {
	var refuted atomic.Bool
	Blocks(n, grain, func(lo, hi int) {
		for i := lo; i < hi && !refuted.Load(); i++ {
			if !holds(i) {
				refuted.Store(true)
			}
		}
	})
	return !refuted.Load()
}
