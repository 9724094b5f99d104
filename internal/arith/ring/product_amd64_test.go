//go:build !purego

package ring

import "testing"

func TestAProcessorWithoutADX(t *testing.T) {
	defer func(had bool) { hasADX = had }(hasADX)
	hasADX = false
	TestAwkwardNumbers(t)
}
