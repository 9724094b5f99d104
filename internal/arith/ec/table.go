package ec

import (
	"bytes"
	"math/big"
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The table of wgsl/curve/comb.wgsl.
var (
	combWidth   = kernel.Constant("curve/comb", "WINDOW")
	combEntries = kernel.Constant("curve/comb", "ENTRIES")
)

// TableFrom is the batch size from which a shared point's table repays the host's time to build it.
const TableFrom = 1 << 15

// keptTables is for each curve: its generator in both arithmetics, and a few shared keys.
const keptTables = 8

func (c *Curve) combWindows() int { return (c.BitSize + combWidth - 1) / combWidth }

// tableCache keeps the tables of the points that were used last.
type tableCache struct {
	mu      sync.Mutex
	entries []tableEntry
}

type tableEntry struct {
	point []byte
	width int
	get   func() *program.Table
}

// table returns the multiples of a public, valid, uncompressed point.
func (c *Curve) table(f limb.Field, point []byte) *program.Table {
	point = bytes.Clone(point)
	build := sync.OnceValue(func() *program.Table { return c.buildTableVarTime(f, point) })
	return c.tables.use(tableEntry{point: point, width: f.Width, get: build}).get()
}

// use returns the cache's entry for the same point and width, or else adds this one.
func (cache *tableCache) use(entry tableEntry) tableEntry {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	found := slices.IndexFunc(cache.entries, func(e tableEntry) bool { return e.width == entry.width && bytes.Equal(e.point, entry.point) })
	switch {
	case found >= 0:
		entry = cache.entries[found]
		cache.entries = slices.Delete(cache.entries, found, found+1)
	case len(cache.entries) == keptTables:
		cache.entries = slices.Delete(cache.entries, 0, 1)
	}
	cache.entries = append(cache.entries, entry)
	return entry
}

// buildTableVarTime returns d·32^i·point, for each window i and each d from 1.
func (c *Curve) buildTableVarTime(f limb.Field, point []byte) *program.Table {
	bases := make([]affine, c.combWindows())
	bases[0].x, bases[0].y = c.Coordinates(point)
	for i := 1; i < len(bases); i++ {
		bases[i] = bases[i-1]
		for range combWidth {
			bases[i] = c.addVarTime(bases[i], bases[i])
		}
	}
	size := 4 * cells(f)
	words := make([]uint32, len(bases)*combEntries*2*size)
	parallel.Each(len(bases), 1, func(i int) {
		p := bases[i]
		for entry := range combEntries {
			at := (i*combEntries + entry) * 2 * size
			copy(words[at:], f.Encode(p.x))
			copy(words[at+size:], f.Encode(p.y))
			p = c.addVarTime(p, bases[i])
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
