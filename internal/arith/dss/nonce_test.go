package dss

import (
	"crypto/elliptic"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The known-answer test holds the kernel to OnHost.
func TestAHedgedNonceIsTheOneStepDerivation(t *testing.T) {
	n, seed := Order(elliptic.P256().Params().N.Bytes()), slices.Repeat([]byte{1}, SeedSize)
	key, digest := slices.Repeat([]byte{2}, 32), slices.Repeat([]byte{3}, 32)
	var want []byte
	for counter := range byte(2) {
		block := sha256.Sum256(slices.Concat([]byte{0, 0, 0, counter + 1}, seed, key, []byte{0, 0, 0, 0, 0, 0, 1, 4}, digest))
		want = append(want, block[:]...)
	}
	assert.Equal(t, want, Nonces{Seed: func() []byte { return slices.Clone(seed) }}.OnHost(n, 260, key, digest))
}

func TestAHedgedNonceHas64SpareBits(t *testing.T) {
	for size := 20; size <= maxOrder; size++ {
		n := Order(slices.Repeat([]byte{0xff}, size))
		assert.GreaterOrEqual(t, 8*len(Hedged.OnHost(n, 0, nil, nil)), n.Bits()+64)
	}
}
