package batch

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPackingKeepsEveryOutputAndWipesTheRest(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // for several spans
	random := rand.New(rand.NewPCG(1, 2))
	var packed Batch
	for round := range 120 {
		n := []int{1, 5, packGrain, packGrain + 1, 3*packGrain + 7}[round%5]
		out := &packed // with the memory and the ends of the round before
		if round < 60 {
			out = nil
		} else {
			clear(packed.buffer.Reveal())
		}
		results := NewResults(out, n, 9)
		if round%2 == 1 {
			results = NewMixedResults(out, n, func(i int) int { return 3 + i%7 })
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
		copied := results.Copy()
		packed = results.Pack()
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

func TestAnOutputThatIsAnInputKeepsItsEndsUntilPacking(t *testing.T) {
	in := Of([]byte("a"), []byte("bcd"), []byte("ef"))
	results := NewResults(in, in.Len(), 2, in)
	for i := range in.Len() {
		results.Record(i, copy(results.Room(i), in.At(i)), nil)
	}
	packed := results.Pack()
	assert.Equal(t, [][]byte{[]byte("a"), []byte("bc"), []byte("ef")}, [][]byte{packed.At(0), packed.At(1), packed.At(2)})
}

func TestACallLeavesTheEndsOfACopyWithAnotherBuffer(t *testing.T) {
	call := func(out *Batch, lengths ...int) {
		results := NewResults(out, len(lengths), 4)
		for i, length := range lengths {
			results.Record(i, length, nil)
		}
		*out = results.Pack()
	}
	for _, move := range []func(original, copied *Batch){
		func(original, _ *Batch) { original.Append(make([]byte, 100)) }, // which has room for one more end
		func(original, _ *Batch) { original.Grow(1, 100) },
		func(_, copied *Batch) { copied.Grow(1, 100) },
	} {
		var b Batch
		call(&b, 1, 1, 1, 2)
		call(&b, 1, 2, 3)
		saved := b
		assert.Equal(t, 4, cap(saved.ends), "the second call has used the first one's list")
		move(&b, &saved)
		call(&b, 3, 0, 1)
		assert.Equal(t, []int{1, 3, 6}, saved.ends)
	}
}

func TestDiscardOverwritesOnlyWhereOutputsMayLie(t *testing.T) {
	const n, width = 3*stretch + 5, 2
	for _, written := range []int{0, stretch - 1, stretch, n - 1} {
		for _, r := range []*Results{NewResults(nil, n, width), NewMixedResults(nil, n, func(int) int { return width })} {
			memory, far := r.rooms.Bytes(), width*(2*stretch+1)
			memory[far] = 1
			copy(r.Room(written), []byte{7, 7})
			assert.Zero(t, r.Discard().n)
			assert.NotContains(t, memory, byte(7))
			assert.EqualValues(t, 1, memory[far], "a stretch that was not given out is not touched")
		}
	}
}

func TestDiscardOverwritesEarlierOutputsButNotItsOwnZeros(t *testing.T) {
	const n = 2 * stretch
	earlier := bytes.Repeat([]byte{7}, n)
	for name, refill := range map[string]func(b *Batch){
		"an item":             func(b *Batch) { b.Append(earlier) },
		"an item and a reset": func(b *Batch) { b.Append(earlier); b.Reset() },
		"a shorter discard":   func(b *Batch) { b.Append(earlier); *b = NewResults(b, n/2, 1).Discard() },
		"a call": func(b *Batch) {
			r := NewResults(b, 1, n)
			copy(r.Room(0), earlier)
			*b = r.Pack()
		},
	} {
		out := NewResults(nil, n, 1).Discard()
		memory := out.buffer.Reveal()
		memory[n-1] = 1
		out = NewResults(&out, n, 1).Discard()
		assert.EqualValues(t, 1, memory[n-1], "what one Discard has left is not touched by the next")

		refill(&out)
		require.Contains(t, memory, byte(7), name)
		NewResults(&out, n, 1).Discard()
		assert.NotContains(t, memory, byte(7), name)
	}
}
