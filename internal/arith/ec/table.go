package ec

import (
	"bytes"
	"math/big"
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The table of wgsl/curve/comb.wgsl.
const (
	combWidth   = 5
	combEntries = 16
	keptTables  = 8
)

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
	cache := &c.tables
	cache.mu.Lock()
	entry := tableEntry{point: bytes.Clone(point), width: f.Width}
	entry.get = sync.OnceValue(func() *program.Table { return c.buildTable(f, entry.point) })
	found := slices.IndexFunc(cache.entries, func(e tableEntry) bool { return e.width == f.Width && bytes.Equal(e.point, point) })
	get := entry
	if found >= 0 {
		get = cache.entries[found]
		cache.entries = slices.Delete(cache.entries, found, found+1)
	}
	cache.entries = append(cache.entries[max(0, len(cache.entries)+1-keptTables):], get)
	cache.mu.Unlock()
	return get.get()
}

func (c *Curve) buildTable(f limb.Field, point []byte) *program.Table {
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
		for entry, p := 0, bases[i]; entry < combEntries; entry, p = entry+1, c.addVarTime(p, bases[i]) {
			at := (i*combEntries + entry) * 2 * size
			copy(words[at:], f.Encode(p.x))
			copy(words[at+size:], f.Encode(p.y))
		}
	})
	return &program.Table{Words: words}
}

type affine struct{ x, y *big.Int }

// addVarTime adds public points that are not opposite.
func (c *Curve) addVarTime(p, q affine) affine {
	rise, run := new(big.Int).Sub(q.y, p.y), new(big.Int).Sub(q.x, p.x)
	if run.Sign() == 0 {
		rise.Mul(p.x, p.x).Mul(rise, big.NewInt(3)).Sub(rise, big.NewInt(c.MinusA))
		run.Lsh(p.y, 1)
	}
	slope := rise.Mul(rise, run.ModInverse(run, c.P)).Mod(rise, c.P)
	x := new(big.Int).Mul(slope, slope)
	x.Sub(x, p.x).Sub(x, q.x).Mod(x, c.P)
	y := new(big.Int).Sub(p.x, x)
	return affine{x, y.Mul(y, slope).Sub(y, p.y).Mod(y, c.P)}
}
