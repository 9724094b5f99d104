package prime

import (
	"context"
	"crypto/rand"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func (s Sieve) primorial() *big.Int {
	product := big.NewInt(1)
	for _, g := range s.groups {
		product.Mul(product, new(big.Int).SetUint64(g.product.value))
	}
	return product
}

func sharesFactor(x, y *big.Int) bool { return new(big.Int).GCD(nil, nil, x, y).BitLen() > 1 }

func TestTheSieveHasEveryPrimeAndFindsEach(t *testing.T) {
	random, next := testenv.NewRandom(t), uint64(3)
	for _, g := range allGroups() {
		for _, p := range g.primes {
			for !new(big.Int).SetUint64(next).ProbablyPrime(0) {
				next += 2
			}
			require.Equal(t, next, p.value)
			multiple := new(big.Int).Mul(random.Exact(1+int(next%300)), new(big.Int).SetUint64(next))
			require.True(t, Sieve{[]group{g}}.Divides(multiple.Bytes()), "%v divides %v", next, multiple)
			next += 2
		}
	}
	assert.Less(t, next, uint64(1)<<(8*SieveBytes))
}

func TestTheSieveAgreesWithAGCD(t *testing.T) {
	random, sieve := testenv.NewRandom(t), SieveFor(1024, true)
	primorial := sieve.primorial()
	for bits := 2; bits < 1100; bits++ {
		for _, x := range []*big.Int{random.Exact(bits), testenv.Int(random.Runs(bits), 2), testenv.Power(bits, -1), testenv.Power(bits, 0)} {
			divides := sharesFactor(x, primorial)
			require.Equal(t, divides, sieve.Divides(x.Bytes()), "%#x", x)
			require.Equal(t, divides || sharesFactor(testenv.Int(x, -1), primorial), sieve.dividesAny(x.Bytes(), 2), "%#x", x)
		}
	}
}

// An incremental search would give candidates that lie close together.
func TestCandidatesAreTheRandomNumbersThatPass(t *testing.T) {
	for _, f := range []Form{{LeastBits, false}, {LeastBits, true}, {17, true}, {23, false}, {257, false}, {512, true}} {
		random, sieve := testenv.NewRandom(t), SieveFor(f.Bits, false)
		primorial, got := sieve.primorial(), make([]byte, 20*f.Size())
		var want []byte
		sieve.Draw(t.Context(), f, got, func(dst []byte) {
			copy(dst, random.Bytes(len(dst)))
			for drawn := range slices.Chunk(dst, f.Size()) {
				x := new(big.Int).SetBytes(drawn)
				x.Mod(x, testenv.Power(f.Bits, 0)).SetBit(x, f.Bits-1, 1).SetBit(x, f.Bits-2, 1).SetBit(x, 0, 1)
				if f.Safe {
					x.SetBit(x, 1, 1)
				}
				if !sharesFactor(x, primorial) && (!f.Safe || !sharesFactor(new(big.Int).Rsh(x, 1), primorial)) {
					want = append(want, x.Bytes()...)
				}
			}
		})
		assert.Equal(t, want[:len(got)], got, f)
	}
}

func TestDrawEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	SieveFor(64, false).Draw(ctx, Form{Bits: 64}, make([]byte, 1<<16), func([]byte) { calls++; cancel() })
	assert.Equal(t, 1, calls)
}

func TestRounds(t *testing.T) {
	for bits, rounds := range map[int]int{16: 65, 256: 65, 512: 13, 1024: 6, 1536: 5, 8192: 5} {
		assert.Equal(t, rounds, RoundsForRandom(bits), bits)
	}
}

// passesTextbookRound is FIPS 186-5, B.3.1, steps 4.3 to 4.7, given z = a^d.
func passesTextbookRound(z, n uint64) bool {
	passes := z == 1
	for even := n - 1; even%2 == 0; even, z = even/2, z*z%n {
		passes = passes || z == n-1
	}
	return passes
}

func TestTheDescentIsMillerRabinForEveryBase(t *testing.T) {
	moduli := []int64{561, 769, 1105, 1729, 2047}
	for n := int64(3); n < 270; n += 2 {
		moduli = append(moduli, n)
	}
	for _, value := range moduli {
		n, order := big.NewInt(value), big.NewInt(value-1)
		s := order.TrailingZeroBits()
		for a := range value {
			power := new(big.Int).Exp(big.NewInt(a), new(big.Int).Rsh(order, s), n)
			for _, k := range []int{int(s), 13} {
				z := power.FillBytes(make([]byte, len(n.Bytes())))
				require.NoError(t, DescendOnHost(t.Context(), ring.New(n.Bytes()), z, k))
				if got := IsPlusOrMinusOne(z, n.Bytes()); got != passesTextbookRound(power.Uint64(), n.Uint64()) {
					require.Fail(t, "wrong verdict", "%v for base %d modulo %d, in %d squares", got, a, n, k)
				}
			}
		}
	}
}

func TestEveryBitOfZCounts(t *testing.T) {
	n := testenv.NewRandom(t).Exact(72)
	for _, z := range []*big.Int{big.NewInt(1), testenv.Int(n, -1)} {
		assert.True(t, IsPlusOrMinusOne(z.FillBytes(make([]byte, 12)), n.Bytes()))
		for bit := range 96 {
			flipped := new(big.Int).SetBit(z, bit, z.Bit(bit)^1)
			assert.False(t, IsPlusOrMinusOne(flipped.FillBytes(make([]byte, 12)), n.Bytes()), bit)
		}
	}
}

// BenchmarkDraw times the host's work on the candidates for one prime, when a GPU tests them.
func BenchmarkDraw(b *testing.B) {
	for name, f := range map[string]Form{"1024": {1024, false}, "1024-safe": {1024, true}} {
		b.Run(name, func(b *testing.B) {
			sieve := SieveFor(f.Bits, true)
			dst := make([]byte, f.Size()*int(sieve.CandidatesForOne(f)))
			for b.Loop() {
				sieve.Draw(b.Context(), f, dst, func(dst []byte) { _, _ = rand.Read(dst) })
			}
			b.ReportMetric(sieve.CandidatesForOne(f), "candidates")
		})
	}
}
