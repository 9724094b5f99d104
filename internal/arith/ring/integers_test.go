package ring

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

// integersAgree checks the functions against math/big, on numbers of `size` bytes that are not 0.
func integersAgree(t *testing.T, x, y *big.Int, size int) {
	padded := func(x *big.Int, size int) []byte { return x.FillBytes(make([]byte, size)) }
	a, b, whole := padded(x, size), padded(y, size), new(big.Int).Mul(x, y)
	require.Equal(t, padded(whole, 2*size), Product(a, b))
	require.Equal(t, padded(whole.Div(whole, new(big.Int).GCD(nil, nil, x, y)), 2*size), LCM(a, b), "%#x and %#x", x, y)

	for _, e := range []*big.Int{big.NewInt(3), big.NewInt(65537), testenv.Power(70, 1)} {
		inverse, ok := InverseOfPublic(e.Bytes(), a)
		want := new(big.Int).ModInverse(e, x)
		require.Equal(t, want != nil, ok, "1/%v mod %#x", e, x)
		if ok && x.BitLen() > 1 {
			require.Equal(t, padded(want, size), inverse, "1/%v mod %#x", e, x)
		}
	}
	RemoveTwos(a)
	require.Equal(t, padded(new(big.Int).Rsh(x, x.TrailingZeroBits()), size), a)
}

func TestSmallIntegers(t *testing.T) {
	for x := range int64(50) {
		for y := range int64(50) {
			integersAgree(t, big.NewInt(x+1), big.NewInt(y+1), 1)
		}
	}
}

func TestIntegersWithEveryPowerOfTwoAndCommonFactors(t *testing.T) {
	random := testenv.NewRandom(t)
	for _, size := range []int{7, 8, 9, 24, 65, 128} {
		bits := 8 * size
		for twos := range bits {
			otherTwos := int(random.Uint64() % uint64(bits))
			common := random.Exact(1 + int(random.Uint64()%uint64(bits-max(twos, otherTwos))))
			number := func(twos int) *big.Int {
				x := new(big.Int).Mul(common, random.Exact(max(1, bits-twos-common.BitLen())))
				return x.Lsh(x, uint(twos))
			}
			integersAgree(t, number(twos), number(otherTwos), size)
			integersAgree(t, testenv.Power(twos, 0), testenv.Power(bits, -1), size)
		}
	}
	integersAgree(t, testenv.Power(9000, 0), random.Exact(9600), 1200)
}

func TestRemoveTwosAllocatesNothing(t *testing.T) {
	x := testenv.Power(8191, 0).Bytes()
	assert.Zero(t, testing.AllocsPerRun(1, func() { RemoveTwos(x) }))
}
