package ring_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ring"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func TestCombTablesAreFullyReduced(t *testing.T) {
	const size = 40
	r, c := NewRandom(t), ring.Comb{Teeth: 3, Tables: 2, Columns: 5}
	for _, m := range []*big.Int{big.NewInt(1), big.NewInt(45), Power(256, -1), Power(255, 1), Power(192, 1), r.Exact(254), r.Exact(8 * size)} {
		for _, g := range []*big.Int{new(big.Int), Int(m, -1), m, r.Exact(700)} {
			scale := r.Exact(330)
			tables := ring.New(m.Bytes()).CombTables(c, g.Bytes(), scale.Bytes(), size)
			require.Len(t, tables, size*c.Tables<<c.Teeth)
			for n := range c.Tables << c.Teeth {
				e := new(big.Int)
				for i := range c.Teeth {
					e.SetBit(e, (n>>c.Teeth*c.Teeth+i)*c.Columns, uint(n>>i&1))
				}
				want := new(big.Int).Exp(g, e, m)
				want.Mul(want, scale).Mod(want, m)
				require.Equal(t, want.FillBytes(make([]byte, size)), tables[len(tables)-size*(n+1):][:size], "entry %d of %#x mod %#x", n, g, m)
			}
		}
	}
}
