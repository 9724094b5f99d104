package limb_test

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// nearestPrime returns the first prime from an odd x on, in steps of 2 or -2.
func nearestPrime(x *big.Int, step int64) *big.Int {
	for !x.ProbablyPrime(0) {
		x = Int(x, step)
	}
	return x
}

// primesOf returns primes of one length: both ends of the range, its middle, and two at random.
func primesOf(r Random, bits int) []*big.Int {
	threeQuarters := new(big.Int).Add(Power(bits-1, 1), Power(bits-2, 0))
	runs := r.Runs(bits - 2)
	return []*big.Int{nearestPrime(Power(bits-1, 1), 2), nearestPrime(Power(bits, -1), -2), nearestPrime(threeQuarters, 2),
		nearestPrime(r.Exact(bits), 2), nearestPrime(runs.SetBit(runs, bits-1, 1).SetBit(runs, 0, 1), 2)}
}

// widest returns the widest limbs that a unit could have.
func widest(p *big.Int, unit limb.Unit) limb.Field {
	return limb.Field{Prime: p, Unit: unit, Width: map[limb.Unit]int{limb.U64: 29, limb.F32: limb.ShadowWidth, limb.U32: 13}[unit]}
}

var (
	prime25519    = Power(255, -19)
	order25519, _ = new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
)

func TestEveryOddPrimeHasLimbs(t *testing.T) {
	r := NewRandom(t)
	lengths := []int{160, 192, 224, 320, 381, 384, 448, 512, 521}
	for bits := 247; bits <= 262; bits++ { // every number of bits in a portable top limb
		lengths = append(lengths, bits)
	}
	for _, bits := range lengths {
		for _, p := range primesOf(r, bits) {
			for _, unit := range []limb.Unit{limb.U32, limb.F32, limb.U64} {
				start := widest(p, unit)
				f, err := start.Narrowed()
				require.NoError(t, err, "%#x", p)
				assert.GreaterOrEqual(t, f.Width, start.Width-4, "%#x", p)
			}
		}
	}
	_, err := widest(Power(255, -18), limb.U64).Narrowed()
	assert.ErrorContains(t, err, "do not suit")
}

func TestOddPrimesAtTheirBounds(t *testing.T) {
	r := NewRandom(t)
	var primes []*big.Int
	for _, bits := range []int{224, 251, 253, 256, 381, 521} {
		primes = append(primes, primesOf(r, bits)...)
	}
	for _, p := range append(Sample(Adapter(t), 5, primes), order25519) {
		t.Run(fmt.Sprintf("%d bits %.8s", p.BitLen(), p.Text(16)), func(t *testing.T) {
			f, err := ec.FieldFor(Target(t), p)
			require.NoError(t, err)
			CheckField(t, f)
		})
	}
}

func TestCrandallsReductionAtItsBounds(t *testing.T) {
	if !Target(t).Wide {
		t.Skip("only the unit u64 takes it")
	}
	for name, form := range map[string]struct{ unrolled, compact bool }{"loops": {}, "straight": {unrolled: true}, "compact": {true, true}} {
		t.Run(name, func(t *testing.T) {
			f := widest(prime25519, limb.U64)
			f.Unrolled, f.Compact = form.unrolled, form.compact
			require.Equal(t, big.NewInt(1), f.Radix())
			CheckField(t, f)
		})
	}
}
