package stream

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

func TestImprintsFollowTheirDefinition(t *testing.T) {
	for n := range 40 {
		words, at := program.SampleBytes(n, 4*n), n*0x0765_4321
		var want uint32
		for i := range n {
			want += (word(words, i) ^ word(words, i)>>16) * uint32(2*(at+i)+1)
		}
		require.Equal(t, want, imprint(at, words), "%d words", n)
		require.Equal(t, want, imprintInGo(at, words), "%d words", n)
	}
}
