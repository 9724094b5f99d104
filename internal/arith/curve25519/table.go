package curve25519

import (
	"math/big"

	"filippo.io/edwards25519"
	"filippo.io/edwards25519/field"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// comb is a kind of table of wgsl/curve25519/multiples.wgsl.
type comb struct {
	width   int // of a window
	varTime bool
}

var (
	secretComb = comb{width: kernel.Constant("curve25519/multiples", "SECRET_WINDOW")}
	publicComb = comb{width: kernel.Constant("curve25519/multiples", "PUBLIC_WINDOW"), varTime: true}

	termElements = kernel.StructOf("curve25519/edwards", "Term").Len()
	tables       ec.RecentTables
)

// windows returns how many hold a scalar and a bit more, so that its top digit owes nothing.
func (c comb) windows() int { return order.BitLen()/c.width + 1 }

func termCells(f limb.Field) int { return (termElements*f.Words() + 3) / 4 }

// table returns the multiples of a public point.
func (c comb) table(f limb.Field, point *edwards25519.Point) *program.Table {
	return tables.Get(f, c.width, point.Bytes(), func() *program.Table { return c.buildTableVarTime(f, point) })
}

// buildTableVarTime returns d·2^(width·i)·point, for each window i and each d from 1.
func (c comb) buildTableVarTime(f limb.Field, point *edwards25519.Point) *program.Table {
	bases := make([]edwards25519.Point, c.windows())
	bases[0].Set(point)
	for i := 1; i < len(bases); i++ {
		bases[i].Set(&bases[i-1])
		for range c.width {
			bases[i].Add(&bases[i], &bases[i])
		}
	}
	entries, size := 1<<(c.width-1), 4*termCells(f)
	words := make([]uint32, len(bases)*entries*size)
	parallel.Each(len(bases), 1, func(i int) {
		multiple := edwards25519.NewIdentityPoint()
		for entry := range entries {
			for j, element := range termVarTime(multiple.Add(multiple, &bases[i])) {
				copy(words[(i*entries+entry)*size+j*f.Words():], f.Encode(element))
			}
		}
	})
	return &program.Table{Words: words}
}

// termVarTime returns y + x, y - x and 2d·t, once p is scaled so that z = 1/2.
func termVarTime(p *edwards25519.Point) []*big.Int {
	x, y, z, t := p.ExtendedCoordinates()
	scale := new(field.Element).Invert(z.Add(z, z))
	scaled := func(e *field.Element) *big.Int {
		var bigEndian [Size]byte
		Reverse(bigEndian[:], e.Multiply(e, scale).Bytes())
		return new(big.Int).SetBytes(bigEndian[:])
	}
	product := scaled(t.Add(t, t))
	return []*big.Int{scaled(new(field.Element).Add(y, x)), scaled(new(field.Element).Subtract(y, x)), product.Mul(product, edwardsD)}
}
