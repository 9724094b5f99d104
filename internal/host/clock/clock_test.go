package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestShortIntervalsShow(t *testing.T) {
	finest := time.Hour
	for range 100 {
		start, step := Now(), time.Duration(0)
		for step == 0 {
			step = Since(start)
		}
		finest = min(finest, step)
	}
	assert.Less(t, finest, 100*time.Microsecond)
}

func TestItKeepsTimeWithGosClock(t *testing.T) {
	const tick = 16 * time.Millisecond // of Go's clock, at worst
	theirs, ours := time.Now(), Now()
	time.Sleep(100 * time.Millisecond)
	measured := Since(ours)
	assert.Greater(t, measured, 100*time.Millisecond-tick)
	assert.Less(t, measured, time.Since(theirs)+tick)
}

func TestJumpsAddLittleToAWait(t *testing.T) {
	var reading time.Duration
	defer Distort(func(time.Duration) time.Duration { return reading })()
	wait, start := Begin(), Now()
	reading = time.Hour
	assert.Equal(t, 50*time.Millisecond, wait.Look())
	reading = -time.Hour
	assert.Equal(t, 50*time.Millisecond, wait.Look())
	assert.Zero(t, Since(start))
	reading += time.Millisecond
	assert.Equal(t, 51*time.Millisecond, wait.Look())
}
