package ring

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Random numbers need far fewer steps than the worst. This tries all of the longest that get one round.
func TestOneRoundIsEnoughWhereAPlanSaysSo(t *testing.T) {
	unfinished := func(planFor func(int) plan, bits int, largestG func(f int64) int64) (n int) {
		p := planFor(bits)
		require.Equal(t, []int{1, 2}, []int{p.rounds, planFor(bits + 1).rounds})
		for f := int64(1); f < 1<<bits; f += 2 {
			for g := range largestG(f) + 1 {
				if step, _ := divisionSteps(p.delta, f, g); step.q*f+step.r*g != 0 {
					n++
				}
			}
		}
		return n
	}
	require.Zero(t, unfinished(planForAny, 9, func(int64) int64 { return 1<<9 - 1 }))
	require.Zero(t, unfinished(planForReduced, 13, func(f int64) int64 { return f }))

	wrongDelta := func(bits int) plan { return plan{planForAny(bits).delta, planForReduced(bits).rounds} }
	require.Positive(t, unfinished(wrongDelta, 13, func(f int64) int64 { return f }))
}
