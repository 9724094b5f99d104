package wgpu

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// simulate polls for submissions of one length, of which two are under way at a time.
func simulate(length time.Duration, submissions int) (polls int, late time.Duration) {
	const pollTime = 5 * time.Microsecond
	var now time.Duration
	defer clock.Distort(func(time.Duration) time.Duration { return now })()
	r, futures := new(rhythm), make([]gpu.Future, submissions+2)
	r.submitted(&futures[0])
	for i := range submissions {
		r.submitted(&futures[i+1])
		end := time.Duration(i+1) * length
		for ; now < end; polls++ {
			now += r.rest() + pollTime
		}
		late = max(late, now-end)
		futures[i].Resolve(nil)
		r.polled()
	}
	return polls, late
}

func TestLongWorkIsPolledSeldomAndShortWorkAtOnce(t *testing.T) {
	polls, late := simulate(45*time.Millisecond, 100)
	assert.Less(t, polls, 16*100)
	assert.Less(t, late, 45*time.Millisecond/16)
	_, late = simulate(time.Millisecond, 100)
	assert.Less(t, late, 10*time.Microsecond)
}
