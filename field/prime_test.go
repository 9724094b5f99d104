package field_test

import (
	"context"
	"encoding/json"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// checkPrimality compares the answers with those of math/big, whose Baillie-PSW test is another algorithm.
func checkPrimality(t *testing.T, dev *device.Device, numbers ...*big.Int) {
	t.Helper()
	batch := Batch()
	for _, n := range numbers {
		batch.Append(n.Bytes())
	}
	answers, err := field.IsPrime(t.Context(), dev, batch)
	require.NoError(t, err)
	require.Len(t, answers, len(numbers))
	for i, n := range numbers {
		assert.Equal(t, n.ProbablyPrime(0), answers[i], n)
	}
}

func primalityCases(t *testing.T, text string) (numbers []*big.Int) {
	for word := range strings.FieldsSeq(text) {
		n, ok := new(big.Int).SetString(word, 10)
		require.True(t, ok, word)
		numbers = append(numbers, n)
	}
	return numbers
}

// prothPrime returns the least prime of so many bits that is 1 + odd·2^twos.
func prothPrime(bits, twos int) *big.Int {
	n := Power(bits-1, 1)
	for n.Add(n, Power(twos, 0)); !n.ProbablyPrime(0); {
		n.Add(n, Power(twos+1, 0))
	}
	return n
}

// chernick returns a Carmichael number (6k+1)(12k+1)(18k+1), where k is an odd multiple of 2^twos. All
// the squares of a round from the (twos+2)-th on are 1, so only those before can expose it.
func chernick(twos int) *big.Int {
	for k := Power(twos+20, 0); ; {
		k.Add(k, Power(twos+int(k.Bit(twos)), 0))
		n, allPrime := big.NewInt(1), true
		for _, times := range []int64{6, 12, 18} {
			factor := Int(new(big.Int).Mul(k, big.NewInt(times)), 1)
			allPrime = allPrime && factor.ProbablyPrime(0)
			n.Mul(n, factor)
		}
		if allPrime {
			return n
		}
	}
}

func TestSmallNumbersArePrimeOrNot(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		var numbers []*big.Int
		for n := range int64(600) {
			numbers = append(numbers, big.NewInt(n))
		}
		for n := range int64(100) { // around the shortest that are sieved
			numbers = append(numbers, Power(24, n-50))
		}
		checkPrimality(t, dev, append(numbers[:60:60], Sample(dev, 150, numbers[60:])...)...)
	})
}

func TestPrimalityWithEveryMethod(t *testing.T) {
	// A square of a Wieferich prime, and a strong pseudoprime to the first nine primes.
	numbers := append(primalityCases(t, "2 1194649 3825123056546413051"), big.NewInt(rns.UnluckyPrime))
	methods := program.ExpMethods
	if !Full(Adapter(t)) {
		methods = []string{program.CIOS, program.Cooperative, program.RNS}
	}
	Each(t, methods, func(t *testing.T, dev *device.Device) { checkPrimality(t, dev, numbers...) })
}

func TestPrimalityWithEveryPowerOfTwo(t *testing.T) {
	var primes, carmichaels []*big.Int
	for twos := 1; twos <= 116; twos++ {
		primes = append(primes, prothPrime(128, twos))
	}
	for _, twos := range []int{0, 1, 13, 50} {
		carmichaels = append(carmichaels, chernick(twos))
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		checkPrimality(t, dev, Sample(dev, 8, primes)...)
		checkPrimality(t, dev, carmichaels...)
	})
}

func TestPrimalityOfPublicPseudoprimes(t *testing.T) {
	for file, count := range map[string]int{"mr_base_2": 1542, "mr_base_2_3_5_7_11_13_2_to_64": 226} {
		numbers := primalityCases(t, Vectors(t, "primality/"+file))
		require.Len(t, numbers, count)
		require.False(t, slices.ContainsFunc(numbers, func(n *big.Int) bool { return n.ProbablyPrime(0) }))
		Each(t, Auto, func(t *testing.T, dev *device.Device) { checkPrimality(t, dev, Sample(dev, 100, numbers)...) })
	}
}

func TestPrimalityOfTheProjectsVectors(t *testing.T) {
	text, err := os.ReadFile(Path(t, "testvectors", "prime.jsonl"))
	require.NoError(t, err)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		var want []bool
		numbers := Batch()
		for line := range strings.Lines(string(text)) {
			var row struct {
				N  string
				ID bool
			}
			require.NoError(t, json.Unmarshal([]byte(line), &row))
			if n := (Case{"n": row.N}).Int("n"); n.BitLen() <= 512 || Full(dev) {
				numbers.Append(n.Bytes())
				want = append(want, row.ID)
			}
		}
		require.Greater(t, len(want), 20)
		got, err := field.IsPrime(t.Context(), dev, numbers)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestPrimalityAtTheLimit(t *testing.T) {
	padded := append(make([]byte, 2000), 7)
	numbers := Batch(padded, Power(8192, 1).Bytes(), Power(8192, -1).Bytes(), nil, []byte{0, 0}, Power(1<<20, -1).Bytes())
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		answers, err := field.IsPrime(t.Context(), dev, numbers)
		assert.Equal(t, []bool{true, false, false, false, false, false}, answers)
		for i := range numbers.Len() {
			if i == 1 || i == 5 {
				assert.ErrorContains(t, device.ItemErr(err, i), "longer than 8192 bits")
			} else {
				assert.NoError(t, device.ItemErr(err, i))
			}
		}
		assert.Error(t, device.ItemErr(err, numbers.Len()))
	})
}

type primeGenerator = func(ctx context.Context, dev *device.Device, out *device.Batch, bits, n int) error

