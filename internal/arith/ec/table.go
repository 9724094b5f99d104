package ec

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tables of wgsl/curve/comb.wgsl.

// TableFrom is the batch size from which a shared point's table repays the host's time to build it.
const TableFrom = 1 << 15

// narrowestComb is the window that every table can afford.
const narrowestComb = 5

var widestComb = kernel.Constant("curve/comb", "WIDEST")

// comb is a kind of table.
type comb struct {
	curve *Curve
	field limb.Field
	width int // of a window
}

func entryCells(f limb.Field) int { return (2*f.Words() + 3) / 4 }

func (c comb) windows() int { return (c.curve.BitSize + c.width - 1) / c.width }
func (c comb) entries() int { return c.windows() << (c.width - 1) }
func (c comb) bytes() int   { return 16 * entryCells(c.field) * c.entries() }

// widestWith returns the widest comb that passes a test, and that the target has room for.
func (b *Builder) widestWith(suits func(comb) bool) comb {
	c := comb{b.curve, b.kernels.base, widestComb}
	for c.width > narrowestComb && (!suits(c) || !b.Target.HoldsTable(c.bytes())) {
		c.width--
	}
	return c
}

// secretComb reads all of a window's entries. With a seventh bit that would cost more than the additions
// that it saves. Its table is small enough to let a single signature overtake a long call.
func (b *Builder) secretComb() comb {
	const widest, mostBytes = 6, 360 << 10
	return b.widestWith(func(c comb) bool { return c.width <= widest && c.bytes() <= mostBytes })
}

// publicComb reads only one entry, so it is as wide as so many items repay.
func (b *Builder) publicComb(items int) comb {
	const itemsForAnEntry, widestInSoftware = 32, 7
	return b.widestWith(func(c comb) bool {
		return c.entries() <= items/itemsForAnEntry && (!b.Target.Software || c.width <= widestInSoftware)
	})
}

// table returns the multiples of a public, valid, uncompressed point.
func (c comb) table(point []byte) *program.Table {
	return c.curve.tables.Get(c.field, c.width, point, func() *program.Table { return c.buildTableVarTime(point) })
}

// buildTableVarTime returns d·2^(width·i)·point, for each window i and each d from 1.
func (c comb) buildTableVarTime(point []byte) *program.Table {
	bases := make([]affine, c.windows())
	bases[0].x, bases[0].y = c.curve.Coordinates(point)
	for i := 1; i < len(bases); i++ {
		bases[i] = bases[i-1]
		for range c.width {
			bases[i] = c.curve.addVarTime(bases[i], bases[i])
		}
	}
	entries, size := 1<<(c.width-1), 4*entryCells(c.field)
	words := make([]uint32, c.entries()*size)
	parallel.Each(len(bases), 1, func(i int) {
		p := bases[i]
		for entry := range entries {
			at := (i*entries + entry) * size
			copy(words[at:], c.field.Encode(p.x))
			copy(words[at+c.field.Words():], c.field.Encode(p.y))
			p = c.curve.addVarTime(p, bases[i])
		}
	})
	return &program.Table{Words: words}
}

type affine struct{ x, y *big.Int }

// addVarTime adds public points that are not opposite.
func (c *Curve) addVarTime(p, q affine) affine {
	// slope = (y₂ - y₁)/(x₂ - x₁), or (3x² + a)/2y for a doubling
	rise, run := new(big.Int).Sub(q.y, p.y), new(big.Int).Sub(q.x, p.x)
	if run.Sign() == 0 {
		rise.Mul(p.x, p.x).Mul(rise, big.NewInt(3)).Sub(rise, big.NewInt(c.MinusA))
		run.Lsh(p.y, 1)
	}
	slope := rise.Mul(rise, run.ModInverse(run, c.P)).Mod(rise, c.P)
	// x = slope² - x₁ - x₂
	x := new(big.Int).Mul(slope, slope)
	x.Sub(x, p.x).Sub(x, q.x).Mod(x, c.P)
	// y = slope·(x₁ - x) - y₁
	y := new(big.Int).Sub(p.x, x)
	y.Mul(y, slope).Sub(y, p.y).Mod(y, c.P)
	return affine{x, y}
}
