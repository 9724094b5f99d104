// Package modexp builds the steps of modular exponentiation, which field, rsa and dsa share.
//
// Every method is a [Multiplier] inside the one exponent loop of wgsl/power/power.wgsl, and
// follows a [Schedule]. A [FixedBase] and RSA's usual exponents have loops of their own.
// [Moduli.Variants] lists the multipliers for a size and a method.
package modexp

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Multiplier is a Montgomery multiplication for one size class, built into the exponent loop.
type Multiplier struct {
	Name   string
	Bits   int
	kernel *kernel.Kernel
	// The kernels for a fixed base, and for an exponent 2^k + 1, if it has them.
	comb, fermat *kernel.Kernel
	format
	// window is the widest that pays for a secret exponent, whose table is read whole.
	window int
	excess int // a result is below m·2^excess

	// Each lane's limb products in a multiplication and in a square, the unit that does them, and
	// the rough count of instructions for each.
	multiplyProducts, squareProducts int
	unit                             limb.Unit
	productCost                      int

	layout limb.Layout  // set for multipliers in registers
	bases  residueBases // set for RNS
}

// format is how a multiplier holds numbers: Format in wgsl/power/format.wgsl.
type format struct{ width, cellBits, limbs, lanes int }

func (f format) cells() int { return (f.limbs*f.cellBits + 127) / 128 }

// Kernel returns the exponent loop with this multiplier.
func (m *Multiplier) Kernel() *kernel.Kernel { return m.kernel }

// Kernels returns that, and the others with this multiplier.
func (m *Multiplier) Kernels() []*kernel.Kernel {
	return slices.DeleteFunc([]*kernel.Kernel{m.kernel, m.comb, m.fermat}, func(k *kernel.Kernel) bool { return k == nil })
}

// entries returns the size of the table of powers.
func (m *Multiplier) entries() int { return max(slidingEntries, 1<<m.window) }

// tableInWorkspace reports whether the table of powers is too large for a thread's private memory.
func (m *Multiplier) tableInWorkspace() bool {
	const mostPrivateCells = 16 // in an entry; 32 of those are the 8 KiB that WGSL promises
	return m.cells() > mostPrivateCells
}

// entryTable returns the file for the table's entries, the cells in each, and how many entries a
// scan reads at a time: as many as there are registers for.
func (m *Multiplier) entryTable() (file string, cells, scan int) {
	switch {
	case m.unit == limb.F64:
		words := m.limbs + (m.limbs+4)/5 // the file asserts that this is enough
		return "power/entries_packed", (words + 3) / 4, 4
	case m.cells() <= 4:
		return "power/entries_plain", m.cells(), 4
	case m.cells() == 5:
		return "power/entries_plain", m.cells(), 2
	}
	return "power/entries_plain", m.cells(), 1
}

// withKernel completes m. The recipe has the method's own choices and constants.
func (m *Multiplier) withKernel(r kernel.Recipe) *Multiplier {
	if m.bases == nil {
		m.fermat = m.cuttingKernel("fermat", r)
	}
	if m.bases == nil && m.Bits <= mostCombBits {
		m.comb = m.combKernel(r)
	}

	entries, entryCells, scan := m.entryTable()
	constants := kernel.Constants{
		"LANES":       m.lanes,
		"CELLS":       m.cells(),
		"ENTRIES":     m.entries(),
		"ENTRY_CELLS": entryCells,
		"SCAN":        scan,
		"LIST":        m.layout.UniformWords() / 4,
		"CONVERTS":    kernel.Bool(m.bases != nil),
	}
	if m.tableInWorkspace() {
		constants["ENTRIES"] = 1
	}
	if m.unit == limb.F64 {
		constants["LIMBS"] = m.limbs
	}
	maps.Copy(constants, r.Constants)
	r.Name, r.File = fmt.Sprintf("power-%d-%s", m.Bits, m.Name), "power/power"
	r.Constants, r.Choices["entries"] = constants, entries
	m.kernel = kernel.New(r)
	return m
}

// integerUnit is an arithmetic's integer multiplier.
type integerUnit struct {
	limb.Unit
	columnBits int
	// widest is the limb width that leaves a column room for a few products between carries.
	widest int
	// wordProducts is how many of its products make one of two full words.
	wordProducts int
}

func integerUnitOf(t program.Target) integerUnit {
	if t.Wide {
		return integerUnit{Unit: limb.U64, columnBits: 64, widest: 29, wordProducts: 1}
	}
	return integerUnit{Unit: limb.U32, columnBits: 32, widest: 14, wordProducts: 4}
}
