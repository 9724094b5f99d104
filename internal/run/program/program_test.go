package program

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReplayMakesEachInputOnce(t *testing.T) {
	errRefused, made := errors.New("refused"), 0
	p := &Program{Check: func(i int) error { return []error{nil, nil, errRefused}[i] }}
	for k, size := range []int{4, 8} {
		p.Input(size, func(i int, dst []byte) error {
			made++
			dst[0], dst[len(dst)-1] = byte(1+k), byte(10+i)
			return nil
		})
	}
	p.Replay(3)
	for i := range 30 {
		record, item := make([]byte, 12), byte(10+i%3)
		if err := p.FillRecord(i, record); i%3 == 2 {
			require.ErrorIs(t, err, errRefused)
		} else {
			require.NoError(t, err)
			assert.Equal(t, []byte{2, 0, 0, 0, 0, 0, 0, item, 1, 0, 0, item}, record)
		}
	}
	assert.Equal(t, 4, made)
}