// generatedPrimes returns n primes, once it has checked their form.
func generatedPrimes(t *testing.T, dev *device.Device, safe bool, bits, n int) (primes []*big.Int) {
	generate, out := field.GeneratePrimes, Batch([]byte("old"))
	if safe {
		generate = field.GenerateSafePrimes
	}
	require.NoError(t, generate(t.Context(), dev, out, bits, n))
	require.Equal(t, n, out.Len())
	for i := range n {
		p := new(big.Int).SetBytes(out.At(i))
		require.Len(t, out.At(i), (bits+7)/8)
		require.EqualValues(t, 3, new(big.Int).Rsh(p, uint(bits-2)).Int64(), p)
		require.True(t, p.ProbablyPrime(0), p)
		require.True(t, !safe || new(big.Int).Rsh(p, 1).ProbablyPrime(0), p)
		primes = append(primes, p)
	}
	return primes
}

func TestGeneratedPrimes(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, bits := range []int{16, 17, 33, 63, 128} {
			generatedPrimes(t, dev, false, bits, 1)
			generatedPrimes(t, dev, true, bits, 2)
		}
		generatedPrimes(t, dev, false, 400, 2)
		if Full(dev) {
			generatedPrimes(t, dev, true, 257, 2) // the half is of another size class
			generatedPrimes(t, dev, false, 1024, 3)
		}
	})
}

// A safe prime is missed with a chance below 10^-8.
func TestEveryPrimeOfTheFormIsGenerated(t *testing.T) {
	for safe, draws := range map[bool]int{false: 400, true: 2500} {
		seen, residues := map[int64]bool{}, map[int64]bool{}
		for _, p := range generatedPrimes(t, CPU(t), safe, 16, draws) {
			seen[p.Int64()], residues[p.Int64()%16] = true, true
		}
		if !safe {
			assert.Greater(t, len(seen), 300)
			assert.Len(t, residues, 8)
			continue
		}
		for p := int64(3 << 14); p < 1<<16; p++ {
			assert.Equal(t, big.NewInt(p).ProbablyPrime(0) && big.NewInt(p/2).ProbablyPrime(0), seen[p], p)
		}
	}
}

// primeCalls returns each function that tests or finds primes, as a call on some items.
func primeCalls(items int) map[string]func(ctx context.Context, dev *device.Device, out *device.Batch) error {
	of := func(generate primeGenerator) func(context.Context, *device.Device, *device.Batch) error {
		return func(ctx context.Context, dev *device.Device, out *device.Batch) error {
			return generate(ctx, dev, out, 128, items)
		}
	}
	return map[string]func(context.Context, *device.Device, *device.Batch) error{
		"primes": of(field.GeneratePrimes),
		"safe":   of(field.GenerateSafePrimes),
		"test": func(ctx context.Context, dev *device.Device, out *device.Batch) error {
			out.Reset()
			answers, err := field.IsPrime(ctx, dev, device.Repeat(Power(127, -1).Bytes(), items))
			for range answers {
				out.Append(nil)
			}
			return err
		},
	}
}

func TestPrimesReportProgress(t *testing.T) {
	const items = 40
	for name, run := range primeCalls(items) {
		var reports []int
		require.NoError(t, run(device.WithProgress(t.Context(), func(done, total int) {
			assert.Equal(t, items, total, name)
			reports = append(reports, done)
		}), CPU(t), Batch()))
		assert.IsIncreasing(t, reports, name)
		assert.Equal(t, items, reports[len(reports)-1], name)
	}
}

// The calls would take minutes. The cause is another call's list of failures, as under errgroup.
func TestPrimesAreCancelled(t *testing.T) {
	for name, run := range primeCalls(1 << 18) {
		ctx, cancel := context.WithCancelCause(t.Context())
		out := Batch([]byte("old"))
		err := run(device.WithProgress(ctx, func(int, int) { cancel(&device.BatchError{}) }), CPU(t), out)
		assert.ErrorIs(t, device.ItemErr(err, 0), context.Canceled, name)
		assert.Zero(t, out.Len(), name)
		cancel(nil)
	}
}

func TestBadCallsForPrimes(t *testing.T) {
	ctx, cpu, closed := t.Context(), CPU(t), CPU(t)
	require.NoError(t, closed.Close())
	for name, run := range primeCalls(1) {
		assert.ErrorContains(t, run(ctx, nil, Batch()), "device is nil", name)
		assert.ErrorIs(t, run(ctx, closed, Batch()), device.ErrClosed, name)
	}
	for name, run := range primeCalls(0) {
		assert.NoError(t, run(ctx, cpu, Batch()), name)
	}
	for _, generate := range []primeGenerator{field.GeneratePrimes, field.GenerateSafePrimes} {
		for _, bits := range []int{-8, 0, 15, 8193} {
			assert.ErrorContains(t, generate(ctx, cpu, Batch(), bits, 1), "16 to 8192")
		}
		for _, n := range []int{-1, 1<<20 + 1} {
			assert.ErrorContains(t, generate(ctx, cpu, Batch(), 64, n), "0 to 1048576")
		}
		assert.ErrorContains(t, generate(ctx, cpu, nil, 8192, 1000), "output batch is nil")
	}
	for message, numbers := range map[string]*device.Batch{"numbers is nil": nil, "cannot be cut": device.Wrap([]byte{1, 2, 3}, 2)} {
		answers, err := field.IsPrime(ctx, cpu, numbers)
		assert.ErrorContains(t, err, message)
		assert.Nil(t, answers)
	}
}

func TestAMethodThatCannotFindPrimesSaysSo(t *testing.T) {
	dev, err := Adapter(t).WithMethod(program.Ladder)
	require.NoError(t, err)
	for name, run := range primeCalls(1) {
		assert.ErrorIs(t, device.ItemErr(run(t.Context(), dev, Batch()), 0), device.ErrMethod, name)
	}
}
