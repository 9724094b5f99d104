//go:build !linux

package engine

import "time"

func pause(d time.Duration) { time.Sleep(max(d, 50*time.Microsecond)) }
