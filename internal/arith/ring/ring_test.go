package ring

import (
	"context"
	"math/big"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

// agree checks every operation against math/big. The operands get a leading zero now and then.
func agree(t *testing.T, x, y, m *big.Int) {
	r, padded := New(m.Bytes()), func(x *big.Int) []byte { return append(make([]byte, x.Bit(1)*9), x.Bytes()...) }
	a, b := padded(x), padded(y)
	same := func(name string, want *big.Int, got []byte) {
		if want := want.Mod(want, m).FillBytes(make([]byte, len(m.Bytes()))); string(want) != string(got) {
			require.Equal(t, want, got, "%s of %#x and %#x mod %#x", name, x, y, m)
		}
	}
	same("remainder", new(big.Int).Set(x), r.Reduce(a))
	same("sum", new(big.Int).Add(x, y), r.Add(a, b))
	same("difference", new(big.Int).Sub(x, y), r.Sub(a, b))
	same("product", new(big.Int).Mul(x, y), r.Mul(a, b))

	inverse, ok := r.Inverse(a)
	want := new(big.Int).ModInverse(x, m)
	require.Equal(t, want != nil, ok, "inverse of %#x mod %#x", x, m)
	if ok {
		same("inverse", want, inverse)
	}
	e := b[:min(len(b), 1+20_000/m.BitLen())]
	want = new(big.Int).Exp(x, new(big.Int).SetBytes(e), m)
	for _, exp := range []func(context.Context, []byte, []byte) ([]byte, error){r.Exp, r.ExpVarTime} {
		power, err := exp(t.Context(), a, e)
		require.NoError(t, err)
		same("power", want, power)
	}
}

func TestAllSmallNumbers(t *testing.T) {
	for m := range int64(66) {
		for x := range 2*m + 3 {
			agree(t, big.NewInt(x), big.NewInt((5*x+m)%23), big.NewInt(m+1))
		}
	}
}

// Long runs of equal bits provoke carries, and the corrections of the division.
func TestAwkwardNumbers(t *testing.T) {
	random := testenv.NewRandom(t)
	for _, length := range []int{29, 30, 31, 32, 33, 60, 63, 64, 65, 127, 128, 129, 192, 255, 256, 521, 767, 768, 1024, 1030, 2048, 8192} {
		for round := range 2 + 40_000/(length+200) {
			m := random.Runs(length)
			m.SetBit(m, length-1, 1)
			if round%2 == 0 {
				m.SetBit(m, 0, 1)
			}
			x := random.Runs(int(random.Uint64() % uint64(3*length)))
			agree(t, x, random.Runs(length), m)
			agree(t, testenv.Int(m, -1), testenv.Int(m, -1), m)
		}
		for _, m := range []*big.Int{testenv.Power(length, -1), testenv.Power(length, 0), testenv.Power(length, 1), random.Exact(length)} {
			agree(t, random.Exact(length), random.Exact(length), m)
			agree(t, m, testenv.Power(length, -1), m)
			agree(t, testenv.Power(length-1, 0), new(big.Int), m)
		}
	}
}

func TestTheWidestWindows(t *testing.T) {
	random := testenv.NewRandom(t)
	x, m := random.Exact(100), new(big.Int).Lsh(random.Exact(100), 70)
	for _, length := range []int{500, 2000, 16384} {
		e, r := random.Exact(length), New(m.Bytes())
		for _, exp := range []func(context.Context, []byte, []byte) ([]byte, error){r.Exp, r.ExpVarTime} {
			power, err := exp(t.Context(), x.Bytes(), e.Bytes())
			require.NoError(t, err)
			assert.Equal(t, new(big.Int).Exp(x, e, m), new(big.Int).SetBytes(power))
		}
	}
}

func TestEstimatesAreTheProcessorsQuotients(t *testing.T) {
	random := testenv.NewRandom(t)
	word := func() uint { // mostly near 0 or B
		w := uint(random.Uint64()) >> (random.Uint64() % 3 * (wordBits/2 - 1))
		return w ^ -uint(random.Uint64()&1)
	}
	for range 200_000 {
		d := word() | 1<<(wordBits-1)
		v, hi, lo := newDivisor(words{d}), word()%d, word()
		if want, _ := bits.Div(hi, lo, d); want != v.estimate(hi, lo) || v.estimate(d, lo) != ^uint(0) {
			t.Fatalf("%#x %#x / %#x", hi, lo, d)
		}
	}
}

func TestAssemblyAgreesWithGo(t *testing.T) {
	random := testenv.NewRandom(t)
	for n := range 40 {
		for range 50 {
			number := func(n int) words { return fromBytes(random.Runs(n * wordBits).Bytes()).resized(n) }
			z, x, y := number(n), number(n+1), number(1)[0]
			want := z.resized(n)
			require.Equal(t, addProductInGo(want, x, y), addProduct(z, x, y))
			require.Equal(t, want, z)
		}
	}
}

// trace is a multiplier that notes the steps that it is asked for.
type trace struct {
	truncating
	steps *[]byte
	after func()
}

func (m trace) multiply(z, x, y words) {
	*m.steps = append(*m.steps, 'm')
	m.truncating.multiply(z, x, y)
}

func (m trace) square(z, x words) {
	*m.steps = append(*m.steps, 's')
	m.after()
	m.truncating.square(z, x)
}

func steps(ctx context.Context, raise powerFunc, e []byte, after func()) string {
	var steps []byte
	raise(ctx, trace{truncating{make(words, 1)}, &steps, after}, words{3}, e)
	return string(steps)
}

func TestFixedWindowsTakeTheSameStepsForEveryExponent(t *testing.T) {
	zero, random := make([]byte, 64), testenv.NewRandom(t).Bytes(64)
	assert.Equal(t, steps(t.Context(), fixedWindows, zero, func() {}), steps(t.Context(), fixedWindows, random, func() {}))
	assert.Equal(t, "ssssssssssssssssm", steps(t.Context(), slidingWindowsVarTime, []byte{1, 0, 1}, func() {}))
}

func TestAPowerStopsWithinAWindowOfItsCancellation(t *testing.T) {
	e := testenv.NewRandom(t).Bytes(2048)
	for _, raise := range []powerFunc{fixedWindows, slidingWindowsVarTime} {
		ctx, cancel := context.WithCancel(t.Context())
		squarings := 0
		steps(ctx, raise, e, func() {
			if squarings++; squarings == 1000 {
				cancel()
			}
		})
		assert.InDelta(t, 1000, squarings, 10)
		_, err := New([]byte{1, 0, 6}).power(ctx, []byte{3}, e, raise)
		assert.ErrorIs(t, err, context.Canceled)
	}
}
