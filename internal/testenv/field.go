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

const everyFunction = `
//! import entry/thread
//! import generated
//! constant LIMBS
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
    let a = read(operand_a());
    let b = read(operand_b());
    var results = array(a, fe_mul(a, b), fe_square(a), fe_add(a, b), fe_sub(a, b), fe_sub_twice(a, b), fe_neg(a), fe_double(a), fe_triple(a));
    for (var k = 0u; k < 9u; k++) {
        var limbs = fe_limbs(fe_canonical(results[k]));
        for (var j = 0u; j < LIMBS; j++) {
            set_word(operand_results(), k * LIMBS + j, bitcast<u32>(limbs[j]));
        }
    }
    check_in(operand_results());
}`

// CheckField drives every function that is generated for a field, on the adapter, with the limbs
// that random elements never reach.
func CheckField(t *testing.T, f limb.Field) {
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
	built.Output = built.Scratch(9 * n)
	k := kernel.New(kernel.Recipe{Name: t.Name(), File: "test", Text: everyFunction, Constants: kernel.Constants{"LIMBS": n},
		Generate: func() (string, error) { return f.Generate(nil) }})
	built.Add(program.Step{Kernel: k}, program.Operands{"a": operand(0), "b": operand(1), "results": built.Output})
	out, inverse := RunProgram(t, built, len(values)*len(values)), new(big.Int).ModInverse(f.Radix(), p)
	for i := range out.Len() {
		a, b := pair(i)[0], pair(i)[1]
		mul := func(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
		mix := func(x, y int64) *big.Int { return new(big.Int).Add(mul(a, big.NewInt(x)), mul(b, big.NewInt(y))) }
		for k, want := range []*big.Int{mix(1, 0), mul(mul(a, b), inverse), mul(mul(a, a), inverse), mix(1, 1), mix(1, -1), mix(1, -2), mix(-1, 0), mix(2, 0), mix(3, 0)} {
			got := make([]uint32, n)
			for w := range got {
				got[w] = binary.BigEndian.Uint32(out.At(i)[4*(9*n-1-k*n-w):])
			}
			require.Equal(t, limb.Split(want.Mod(want, p).Bytes(), f.Width, n), got, fmt.Sprintf("function %d of %#x and %#x", k, a, b))
		}
	}
}
