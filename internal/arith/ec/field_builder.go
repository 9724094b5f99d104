package ec

import (
	"bytes"
	"math/big"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// What a curve of another form, such as Curve25519, shares with these.

// FieldFor returns the limbs for any odd prime of the curves' sizes.
func FieldFor(t program.Target, prime *big.Int) (limb.Field, error) {
	return fieldOf(t, prime, limbChoices[t.Arithmetic()].fieldWidth).Narrowed()
}

// FieldConstants returns the constants of wgsl/curve/field.wgsl.
func FieldConstants(f limb.Field) kernel.Constants {
	return kernel.Constants{"BITS": f.Prime.BitLen(), "WIDTH": f.Width, "LIMBS": f.Limbs(), "WORDS": f.Words(), "CELLS": cells(f)}
}

// FieldSteps is the part of a [Builder] that needs a field, but no equation.
type FieldSteps struct{ b *Builder }

// NewFieldSteps returns what adds steps over a field to b's program.
func NewFieldSteps(b *words.Builder, f limb.Field) FieldSteps {
	b.Unit = string(limb.U32)
	if f.Wide {
		b.Unit = string(limb.U64)
	}
	return FieldSteps{&Builder{Builder: b, kernels: &kernels{base: f}}}
}

// Slot adds a slot of so many elements.
func (s FieldSteps) Slot(elements int) program.Slot { return s.b.slot(elements) }

// Add adds a step, of which a round has so many multiplications and squarings.
func (s FieldSteps) Add(step program.Step, multiplications, squarings int, operands program.Operands) {
	s.b.step(step, formula{multiplications, squarings}, operands)
}

// Inverting adds a kernel that is built on wgsl/curve/invert.wgsl. It fails an item with ifZero if
// its denominator is 0.
func (s FieldSteps) Inverting(k *kernel.Kernel, ifZero error, arguments program.Arguments, operands program.Operands) {
	s.b.inverting(k, s.b.kernels.base, ifZero, arguments, operands)
}

// RecentTables keeps the tables that were used last. The zero value is ready to use.
type RecentTables struct{ cache tableCache }

// Get returns the table with a public name, in a field's limbs. It builds one that it does not have.
func (r *RecentTables) Get(f limb.Field, name []byte, build func() *program.Table) *program.Table {
	return r.cache.use(tableEntry{point: bytes.Clone(name), width: f.Width, get: sync.OnceValue(build)}).get()
}
