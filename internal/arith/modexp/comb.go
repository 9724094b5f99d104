package modexp

import (
	"context"
	"maps"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Powers of one base, from the tables of wgsl/power/comb.wgsl.

var combTeeth = kernel.Constant("power/comb", "TEETH")

const (
	// mostTables leaves one squaring for 16 other multiplications, so more could save little.
	mostTables = 16
	// mostCombBits bounds the host's work on the tables, which no cancellation cuts short.
	mostCombBits = 4096
	// combFrom is the batch that is presumed to repay its tables. They cost the host about one
	// exponentiation, and save the GPU three quarters of each.
	combFrom = 1024
)

type anyBatchKey struct{}

// CombAnyBatch returns a context under which tables are built even for a few items. It serves
// tests, and listings of an operation's kernels.
func CombAnyBatch(ctx context.Context) context.Context {
	return context.WithValue(ctx, anyBatchKey{}, true)
}

// RepaysComb reports whether a call with so many items should build tables that no other call will use.
func RepaysComb(ctx context.Context, items int) bool {
	return items >= combFrom || ctx.Value(anyBatchKey{}) != nil
}

// HasComb reports whether such moduli have tables, with any method but RNS.
func (s Moduli) HasComb() bool { return s.Shared && s.Bits <= mostCombBits }

// FixedBase is a base and an odd modulus that all items have, with the length of their exponents.
type FixedBase struct {
	// The base may have any length, and need not be reduced.
	Base, Modulus []byte
	// Bits and UsualBits are as for [Multiplier.FixedWindows].
	Bits, UsualBits int
	// Cache, if set, keeps the tables, and nothing wipes them there. So it is for a public base and
	// modulus. Otherwise their only copy is among the program's constants.
	Cache *CombCache
}

// CombCache holds the tables of one FixedBase, for each format so far. The zero value is empty.
type CombCache struct{ tables sync.Map }

// FixedPower returns base^exponent, fully reduced, for a secret exponent. A multiplier that has no
// comb takes the base as it would any other.
func (m *Multiplier) FixedPower(b *words.Builder, f FixedBase, exponent program.Num) program.Num {
	if m.comb == nil {
		base := ring.New(f.Modulus).Reduce(f.Base)
		defer clear(base)
		term := Term{Modulus: m.SharedModulus(b, f.Modulus), Base: b.Constant(base), Exponent: exponent, Factor: b.One}
		return m.Power(b, m.FixedWindows(f.Bits, f.UsualBits), term)
	}
	const costOfReading = 4 // a word of an entry
	c := combFor(f.Bits)
	step := program.Step{Kernel: m.comb, Arguments: program.Arguments{"tables": c.Tables, "columns": c.Columns},
		Rounds: c.Columns * (c.Tables + 1), Cost: costOfReading * m.laneWords() << combTeeth}
	modulus := Modulus{Num: b.Number(program.Shared(f.Modulus, m.Bits/8)), Value: f.Modulus}
	return m.addCutting(b, step, (step.Rounds-1)*m.multiplyProducts, modulus,
		program.Operands{"exponent": exponent, "entries": m.addTables(b, f)})
}

// combKernel returns the kernel, given the method's own choices and constants.
func (m *Multiplier) combKernel(r kernel.Recipe) *kernel.Kernel {
	r.Choices = maps.Clone(r.Choices)
	r.Choices["scan"] = "power/scan_direct"
	if m.lanes > 1 {
		r.Choices["scan"] = "power/scan_staged"
	}
	if m.layout.Parks() && m.Bits == mostCombBits { // or the table and the moduli would pass WebGPU's 16 KiB
		r.Group = min(r.Group, kernel.DefaultGroup/2)
	}
	return m.cuttingKernel("comb", r)
}

// combFor returns the fewest columns that hold an exponent, and the fewest tables with those.
func combFor(bits int) ring.Comb {
	bits = max(bits, 1)
	columns := (bits-1)/(combTeeth*mostTables) + 1
	return ring.Comb{Teeth: combTeeth, Tables: (bits-1)/(combTeeth*columns) + 1, Columns: columns}
}

// addTables adds the tables to a program, from the cache if there is one.
func (m *Multiplier) addTables(b *words.Builder, f FixedBase) program.Num {
	build := func() []byte {
		plain := ring.New(f.Modulus).CombTables(combFor(f.Bits), f.Base, m.Radix(b).Bytes(), 4*m.entryWords())
		defer clear(plain)
		return m.byLanes(plain)
	}
	if f.Cache != nil {
		once, _ := f.Cache.tables.LoadOrStore(m.format, sync.OnceValue(build))
		return b.Constant(once.(func() []byte)())
	}
	tables := build()
	defer clear(tables)
	return b.Constant(tables)
}

// byLanes returns the entries with each lane's words by themselves, in whole cells. Both forms are
// big-endian, so word 0 comes last.
func (f format) byLanes(plain []byte) []byte {
	entryWords, laneWords, partWords := f.entryWords(), f.laneWords(), (f.laneWords()+3)&^3
	wordsOf := func(x []byte, first int) []byte { return x[len(x)-4*(first+laneWords):][:4*laneWords] }
	entries := len(plain) / 4 / entryWords
	out := make([]byte, 4*entries*f.lanes*partWords)
	for entry := range entries {
		for lane := range f.lanes {
			copy(wordsOf(out, (entry*f.lanes+lane)*partWords), wordsOf(plain, entry*entryWords+lane*f.limbs*f.width/32))
		}
	}
	return out
}

// entryWords returns how many words of a plain number the lanes read between them, rounded up to
// the pairs that the host works in.
func (f format) entryWords() int { return ((f.lanes-1)*f.limbs*f.width/32 + f.laneWords() + 1) &^ 1 }
