package stream

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSlicesShrinkOnASlowAdapter(t *testing.T) {
	p := newPace(false)
	p.observe(1e6, 256, 2*time.Second, true)
	assert.Equal(t, 2*time.Second, p.estimate(1e6, 256))
	p.observe(1e3, 1, 10*time.Millisecond, false)
	assert.Equal(t, 2*time.Second, p.estimate(1e6, 256), "an upper bound never raises the estimate")
	p.census(1024, 1024)
	assert.False(t, p.known, "all that were dispatched fitted, so more might")
	p.census(1584, 4096)
	assert.Equal(t, pace{wave: 1584, known: true, nanos: 2000, groups: 256}, p)
}

func TestAFalseReadingCannotSwitchSlicingOff(t *testing.T) {
	p := newPace(false)
	p.observe(1e6, 256, 50*time.Millisecond, true)
	for _, unseen := range []time.Duration{0, 1, time.Microsecond} {
		p.observe(1e6, 256, unseen, true)
	}
	assert.Equal(t, 50*time.Millisecond, p.estimate(1e6, 256))
	p.observe(1e6, 256, 20*time.Microsecond, true)
	assert.Equal(t, 50*time.Millisecond/8, p.estimate(1e6, 256))
	p.observe(1e6, 256, 50*time.Millisecond, true)
	assert.Equal(t, 50*time.Millisecond, p.estimate(1e6, 256))
}
