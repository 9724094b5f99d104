package helper

import (
	"testing"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Shorten gives the helpers that a test starts other limits. A zero leaves one as it is.
func Shorten(t *testing.T, beat, open, compile time.Duration) {
	before := usualLimits
	t.Cleanup(func() { usualLimits = before })
	for limit, value := range map[*time.Duration]time.Duration{&usualLimits.beat: beat, &usualLimits.open: open, &usualLimits.compile: compile} {
		if value != 0 {
			*limit = value
		}
	}
}

// Forbid makes it seem that the program has not called Allow.
func Forbid(t *testing.T) {
	allowed.Store(false)
	t.Cleanup(func() { allowed.Store(true) })
}

// UsedMemory returns a copy of all the shared memory that a device has used.
func UsedMemory(adapter gpu.Device) (used []byte) {
	d := adapter.(*device)
	for i, w := range d.panes {
		used = append(used, d.layout.of(d.memory, i, w.used)...)
	}
	return used
}
