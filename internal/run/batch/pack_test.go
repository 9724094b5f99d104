package batch

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPackingKeepsEveryOutputAndWipesTheRest(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // for several spans
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		n := []int{1, 5, packGrain, packGrain + 1, 3*packGrain + 7}[round%5]
		results := NewResults(nil, n, 9)
		if round%2 == 1 {
			results = NewMixedResults(nil, n, func(i int) int { return 3 + i%7 })
		}
		var want [][]byte
		for i := range n {
			room := results.Room(i)
			for j := range room {
				room[j] = byte(1 + random.IntN(255))
			}
			length := []int{2, random.IntN(len(room) + 1), len(room) - random.IntN(100)/99}[round%3]
			if round%4 == 0 && random.IntN(10) == 0 {
				length = 0
				results.Fail(i, errors.New("failed"))
			} else {
				results.Record(i, length, nil)
			}
			want = append(want, bytes.Clone(room[:length]))
		}
		copied, packed := results.Copy(), results.Pack()
		for _, b := range []*Batch{copied, &packed} {
			require.Equal(t, string(bytes.Join(want, nil)), string(b.Bytes()))
			require.Empty(t, bytes.Trim(b.buffer.Reveal()[b.size:], "\x00"))
			require.Equal(t, Of(want...).OneWidth(), b.OneWidth() || n == 1)
			b.Append([]byte("more"))
			for i, item := range append(want, []byte("more")) {
				require.True(t, bytes.Equal(item, b.At(i)), "item %d in round %d", i, round)
			}
		}
	}
}
