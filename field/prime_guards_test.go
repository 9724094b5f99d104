package field

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// Two bases in eight pass 9, and a quarter pass the Carmichael number. A base of 0 would add to the
// first, and a base that repeats would give all or none. The margin is six standard deviations.
func TestStrongRoundsHaveFreshUniformBases(t *testing.T) {
	const trials, margin = 2000, 120
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		for n, want := range map[int64]int{9: trials / 4, 3825123056546413051: trials / 4, 3: trials} {
			failures, err := strongRounds(1).failures(t.Context(), dev, device.Repeat(big.NewInt(n).Bytes(), trials))
			require.NoError(t, err)
			assert.InDelta(t, want, len(passedPrimeRounds(failures)), margin, n)
		}
	})
}

func TestOnlySurvivorsGetAllTheRounds(t *testing.T) {
	// A prime, a product of two large primes, a multiple of 3, and an even number.
	numbers := testenv.Batch()
	for _, n := range []int64{1<<61 - 1, 1000003 * 1000033, 3 * (1<<61 - 1), 1 << 40} {
		numbers.Append(big.NewInt(n).Bytes())
	}
	dev := testenv.CPU(t)
	_, err := IsPrime(t.Context(), dev, numbers)
	require.NoError(t, err)
	assert.EqualValues(t, 2+65, dev.Stats().CPUDevice)
}

// The composites pass the screening, and so must be left to the strong rounds.
func TestTheSearchDropsPseudoprimes(t *testing.T) {
	const pseudoprime, safe = 341, 2039 // twice the first, plus one, is prime
	numbers := func(values ...int64) (all []byte) {
		for _, n := range values {
			all = append(all, big.NewInt(n).FillBytes(make([]byte, 3))...)
		}
		return all
	}
	s := primeSearch{testenv.CPU(t), prime.Form{Bits: 24}}
	left, err := s.primesAmong(t.Context(), numbers(pseudoprime, 13, 15, safe, 17), 6)
	require.NoError(t, err)
	assert.Equal(t, numbers(13), left, "the first two to pass the screening are tested")

	s.form.Safe = true
	left, err = s.primesAmong(t.Context(), numbers(35, 19, safe, 2*pseudoprime+1), 99)
	require.NoError(t, err)
	assert.Equal(t, numbers(safe), left)
}

func TestTheHostConfirmsNoComposite(t *testing.T) {
	const bits = 128
	random := testenv.NewRandom(t)
	find := func(isPrime, halfIsPrime bool) []byte {
		for {
			p := random.Exact(bits)
			if p.Bit(1) == 1 && p.ProbablyPrime(0) == isPrime && new(big.Int).Rsh(p, 1).ProbablyPrime(0) == halfIsPrime {
				return p.Bytes()
			}
		}
	}
	safe, unsafe, composite := find(true, true), find(true, false), find(false, true)
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		confirm := func(isSafe bool, numbers ...[]byte) error {
			return primeSearch{dev, prime.Form{Bits: bits, Safe: isSafe}}.confirm(t.Context(), testenv.Batch(numbers...).Bytes())
		}
		assert.NoError(t, confirm(false, safe, unsafe))
		assert.NoError(t, confirm(true, safe))
		assert.ErrorIs(t, confirm(false, safe, composite), device.ErrFault)
		assert.ErrorIs(t, confirm(true, safe, composite), device.ErrFault)
		assert.ErrorIs(t, confirm(true, safe, unsafe), device.ErrFault)
	})
}
