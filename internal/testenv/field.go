package testenv

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// everyFunction has each product in one place, and takes it on several factors.
const everyFunction = `
//! import entry/thread
//! import curve/reciprocal
//! operand a
//! operand b
//! operand results

fn read(x: Num) -> Fe {
    var limbs = FeLimbs();
    for (var j = 0u; j < LIMBS; j++) {
        limbs[j] = bitcast<i32>(word(x, j));
    }
    return fe_from_limbs(limbs);
}

fn run() {
    const WHOLE = 1i << WIDTH;
    let a = read(operand_a());
    let b = read(operand_b());
    var results: array<Fe, 25>;
    var lefts = array(loose(a), loose_add(a, b), loose_sub(a, b));
    var rights = array(loose(b), loose_sub(a, b), loose_sub(a, b));
    var weights = array(vec2(WHOLE, 0), vec2(-WHOLE, 0), vec2(WHOLE / 2 - 1, -WHOLE / 2 - 1));
    for (var k = 0u; k < 3u; k++) {
        results[5u * k] = fe_mul_loose(lefts[k], rights[k]);
        results[5u * k + 1u] = fe_square_loose(lefts[k]);
        results[5u * k + 2u] = fe_mul_sub(lefts[k], rights[k], a, b);
        results[5u * k + 3u] = fe_mul_sub_square(lefts[k], rights[k], b);
        results[5u * k + 4u] = fe_mix(weights[k].x, a, weights[k].y, b);
    }
    var others = array(a, fe_add(a, b), fe_sub(a, b), fe_sub_twice(a, b), fe_sub_both(a, b, b), fe_neg(a), fe_double(a), fe_triple(a),
        fe_three_halves(a), fe_reciprocal(fe_sub(a, b)));
    for (var k = 0u; k < 25u; k++) {
        if k >= 15u {
            results[k] = others[k - 15u];
        }
        var limbs = fe_limbs(fe_canonical(results[k]));
        for (var j = 0u; j < LIMBS; j++) {
            set_word(operand_results(), k * LIMBS + j, bitcast<u32>(limbs[j]));
        }
    }
    check_in(operand_results());
}`

// everyResult returns numbers that those results are congruent to. The reciprocal of 0 comes out as 0.
func everyResult(f limb.Field, a, b *big.Int) (results []*big.Int) {
	mul := func(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
	sub := func(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
	mix := func(x, y int64) *big.Int { return new(big.Int).Add(mul(a, big.NewInt(x)), mul(b, big.NewInt(y))) }
	over := func(x, y *big.Int) *big.Int {
		if inverse := new(big.Int).ModInverse(y, f.Prime); inverse != nil {
			return mul(x, inverse)
		}
		return new(big.Int)
	}
	radix, whole := f.Radix(), int64(1)<<f.Width
	lefts, rights := []*big.Int{a, mix(1, 1), mix(1, -1)}, []*big.Int{b, mix(1, -1), mix(1, -1)}
	for k, mixed := range []*big.Int{mix(whole, 0), mix(-whole, 0), mix(whole/2-1, -whole/2-1)} {
		product := mul(lefts[k], rights[k])
		results = append(results, over(product, radix), over(mul(lefts[k], lefts[k]), radix),
			over(sub(product, mul(a, b)), radix), over(sub(product, mul(b, b)), radix), over(mixed, big.NewInt(whole)))
	}
	return append(results, a, mix(1, 1), mix(1, -1), mix(1, -2), mix(1, -3), mix(-1, 0), mix(2, 0), mix(3, 0),
		over(mix(3, 0), big.NewInt(2)), over(mul(radix, radix), mix(1, -1)))
}

// CheckField drives every function that is generated for a field, on the adapter, with the limbs
// that random elements never reach.
func CheckField(t *testing.T, f limb.Field) {
	CheckFieldCode(t, f, func() (string, error) { return f.Generate(nil) })
}

// CheckFieldCode is CheckField for code that may have been changed.
func CheckFieldCode(t *testing.T, f limb.Field, code Generator) {
	r, p, n := NewRandom(t), f.Prime, f.Limbs()
	below := f.Width * (n - 1)
	top := new(big.Int).Lsh(Power(f.TopBits()+1, 2), uint(below)) // the largest top limb
	values := []*big.Int{new(big.Int), big.NewInt(1), big.NewInt(-1), Int(p, -1), p, Int(p, 1), new(big.Int).Neg(p), new(big.Int).Lsh(p, 1), Power(p.BitLen(), -1), Power(p.BitLen(), 0),
		new(big.Int).Add(top, Power(below, -1)), new(big.Int).Neg(top), new(big.Int).Sub(Power(below, -1), top), r.Runs(p.BitLen()), r.Runs(p.BitLen())}
	pair := func(i int) [2]*big.Int { return [2]*big.Int{values[i/len(values)], values[i%len(values)]} }

	built := new(program.Program)
	operand := func(k int) program.Num {
		return built.Input(4*n, func(i int, dst []byte) error {
			for w := range n {
				limb := new(big.Int).Rsh(pair(i)[k], uint(w*f.Width))
				if w < n-1 {
					limb.And(limb, Power(f.Width, -1))
				}
				binary.BigEndian.PutUint32(dst[4*(n-1-w):], uint32(limb.Int64()))
			}
			return nil
		})
	}
	functions := len(everyResult(f, p, p))
	built.Output = built.Scratch(functions * n)
	k := kernel.New(kernel.Recipe{Name: t.Name(), File: "test", Text: everyFunction, Choices: kernel.Choices{"unit": f.Unit.File()},
		Constants: f.Constants(), Generate: code})
	built.Add(program.Step{Kernel: k}, program.Operands{"a": operand(0), "b": operand(1), "results": built.Output})
	out := RunProgram(t, built, len(values)*len(values))
	for i := range out.Len() {
		a, b := pair(i)[0], pair(i)[1]
		for k, want := range everyResult(f, a, b) {
			got := make([]uint32, n)
			for w := range got {
				got[w] = binary.BigEndian.Uint32(out.At(i)[4*(functions*n-1-k*n-w):])
			}
			require.Equal(t, limb.Split(new(big.Int).Mod(want, p).Bytes(), f.Width, n), got, fmt.Sprintf("function %d of %#x and %#x", k, a, b))
		}
	}
}
