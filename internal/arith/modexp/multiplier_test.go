package modexp_test

import (
	"bytes"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// gpuMultipliers returns the layouts that a GPU gets, or a sample of them on a software adapter.
func gpuMultipliers(t *testing.T) map[*modexp.Multiplier]bool {
	target := Target(t)
	software := target.Software
	target.Software = false
	shared := map[*modexp.Multiplier]bool{}
	sizes := []int{256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192}
	if !Full(Adapter(t)) {
		sizes = []int{256}
		if target.Float64 { // the fullest columns, in one lane and in several
			floats := limb.Layout{Bits: 1024, Unit: limb.F64, Width: limb.FloatWidth, Lanes: 1, SquareSegments: 2, Shared: true}
			shared[modexp.InRegisters(target, floats, modexp.Alone, 3)] = true
			floats.Bits, floats.Lanes, floats.Shared = 1536, 2, false
			shared[modexp.InRegisters(target, floats, modexp.ByShuffle, 3)] = false
			floats.Lanes, floats.SquareSegments, floats.Unroll = 3, 14, 2
			shared[modexp.InRegisters(Target(t), floats, modexp.ByShuffle, 3)] = false
		}
		shared[modexp.InRegisters(target, limb.Layout{Bits: 1024, Unit: limb.F32, Width: limb.ShadowWidth, Lanes: 4, SquareSegments: 12, MultiplySegments: 3, Unroll: 2}, modexp.ByWorkgroup, 4)] = false
	}
	seen := map[string]bool{}
	for _, bits := range sizes {
		for _, shape := range []modexp.Moduli{{Bits: bits}, {Bits: bits, Shared: true}} {
			for _, method := range []string{program.Serial, program.Cooperative, program.RNS} {
				variants, _ := shape.Variants(target, method)
				for _, v := range variants {
					m := v.Plan.(*modexp.Multiplier)
					if !seen[m.Kernel().Name] && (!software || bits <= 1024) { // larger ones need wider subgroups
						seen[m.Kernel().Name], shared[m] = true, shape.Shared
					}
				}
			}
		}
	}
	return shared
}

// TestLimbPatterns drives multipliers with chosen limbs: with R mod m in place of R², a base
// enters the squarings as it is.
func TestLimbPatterns(t *testing.T) {
	for m, shared := range gpuMultipliers(t) {
		t.Run(fmt.Sprint(m.Bits, "-", m.Name), func(t *testing.T) {
			t.Parallel()
			r := NewRandom(t)
			var cases [][2]*big.Int
			for _, modulus := range []*big.Int{Power(m.Bits, -1), Power(m.Bits-1, 1), big.NewInt(3), Power(m.Bits/2, -1), r.Exact(m.Bits), new(big.Int).SetBit(r.Runs(m.Bits), 0, 1)} {
				for _, x := range []*big.Int{new(big.Int), big.NewInt(1), Int(modulus, -1), modulus, Power(m.Bits, -1), Power(m.Bits-1, 0), r.Runs(m.Bits), r.Runs(m.Bits)} {
					cases = append(cases, [2]*big.Int{modulus, x})
				}
				if shared {
					checkPowers(t, m, cases)
					cases = nil
				}
			}
			if !shared {
				checkPowers(t, m, cases)
			}
		})
	}
}

// checkPowers takes pairs of a modulus and a number x, and checks x^6 / R^5.
func checkPowers(t *testing.T, m *modexp.Multiplier, cases [][2]*big.Int) {
	require.Empty(t, wrongPowers(t, m, cases))
}

func wrongPowers(t *testing.T, m *modexp.Multiplier, cases [][2]*big.Int) (wrong []string) {
	b := words.NewBuilder(Target(t))
	radix := m.Radix(b)
	add := func(number func(i int) *big.Int) program.Num {
		return b.Number(program.Values{Size: m.Bits / 8, At: func(i int) []byte { return number(i).Bytes() }})
	}
	x := add(func(i int) *big.Int { return cases[i][1] })
	modulus := modexp.Modulus{Value: cases[0][0].Bytes(), Num: add(func(i int) *big.Int { return cases[i][0] }),
		RadixSquared: add(func(i int) *big.Int { return new(big.Int).Mod(radix, cases[i][0]) })}
	b.Output = m.Power(b, modexp.SlidingWindowsVarTime([]byte{5}), modexp.Term{Modulus: modulus, Base: x, Factor: x})
	out := RunProgram(t, b.Program, len(cases))
	for i, c := range cases {
		want := new(big.Int).Exp(new(big.Int).ModInverse(radix, c[0]), big.NewInt(5), c[0])
		want.Mul(want, new(big.Int).Exp(c[1], big.NewInt(6), c[0])).Mod(want, c[0])
		if !bytes.Equal(want.FillBytes(make([]byte, m.Bits/8)), out.At(i)) {
			wrong = append(wrong, fmt.Sprintf("%#x mod %#x", c[1], c[0]))
		}
	}
	return wrong
}

// Rounded up, each of a column's 24 products errs by nearly a grain if the limbs are tiny. Rounded down,
// full limbs come closest. 32 grains are allowed, and the last two cases show how near that is.
func TestShadowsSurviveTheWorstRounding(t *testing.T) {
	const bits, limbs = 1024, 47
	r := NewRandom(t)
	tiny := func() *big.Int {
		x := new(big.Int)
		for range limbs {
			x = Int(x.Lsh(x, limb.ShadowWidth), int64(1|r.Bytes(1)[0]&2))
		}
		return x
	}
	cases := [][2]*big.Int{{tiny(), tiny()}, {tiny(), tiny()}, {Power(bits, -1), Power(bits, -2)}, {Power(bits, -105), Power(bits, -1)}, {r.Exact(bits), r.Exact(bits)}}
	for _, c := range []struct {
		way         string
		extraGrains int
		straight    bool // rows and a true squaring, as a GPU has them
		right       bool
	}{
		{way: "floor", right: true},
		{way: "ceil", right: true},
		{way: "floor", straight: true, right: true},
		{way: "ceil", straight: true, right: true},
		{way: "ceil", extraGrains: 7, right: true},
		{way: "ceil", extraGrains: 10},
	} {
		layout := limb.Layout{Bits: bits, Unit: limb.F32, Width: limb.ShadowWidth, Lanes: 4}
		if c.straight {
			layout.SquareSegments, layout.MultiplySegments = layout.Limbs(), layout.Limbs()
		}
		m := modexp.InRegisters(Target(t), layout, modexp.ByWorkgroup, 2)
		k := m.Kernel()
		k.Name, k.Generate = fmt.Sprint(k.Name, c), Generator(k.Generate).Rounding(c.way, c.extraGrains)
		require.Equal(t, c.right, len(wrongPowers(t, m, cases)) == 0, "%+v", c)
	}
}

// A GPU takes the floats only once they have won, and a software adapter never, so the
// schemes' own tests do not reach them with secret exponents or with two primes.
func TestFloatsTakeTwoSharedModuli(t *testing.T) {
	const bits, items = 512, 5
	target, r := Target(t), NewRandom(t)
	if !target.Float64 {
		t.Skip("this arithmetic has no 64-bit floats")
	}
	for lanes, exchange := range map[int]modexp.Exchange{1: modexp.Alone, 2: modexp.ByShuffle} {
		layout := limb.Layout{Bits: bits, Unit: limb.F64, Width: limb.FloatWidth, Lanes: lanes, Shared: lanes == 1}
		m, b := modexp.InRegisters(target, layout, exchange, 3), words.NewBuilder(target)
		bases, exponents := Batch(make([]byte, bits/8)), Batch(r.Bytes(bits/8))
		for range items - 1 {
			bases.Append(r.Bytes(bits / 8))
			exponents.Append(r.Bytes(bits / 8))
		}
		base, exponent := b.Number(program.Values{At: bases.At, Size: bits / 8}), b.Number(program.Values{At: exponents.At, Size: bits / 8})
		term := func(modulus *big.Int) modexp.Term {
			return modexp.Term{Modulus: m.SharedModulus(b, modulus.Bytes()), Base: base, Exponent: exponent, Factor: b.One}
		}
		p, q := r.Exact(bits), r.Exact(bits)
		powers := m.Powers(b, m.FixedWindows(bits, bits), term(p), term(q))
		b.Output = b.Products(bits/16, words.Factors{X: powers[0], Y: powers[1]})[0]
		out := RunProgram(t, b.Program, items)
		for i := range items {
			x, e := new(big.Int).SetBytes(bases.At(i)), new(big.Int).SetBytes(exponents.At(i))
			want := new(big.Int).Mul(new(big.Int).Exp(x, e, p), new(big.Int).Exp(x, e, q))
			require.Equal(t, want.FillBytes(make([]byte, bits/4)), out.At(i), "%s, item %d", m.Name, i)
		}
	}
}

// A product on floats passes 2m only if R is barely 8m, -1/m is nearly the radix, and the last two
// quotient limbs are large. A few of these cases have all that.
func TestFloatResultsAreFullyReduced(t *testing.T) {
	const bits, items = 256, 2000
	target, r := Target(t), NewRandom(t)
	if !target.Float64 {
		t.Skip("this arithmetic has no 64-bit floats")
	}
	modulus := new(big.Int).Sub(Power(bits, 1), Power(limb.FloatWidth, 0))
	var cases [][2]*big.Int
	for range items {
		cases = append(cases, [2]*big.Int{modulus, r.Exact(bits)})
	}
	for _, shared := range []bool{false, true} {
		layout := limb.Layout{Bits: bits, Unit: limb.F64, Width: limb.FloatWidth, Lanes: 1, Shared: shared}
		checkPowers(t, modexp.InRegisters(target, layout, modexp.Alone, 3), cases)
	}
}
