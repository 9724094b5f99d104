//go:build !js

package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAxisLabelsEachDecadeAndNothingBeyond(t *testing.T) {
	var labels []string
	for _, tick := range decades(0.1, 1300) {
		assert.LessOrEqual(t, tick.Value, 1300.0)
		if tick.Label != "" {
			labels = append(labels, tick.Label)
		}
	}
	assert.Equal(t, []string{"0.1", "1", "10", "100", "1K"}, labels)
}
