package stream

import (
	"syscall"
	"time"
)

// pause sleeps more precisely than time.Sleep, which an idle runtime rounds up to a millisecond.
func pause(d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&t, nil)
}
