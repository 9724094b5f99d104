package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/host/clock"
)

const teamCores = 4

// meet runs a job that ends only if each of its calls has a goroutine of its own.
func meet(team *Team) {
	var all sync.WaitGroup
	all.Add(teamCores)
	team.Start(teamCores, teamCores, 1, func(int, int) {
		all.Done()
		all.Wait()
	})()
}

func awaitNoMembers(t *testing.T, team *Team) {
	t.Helper()
	require.Eventually(t, func() bool { return team.members.Load() == 0 }, time.Minute, time.Millisecond)
}

func TestATeamCoversEachIndexOnceBeforeItFinishes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(teamCores))
	for _, linger := range []time.Duration{0, 20 * time.Microsecond, time.Hour} {
		var team Team
		team.Linger(linger)
		for n := range 300 {
			calls := make([]int, n)
			team.Start(1+n%teamCores, n, 1+n%7, func(lo, hi int) {
				runtime.Gosched()
				for i := lo; i < hi; i++ {
					calls[i]++
				}
			})()
			for i, count := range calls {
				require.Equal(t, 1, count, "index %d of %d, lingering for %v", i, n, linger)
			}
		}
		team.Linger(0)
		awaitNoMembers(t, &team)
	}
}

func TestMembersLingerUntilTheirTimeIsUpOrTheyAreDismissed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(teamCores))
	var now atomic.Int64
	defer clock.Distort(func(time.Duration) time.Duration { return time.Duration(now.Load()) })()
	var team Team
	team.Linger(time.Millisecond)
	for range 3 {
		meet(&team)
		time.Sleep(2 * time.Millisecond)
		require.EqualValues(t, teamCores-1, team.members.Load(), "the clock stands still")
	}
	require.Eventually(t, func() bool {
		now.Add(int64(time.Millisecond))
		return team.members.Load() == 0
	}, time.Minute, time.Millisecond)

	meet(&team)
	team.Linger(0)
	awaitNoMembers(t, &team)
}

func TestATeamTakesNoMoreCoresThanItIsGiven(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(teamCores))
	var team Team
	counted := make(chan struct{})
	finish := team.Start(2, 100, 1, func(int, int) { <-counted })
	assert.EqualValues(t, 1, team.members.Load())
	close(counted)
	finish()
}

func TestMembersWorkBeforeTheOwnerJoins(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(teamCores))
	var team Team
	called := make(chan int, teamCores)
	finish := team.Start(teamCores, teamCores, 1, func(lo, _ int) { called <- lo })
	assert.ElementsMatch(t, []int{0, 1, 2, 3}, []int{<-called, <-called, <-called, <-called})
	finish()
}

func TestAMembersPanicReachesTheOwner(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(teamCores))
	var team Team
	started := make(chan struct{}, teamCores)
	finish := team.Start(teamCores, teamCores, 1, func(int, int) {
		started <- struct{}{}
		panic("cause")
	})
	<-started
	assert.PanicsWithValue(t, "cause", finish)
	awaitNoMembers(t, &team)
}
