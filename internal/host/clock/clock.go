// Package clock measures short intervals on the finest clock that the system has.
//
// Even that one may be coarse, stand still or jump: in a virtual machine, across a suspension, or
// by design in a browser. So a measurement is a hint. Whoever decides by one treats 0 as unknown,
// and limits how far one reading can move an estimate.
package clock

import (
	"sync/atomic"
	"time"
)

// Instant is a reading of the clock.
type Instant time.Duration

// Now reads the clock.
func Now() Instant {
	if distort := distortion.Load(); distort != nil {
		return Instant((*distort)(read()))
	}
	return Instant(read())
}

// Since returns the time since an instant, which is never negative.
func Since(earlier Instant) time.Duration { return Now().Sub(earlier) }

// Sub returns the time from an earlier instant to i, or 0 if the clock has gone back.
func (i Instant) Sub(earlier Instant) time.Duration { return max(time.Duration(i-earlier), 0) }

var distortion atomic.Pointer[func(time.Duration) time.Duration]

// Distort passes every reading through f, until restore is called. It serves tests.
func Distort(f func(reading time.Duration) time.Duration) (restore func()) {
	distortion.Store(&f)
	return func() { distortion.Store(nil) }
}

// Wait adds up a wait that is looked at often. A jump of the clock, or a suspension of the
// process, counts for no more than one late look.
type Wait struct {
	looked Instant
	total  time.Duration
}

// Begin starts a wait.
func Begin() Wait { return Wait{looked: Now()} }

// Look returns the length of the wait so far.
func (w *Wait) Look() time.Duration {
	const latest = 50 * time.Millisecond
	now := Now()
	w.total += min(now.Sub(w.looked), latest)
	w.looked = now
	return w.total
}
