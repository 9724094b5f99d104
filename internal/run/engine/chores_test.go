package engine

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// inFakeTime gives f a function that does a chore of some runs, and returns when each began. A run
// waits 50 ms for the GPU, and then has it for 45.
func inFakeTime(t *testing.T, f func(t *testing.T, c *chores, chore func(runs int) []time.Duration)) {
	synctest.Test(t, func(t *testing.T) {
		const waits, takes = 50 * time.Millisecond, 45 * time.Millisecond
		start, c := time.Now(), &chores{turn: make(chan struct{}, 1)}
		defer clock.Distort(func(time.Duration) time.Duration { return time.Since(start) })()
		f(t, c, func(runs int) (began []time.Duration) {
			require.NoError(t, c.afterRest(t.Context(), choreShare, func() error {
				for range runs {
					require.NoError(t, c.charge(t.Context(), func() (time.Duration, error) {
						began = append(began, time.Since(start))
						time.Sleep(waits + takes)
						return takes, nil
					}))
				}
				return nil
			}))
			return began
		})
	})
}

func TestChoresRestOnlyIfTheyMetACall(t *testing.T) {
	inFakeTime(t, func(t *testing.T, c *chores, chore func(int) []time.Duration) {
		period := func() time.Duration { first := chore(1)[0]; return chore(1)[0] - first }
		c.noteCall()()
		assert.Equal(t, 95*time.Millisecond, period())
		defer c.noteCall()()
		assert.Equal(t, 800*time.Millisecond, period(), "sixteen times the run and its handover, but not its wait")
		c.hurrying.Add(1)
		assert.Equal(t, 95*time.Millisecond, period())
	})
}

func TestOnlyALongChoreRestsBeforeItsEnd(t *testing.T) {
	inFakeTime(t, func(t *testing.T, c *chores, chore func(int) []time.Duration) {
		defer c.noteCall()()
		began := chore(10)
		assert.Equal(t, 8*95*time.Millisecond, began[8])
		assert.Equal(t, 9*800*time.Millisecond, began[9])
		assert.Equal(t, 10*800*time.Millisecond, chore(1)[0])
	})
}

func TestChoresWithLittleToGainRestTwiceAsLong(t *testing.T) {
	inFakeTime(t, func(t *testing.T, c *chores, chore func(int) []time.Duration) {
		defer c.noteCall()()
		start := time.Now()
		chore(1)
		require.NoError(t, c.afterRest(t.Context(), refiningShare, func() error { return nil }))
		assert.Equal(t, 1600*time.Millisecond, time.Since(start))
	})
}
