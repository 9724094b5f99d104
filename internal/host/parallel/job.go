package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// job is the calls of f on consecutive ranges of at most grain indices that cover 0..n-1. Any
// goroutine may help with it, at any time. One that comes late finds nothing to do.
type job struct {
	ctx      context.Context
	n, grain int
	f        func(lo, hi int)

	next     atomic.Int64 // the first index that nobody has claimed
	panicked atomic.Pointer[any]
	calling  sync.RWMutex // read-locked from before a claim until after its call
}

// ranges returns how many calls the job has.
func (j *job) ranges() int { return (j.n + j.grain - 1) / j.grain }

// open reports whether a call may still start. Once false, it stays so.
func (j *job) open() bool {
	return int(j.next.Load()) < j.n && j.panicked.Load() == nil && j.ctx.Err() == nil
}

// help makes calls for as long as the job is open.
func (j *job) help() {
	j.calling.RLock()
	defer j.calling.RUnlock()
	defer func() {
		if cause := recover(); cause != nil {
			j.panicked.CompareAndSwap(nil, new(cause))
		}
	}()
	for j.open() {
		if lo := int(j.next.Add(int64(j.grain))) - j.grain; lo < j.n {
			yield()
			j.f(lo, min(lo+j.grain, j.n))
		}
	}
}

// quiet reports whether no call is under way.
func (j *job) quiet() bool {
	if !j.calling.TryLock() {
		return false
	}
	j.calling.Unlock()
	return true
}

// finish helps, waits for the calls of others, and raises the first panic again. It does not wait
// for a goroutine that has yet to start.
func (j *job) finish() {
	j.help()
	j.calling.Lock()
	defer j.calling.Unlock()
	if cause := j.panicked.Load(); cause != nil {
		panic(*cause)
	}
}
