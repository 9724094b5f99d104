// Package modular builds the jobs of modular arithmetic, which packages field and rsa share.
package modexp

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Multiplier is a Montgomery multiplication for one size class, built into the exponent loop.
type Multiplier struct {
	Name   string
	Bits   int
	kernel *program.Kernel
	// How it holds numbers: see Format in wgsl/power/slots.wgsl.
	width, limbs, lanes, cellBits int
	// Window is the widest window that pays for a secret exponent, whose table is read whole.
	Window int
	excess int // a result is below m·2^excess
	// products counts each lane's multiplications on `unit` in a multiplication and a square.
	products [2]int
	unit     limb.Unit
	overhead int // instructions for each of those
	// layout is set for multipliers in registers.
	layout limb.Layout
	// bases is set for RNS.
	bases func() (*residueTables, error)
}

type residueTables struct {
	table *program.Table
	radix *big.Int
}

// Kernel returns the exponent loop with this multiplier.
func (m *Multiplier) Kernel() *program.Kernel { return m.kernel }

func (m *Multiplier) cells() int { return (m.limbs*m.cellBits + 127) / 128 }

// inMemory reports whether the table of powers is too large for a thread's private memory.
func (m *Multiplier) inMemory() bool { return m.cells() > 16 }

// entries returns the size of the table of powers. Sliding windows take 16.
func (m *Multiplier) entries() int { return max(16, 1<<m.Window) }

// build completes m with its kernel.
func (m *Multiplier) build(group int, constants kernel.Constants, generate func() (string, error), files ...string) *Multiplier {
	m.Window, m.excess = cmp.Or(m.Window, 4), max(m.excess, 1)
	all := kernel.Constants{"CELLS": m.cells(), "LANES": m.lanes, "LIMBS": m.limbs, "WIDTH": m.width,
		"ENTRIES": m.entries(), "ENTRY_CELLS": m.cells(), "SCAN": 1, "LIST": m.layout.UniformWords() / 4, "CONVERTS": kernel.Flag(m.bases != nil)}
	entries := "power/entries_plain"
	switch { // a scan takes as many entries at a time as there are registers for
	case m.unit == limb.F64:
		entries, all["ENTRY_CELLS"], all["SCAN"] = "power/entries_packed", (m.limbs+(m.limbs+4)/5+3)/4, 4
	case m.cells() <= 4:
		all["SCAN"] = 4
	case m.cells() == 5:
		all["SCAN"] = 2
	}
	if m.inMemory() {
		all["ENTRIES"] = 1
	}
	maps.Copy(all, constants)
	m.kernel = kernel.Module{Name: fmt.Sprintf("power-%d-%s", m.Bits, m.Name), Group: group, Constants: all, Generate: generate,
		Files: append(files, "power/slots", entries, "power/power")}.Kernel()
	return m
}

func integerUnit(t program.Target) limb.Unit {
	if t.Wide {
		return limb.U64
	}
	return limb.U32
}

// InRegisters returns the multiplier of a layout. Its lanes talk by subgroup shuffles if
// shuffle is set, and else through workgroup memory. Its name gives the unit, lanes × limbs ×
// width, the segments of a square and of a multiplication, and the window.
func InRegisters(t program.Target, l limb.Layout, shuffle bool, window int) *Multiplier {
	m := &Multiplier{Name: fmt.Sprintf("%s-%dx%dx%d-s%d-m%d-w%d", l.Unit, l.Lanes, l.Limbs(), l.Width, l.SquareSegments, l.MultiplySegments, window), Window: window,
		Bits: l.Bits, width: l.Width, limbs: l.Limbs(), lanes: l.Lanes, cellBits: l.CellBits(),
		products: [2]int{l.Products(false), l.Products(true)}, unit: l.Unit, overhead: 2, layout: l}
	group, files := 64, []string{"runner/thread_per_item"}
	switch {
	case l.Shared:
		m.Name += "-shared"
	case l.Lanes == 1:
	case shuffle:
		m.Name += "-shuffle"
		group, files = max(l.Lanes, 64>>(3*kernel.Flag(t.Software))), []string{"runner/lanes_subgroup"}
	default:
		m.Name += "-workgroup"
		group, files = groupOf(t, l.Lanes, 32), []string{"runner/lanes_workgroup", "runner/exchange_workgroup"}
	}
	if l.Unit != limb.F64 {
		return m.build(group, nil, l.Generate, files...)
	}
	m.overhead = 4
	return m.build(group, kernel.Constants{"SUBNORMALS": kernel.Flag(t.Subnormals)}, l.Generate, append(files, "power/floats")...)
}

