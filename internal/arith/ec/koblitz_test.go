package ec

import (
	"math/big"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

// Long chains of sums drive magnitudes to their limits, where dcrd would overflow in silence.
func TestElementsKeepWithinTheirMagnitudes(t *testing.T) {
	random, p := testenv.NewRandom(t), Secp256k1().P
	var elements [4]element
	var numbers [4]*big.Int
	for range 20_000 {
		i, j, k := random.Uint64()%4, random.Uint64()%4, 1+random.Uint64()%32
		a, b, x, y := elements[i], elements[j], numbers[i], numbers[j]
		switch op := random.Uint64() % 12; {
		case x == nil || y == nil || op == 0:
			x = new(big.Int).Sub(p, random.Runs(int(random.Uint64()%256)))
			a = elementOf(secp256k1.FieldVal{})
			a.value.SetByteSlice(x.Bytes())
		case op == 1:
			a, x = a.times(b), new(big.Int).Mul(x, y)
		case op == 2:
			a, x = a.squared(), new(big.Int).Mul(x, x)
		case op < 5:
			a, x = a.scaled(uint8(k)), new(big.Int).Mul(x, new(big.Int).SetUint64(k))
		case op < 8:
			a, x = a.minus(b), new(big.Int).Sub(x, y)
		default:
			a, x = a.plus(b), new(big.Int).Add(x, y)
		}
		elements[i], numbers[i] = a, x.Mod(x, p)
		require.LessOrEqual(t, a.magnitude, uint32(mostMagnitude))
		require.Equal(t, x.FillBytes(make([]byte, 32)), a.bytes())
	}
}

func TestBothWaysOfCombiningAgree(t *testing.T) {
	c, random := Secp256k1(), testenv.NewRandom(t)
	scalars := []*big.Int{big.NewInt(0), big.NewInt(1), big.NewInt(15), big.NewInt(16), testenv.Int(c.N, -1), testenv.Int(c.N, -16), random.Runs(255), random.Exact(255)}
	other, err := c.Host.Combine(random.Exact(256).Bytes(), nil, nil)
	require.NoError(t, err)
	for _, point := range [][]byte{c.Generator, other} {
		for _, g := range scalars {
			for _, k := range scalars {
				g, k := g.FillBytes(make([]byte, 32)), k.FillBytes(make([]byte, 32))
				want, err := c.Host.CombineVarTime(g, k, point)
				require.NoError(t, err)
				got, err := c.Host.Combine(g, k, point)
				require.NoError(t, err)
				require.Equal(t, want, got, "%x %x", g, k)
			}
		}
	}
	hybrid := append([]byte{6 | other[64]&1}, other[1:]...)
	_, err = c.Host.Decode(hybrid)
	require.Error(t, err)
}
