// Package parallel runs work on other goroutines, none of which can end the process by a panic.
// In a browser it also lets the event loop run between two pieces of work.
package parallel

import (
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

// Blocks calls f on consecutive ranges of at most grain indices that cover 0..n-1, and
// returns when all calls have. A single range runs on the caller's goroutine.
//
// If a call panics, no more are started, and the panic is raised again on the caller's goroutine
// once the others have returned.
func Blocks(n, grain int, f func(lo, hi int)) { BlocksOn(math.MaxInt, n, grain, f) }

// BlocksOn is Blocks on at most so many cores.
func BlocksOn(cores, n, grain int, f func(lo, hi int)) {
	blocks(context.Background(), cores, n, grain, f)
}

// BlocksWithin is Blocks, but starts no call once ctx has ended.
func BlocksWithin(ctx context.Context, n, grain int, f func(lo, hi int)) {
	blocks(ctx, math.MaxInt, n, grain, f)
}

func blocks(ctx context.Context, cores, n, grain int, f func(lo, hi int)) {
	if n <= grain {
		if n > 0 && ctx.Err() == nil {
			yield()
			f(0, n)
		}
		return
	}
	var next atomic.Int64
	var panicked atomic.Pointer[any]
	var workers sync.WaitGroup
	work := func() {
		defer workers.Done()
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, new(cause))
			}
		}()
		for panicked.Load() == nil && ctx.Err() == nil {
			lo := int(next.Add(int64(grain))) - grain
			if lo >= n {
				return
			}
			yield()
			f(lo, min(lo+grain, n))
		}
	}
	count := min(cores, runtime.GOMAXPROCS(0), (n+grain-1)/grain)
	workers.Add(count) // workers.Go would allocate for each
	for range count - 1 {
		go work()
	}
	work()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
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
