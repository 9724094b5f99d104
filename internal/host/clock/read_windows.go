package clock

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Go's own clock ticks only every 0.5 to 15.6 ms on Windows, so this is the performance counter.
var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = query(kernel32.NewProc("QueryPerformanceFrequency"))
)

// query cannot fail on any Windows that Go supports.
func query(function *windows.LazyProc) time.Duration {
	var value int64
	_, _, _ = function.Call(uintptr(unsafe.Pointer(&value)))
	return time.Duration(value)
}

func read() time.Duration {
	ticks := query(counter)
	return ticks/frequency*time.Second + ticks%frequency*time.Second/frequency
}