// groupOf sizes a workgroup whose threads meet at barriers. Its idle items work on padding,
// which a software adapter cannot afford.
func groupOf(t program.Target, lanes, most int) int {
	if t.Software {
		most = 4
	}
	return lanes << max(0, bits.Len(uint(most/lanes))-1)
}

// inLoops returns the serial multiplier for numbers that do not fit in registers.
func inLoops(t program.Target, size int) *Multiplier {
	unit, columnBits := integerUnit(t), 32+32*kernel.Flag(t.Wide)
	width := columnBits/2 - 1
	n := (size + 2 + 4*width - 1) / (4 * width) * 4
	m := &Multiplier{Name: fmt.Sprint(unit, "-loops"), Bits: size, width: width, limbs: n, lanes: 1, cellBits: 32,
		products: [2]int{2 * n * n, 2 * n * n}, unit: unit, overhead: 5}
	if t.Software {
		m.Window = 2 // an old lavapipe has too few loop iterations for a larger table
	}
	alias := func() (string, error) { return fmt.Sprintf("alias Column = %s;\n", unit), nil }
	return m.build(64, kernel.Constants{"COLUMN_BITS": columnBits}, alias, "runner/thread_per_item", "words/words", "power/serial_loops")
}

// cios returns the papers' reference multiplier. Its carries are emulated in either arithmetic.
func cios(size int) *Multiplier {
	n := size / 32
	m := &Multiplier{Name: "cios", Bits: size, width: 32, limbs: n, lanes: 1, cellBits: 32,
		products: [2]int{8 * n * n, 8 * n * n}, unit: limb.U32, overhead: 6}
	return m.build(64, nil, nil, "runner/thread_per_item", "words/words", "words/product_portable", "power/cios")
}

// P224 is the prime 2^224 - 2^96 + 1.
var P224, _ = new(big.Int).SetString("ffffffffffffffffffffffffffffffff000000000000000000000001", 16)

// special returns the multiplier that knows the shape of P224.
func special(t program.Target) *Multiplier {
	f := limb.Field{Prime: P224, Wide: t.Wide, Width: 13 + 16*kernel.Flag(t.Wide), Unrolled: true}
	m := &Multiplier{Name: fmt.Sprint(integerUnit(t), "-p224"), Bits: 224, width: f.Width, limbs: f.Limbs(), lanes: 1, cellBits: 32, Window: 3,
		products: [2]int{f.Products(false), f.Products(true)}, unit: integerUnit(t), overhead: 4}
	return m.build(64, nil, func() (string, error) { return f.Generate(nil) }, "runner/thread_per_item", "power/special")
}

// inResidues returns the RNS multiplier with two base extensions.
func inResidues(t program.Target, size int, first, second string) *Multiplier {
	n := rns.Size(size)
	product, arithmetic := kernel.Products(t.Wide)
	count := (2*n + 24) * (4 - 3*kernel.Flag(t.Wide))
	m := &Multiplier{Name: fmt.Sprintf("rns-%s-%s-%s", first, second, arithmetic), Bits: size, width: rns.Width, limbs: 1, lanes: n, cellBits: 32,
		Window: 5, excess: bits.Len(uint(n)), products: [2]int{count, count}, unit: integerUnit(t), overhead: 6, bases: usualBases[size]}
	if first == "mrs" || second == "mrs" {
		m.overhead *= 8
	}
	constants := kernel.Constants{"QUADS": n / 4, "KEEPS_COLUMNS": kernel.Flag(n <= 56 && !t.Software),
		"FIRST_EXTENSION": slices.Index(rns.Extensions, first), "SECOND_EXTENSION": slices.Index(rns.Extensions, second)}
	return m.build(groupOf(t, n, 64), constants, nil,
		"runner/lanes_workgroup", "words/words", product, "rns/residue", "rns/extend", "rns/montgomery")
}

func basesOf(size int, avoid *big.Int) func() (*residueTables, error) {
	return sync.OnceValues(func() (*residueTables, error) {
		b, err := rns.New(size, avoid)
		if err != nil {
			return nil, err
		}
		return &residueTables{&program.Table{Words: b.Table()}, b.Range[0]}, nil
	})
}

var usualBases = func() map[int]func() (*residueTables, error) {
	all := map[int]func() (*residueTables, error){}
	for _, size := range classes {
		all[size] = basesOf(size, nil)
	}
	return all
}()

// Avoiding returns m, with RNS bases that share no factor with the odd number n.
func (m *Multiplier) Avoiding(n []byte) *Multiplier {
	if m.bases == nil {
		return m
	}
	other := *m
	other.bases = basesOf(m.Bits, new(big.Int).SetBytes(n))
	return &other
}
