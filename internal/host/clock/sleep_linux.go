package clock

import (
	"syscall"
	"time"
)

// Sleep is more precise than time.Sleep, which an idle runtime rounds up to a millisecond.
func Sleep(d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&t, nil)
}
