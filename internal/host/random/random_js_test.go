package random

import (
	"crypto/rand"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/require"
)

func TestEachByteOfTheSystemsIsGivenOnceAndNotKept(t *testing.T) {
	const size = len(store.bytes)
	want := make([]byte, 5*size)
	cryptotest.SetGlobalRandom(t, 1)
	_, _ = rand.Read(want)
	cryptotest.SetGlobalRandom(t, 1)
	store.unused = nil

	for _, n := range []int{0, 1, 32, size - 33, 7, 2*size + 5, size} {
		got := make([]byte, n)
		Read(got)
		require.Equal(t, want[:n], got)
		want = want[n:]
		given := store.bytes[:size-len(store.unused)]
		require.Equal(t, make([]byte, len(given)), given)
	}
}
