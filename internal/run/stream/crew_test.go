package stream

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheCrewFollowsTheHostsShare(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	var w crew
	after := func(work, onGPU time.Duration) int {
		w.took = work / time.Duration(w.size())
		w.review(onGPU)
		return w.size()
	}
	assert.Equal(t, 16, after(0, 40*time.Millisecond), "the clock has not moved")
	assert.Equal(t, 1, after(8*time.Millisecond, 40*time.Millisecond))
	assert.Equal(t, 4, after(32*time.Millisecond, 40*time.Millisecond))
	assert.Equal(t, 16, after(32*time.Millisecond, 4*time.Millisecond))
}
