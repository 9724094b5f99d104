package limb

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEmitterRefusesWhatCouldOverflow(t *testing.T) {
	for _, l := range []Layout{{Bits: 256, Unit: U32, Width: 16, Lanes: 1}, {Bits: 256, Unit: U64, Width: 32, Lanes: 1}} {
		_, err := l.Generate()
		assert.ErrorContains(t, err, "can reach", "%+v", l)
	}
	p := new(big.Int).Sub(power(251), big.NewInt(9))
	_, err := Field{Prime: p, Unit: U64, Width: 30}.Generate(nil)
	assert.ErrorContains(t, err, "outside i32", "three times a limb needs two nails and a sign")
	_, err = Field{Prime: p, Unit: U32, Width: 15}.Generate(nil)
	assert.ErrorContains(t, err, "outside i32")
}

func TestCarriesAreAddedOnlyWhereColumnsFill(t *testing.T) {
	carries := func(bits int) bool {
		text, err := Layout{Bits: bits, Unit: U32, Width: 13, Lanes: 1}.Generate()
		require.NoError(t, err)
		return strings.Contains(text, "t0 = (t0 & ")
	}
	// A column holds 64 products of 13-bit limbs, and a row adds two.
	assert.False(t, carries(31*13-2))
	assert.True(t, carries(34*13-2))
}

func TestIntervalsAreExact(t *testing.T) {
	for _, pair := range [][4]int64{{-3, 5, -7, 2}, {0, 4, 1, 6}, {-6, -2, -5, 3}} {
		lo, hi := int64(1000), int64(-1000)
		for a := pair[0]; a <= pair[1]; a++ {
			for b := pair[2]; b <= pair[3]; b++ {
				lo, hi = min(lo, a*b>>2), max(hi, a*b>>2)
			}
		}
		assert.Equal(t, between(lo, hi).String(), between(pair[0], pair[1]).times(between(pair[2], pair[3])).shifted(2).String())
	}
}

func TestShadowsStayWithinTheProof(t *testing.T) {
	withLimbs := func(limbs, width int) error {
		_, err := Layout{Bits: 2*limbs*width - 2, Unit: F32, Width: width, Lanes: 2}.Generate()
		return err
	}
	require.NoError(t, withLimbs(14, ShadowWidth))
	assert.ErrorContains(t, withLimbs(15, ShadowWidth), "what a shadow may miss")
	assert.ErrorContains(t, withLimbs(8, ShadowWidth+1), "a short factor")

	u, w, limb := newShadows(ShadowWidth, 0, 1<<47), new(writer), value{"x", unsigned(ShadowWidth)}
	products := 0
	for c := u.start(value{}, true); w.err == nil; products++ {
		c = u.addProduct(w, c, limb, limb)
		u.topCarry(w, c)
	}
	assert.ErrorContains(t, w.err, "a shadow's range")
	assert.Equal(t, 16, products, "2^48, in units of 2^44")

	w = new(writer)
	u.addProduct(w, u.start(value{}, true), value{"x", unsigned(25)}, limb)
	assert.ErrorContains(t, w.err, "a float")
}

func TestFloatColumnsStayWithinTheProof(t *testing.T) {
	l := Layout{Bits: mostFloatLimbs*FloatWidth - 3, Unit: F64, Width: FloatWidth, Lanes: 1}
	_, err := l.Generate()
	require.NoError(t, err)
	l.Bits++
	_, err = l.Generate()
	assert.ErrorContains(t, err, "not supported", "a column would be rounded too often")

	u := floats{biased: true}
	w, limb, products := new(writer), value{"x", unsigned(FloatWidth)}, 0
	for c := u.start(value{}, true); w.err == nil; products++ {
		c = u.addProduct(w, c, limb, limb)
	}
	assert.Equal(t, 30+32, products, "the bias and 2^79, in units of 2^74")

	for _, u := range []floats{{biased: false}, {biased: true}} {
		w = new(writer)
		u.addCarry(w, value{"c", between(-1, 1)}, value{"below", unsigned(1)})
		assert.Equal(t, u.biased, w.err == nil, "high() takes the absolute value of a column without a bias")
	}
}

func TestTheHostFindsTheInverseOfTheRadix(t *testing.T) {
	const limbs = 5
	r, radix := rand.New(rand.NewPCG(1, 2)), power(FloatWidth)
	for range 2000 {
		n, s := make([]uint64, limbs), make([]uint64, limbs)
		for j := range 1 + r.IntN(limbs) {
			n[j] = []uint64{0, 1<<FloatWidth - 1, r.Uint64N(1 << FloatWidth)}[r.IntN(3)]
		}
		n[0] |= 1
		setInverseRadix(s, n)
		modulus, got := new(big.Int), new(big.Int)
		for j := limbs - 1; j >= 0; j-- {
			require.Less(t, s[j], uint64(1)<<FloatWidth)
			modulus.Mul(modulus, radix).Add(modulus, new(big.Int).SetUint64(n[j]))
			got.Mul(got, radix).Add(got, new(big.Int).SetUint64(s[j]))
		}
		want := big.NewInt(1)
		if modulus.Cmp(want) > 0 {
			want.ModInverse(radix, modulus)
		}
		require.Equal(t, want.String(), got.String(), "modulo %#x", modulus)
	}
}
