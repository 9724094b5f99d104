//go:build !linux

package stream

import "time"

func pause(d time.Duration) { time.Sleep(max(d, 50*time.Microsecond)) }
