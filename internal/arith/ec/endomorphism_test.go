package ec

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// lambda is a1/b1 mod n.
func lambda(c *Curve) *big.Int {
	x := new(big.Int).ModInverse(c.endomorphism.b1, c.N)
	return x.Mul(x, c.endomorphism.a1).Mod(x, c.N)
}

func mulAdd(x, y, z *big.Int) *big.Int { return new(big.Int).Add(new(big.Int).Mul(x, y), z) }

func TestTheEndomorphismsConstants(t *testing.T) {
	c := Secp256k1()
	e, zero := c.endomorphism, new(big.Int)
	require.Equal(t, c.N, mulAdd(e.a1, e.b2, mulAdd(e.a2, e.b1, zero)))
	require.Zero(t, new(big.Int).Mod(mulAdd(e.b2, lambda(c), e.a2), c.N).Sign())
	x, y := c.Standard.ScalarBaseMult(lambda(c).Bytes())
	require.Equal(t, c.Marshal(new(big.Int).Mod(mulAdd(e.beta, c.Gx, zero), c.P), c.Gy), c.Marshal(x, y))
}

// splitScalars returns those whose halves are least and largest: i + j·λ for small i and j, around
// the origin, and around the corners and the sides of the split's parallelogram.
func splitScalars(c *Curve) (ks []*big.Int) {
	e := c.endomorphism
	for place := range int64(9) {
		first, second := big.NewInt(place%3-1), big.NewInt(place/3-1)
		i := mulAdd(first, e.a1, new(big.Int).Mul(second, e.a2))
		j := mulAdd(second, e.b2, new(big.Int).Mul(first, new(big.Int).Neg(e.b1)))
		centre := mulAdd(j.Rsh(j, 1), lambda(c), i.Rsh(i, 1))
		for _, di := range []int64{-16, -8, -1, 0, 1, 2, 8, 9, 16, 1 << 62} {
			for _, dj := range []int64{-16, -8, -1, 0, 1, 2, 8, 9, 16} {
				k := mulAdd(big.NewInt(dj), lambda(c), testenv.Int(centre, di))
				ks = append(ks, k.Mod(k, c.N))
			}
		}
	}
	return ks
}

func TestSplitMultiplication(t *testing.T) {
	c, dev := Secp256k1(), testenv.Adapter(t)
	if !testenv.Full(dev) && !testenv.Target(t).Wide {
		t.Skip("sampled, since these cases do not depend on the limbs; set PKGPU_TEST_FULL")
	}
	ks := testenv.Sample(dev, 400, splitScalars(c))
	b := c.NewBuilder(program.Variant{Method: program.Window, Target: testenv.Target(t)})
	k := b.Number(program.Values{Size: c.Size, At: func(i int) []byte { return ks[i].Bytes() }})
	offset := big.NewInt(12345) // so that no result is infinity
	product := b.MultiplyVarTime(k, b.Point(program.Shared(c.Generator, len(c.Generator)), program.ErrFault))
	sum := b.XY(b.AddGeneratorVarTime(b.Constant(offset.Bytes()), product), program.ErrFault)
	k1, k2 := b.split(k)
	b.Output = b.Concatenate(k1, k2, sum)

	// Rounding down would give short halves too, but near a point of the lattice.
	e := c.endomorphism
	bounds := []*big.Int{new(big.Int).Add(e.a1, e.a2), new(big.Int).Add(e.b1, e.b2)}
	for _, bound := range bounds {
		bound.Add(bound, new(big.Int).Rsh(bound, 30)).Rsh(bound, 1)
		require.LessOrEqual(t, bound.BitLen(), 128)
	}
	out := testenv.RunProgram(t, b.Program, len(ks))
	for i, k := range ks {
		for h, bound := range bounds {
			half := out.At(i)[4*h*halfWords:][:4*halfWords] // its sign, and its size
			require.LessOrEqual(t, new(big.Int).SetBytes(half[4:]).Cmp(bound), 0, "%#x", k)
		}
		require.Equal(t, c.Marshal(c.Standard.ScalarBaseMult(new(big.Int).Add(k, offset).Bytes()))[1:], out.At(i)[8*halfWords:], "%#x", k)
	}
}
