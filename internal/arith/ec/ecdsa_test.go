package ec_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// No nonce is known whose point has an x of n or more, so no signature reaches ids 2 and 3.
func TestEveryRecoveryID(t *testing.T) {
	c := ec.Secp256k1()
	xs := []*big.Int{Int(c.N, -1), Int(c.N, 1), big.NewInt(1), Int(c.P, -1)}
	ss := []*big.Int{big.NewInt(5), Int(c.N, -5)}
	b := c.NewBuilder(program.Variant{Target: Target(t)})
	signature := b.Number(program.Values{Size: 2 * c.Size, At: func(i int) []byte { return ss[i/2%2].Bytes() }})
	x := b.Number(program.Values{Size: c.Size, At: func(i int) []byte { return xs[i/4].Bytes() }})
	y := b.Number(program.Values{Size: 1, At: func(i int) []byte { return []byte{byte(i)} }})
	b.Output = b.Recoverable(signature, x, y)
	out := RunProgram(t, b.Program, 4*len(xs))
	for i := range out.Len() {
		id := i%2 ^ i/2%2 | i/4%2*2
		require.Equal(t, slices.Concat(ss[0].FillBytes(make([]byte, 2*c.Size)), []byte{0, 0, 0, byte(id)}), out.At(i), i)
	}
}
