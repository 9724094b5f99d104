package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writes records each call of Write.
type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

func TestOutputIsWrittenInWholeLines(t *testing.T) {
	text := strings.Repeat("a row\n", 2000) + strings.Repeat("long", pipeBuf) + "\n\nshort\nno end"
	for _, size := range []int{1, 7, pipeBuf, len(text)} {
		var got writes
		out := newOutput(&got)
		for start := 0; start < len(text); start += size {
			piece := text[start:min(start+size, len(text))]
			n, err := out.Write([]byte(piece))
			require.NoError(t, err)
			require.Equal(t, len(piece), n)
		}
		for _, lines := range got {
			require.True(t, strings.HasSuffix(lines, "\n"))
			require.True(t, len(lines) <= pipeBuf || strings.Count(lines, "\n") == 1)
		}
		out.flush()
		assert.Equal(t, text, strings.Join(got, ""))
	}
}
