package modexp

import (
	"maps"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

var (
	spreadKernel  = kernel.New(kernel.Recipe{Name: "spread", File: "power/spread"})
	collectKernel = kernel.New(kernel.Recipe{Name: "collect", File: "power/collect"})
)

// Modulus is an odd modulus in a program, prepared for one Multiplier.
type Modulus struct {
	program.Num
	// RadixSquared is R² mod m, or else becomes that by so many Montgomery squarings.
	RadixSquared program.Num
	squarings    int
	// Value is the first item's modulus. Only a layout for a shared modulus reads it.
	Value []byte
}

// Radix returns the Montgomery radix R.
func (m *Multiplier) Radix(b *words.Builder) *big.Int {
	if m.bases != nil {
		return m.bases.in(b.Program).radix
	}
	return powerOfTwo(m.width * m.limbs * m.lanes)
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// SharedModulus adds an odd modulus that all items have. The host finds R².
func (m *Multiplier) SharedModulus(b *words.Builder, value []byte) Modulus {
	radix := m.Radix(b).Bytes()
	squared := ring.New(value).Mul(radix, radix)
	defer clear(squared)
	return Modulus{Num: b.Number(program.Shared(value, m.Bits/8)), RadixSquared: b.Constant(squared), Value: value}
}

// Modulus adds an odd modulus for each item, which fill gives as for an input. The GPU finds R².
//
// It takes long division only as far as 2^k·R mod m, where R = 2^(k·2^j). That is 2^k in Montgomery
// form, and j squarings make it R in that form.
func (m *Multiplier) Modulus(b *words.Builder, fill func(i int, dst []byte) error) Modulus {
	const leastK = 64 // a squaring that halves it would save hardly a digit of the division
	n, radix := b.Input(m.Bits/8, fill), m.Radix(b)
	root, squarings := radix, 0
	for k := int(radix.TrailingZeroBits()); k > leastK && k%2 == 0; k /= 2 { // RNS's radix is odd
		root, squarings = powerOfTwo(k/2), squarings+1
	}
	dividend := b.Constant(new(big.Int).Mul(root, radix).Bytes())
	return Modulus{Num: n, RadixSquared: b.Remainder(dividend, n), squarings: squarings}
}

// Term is Base^Exponent · Factor mod Modulus. Base and Factor need not be reduced, but must fit
// the multiplier's size class. Exponent is unused if the schedule was made for one exponent.
type Term struct {
	Modulus                Modulus
	Base, Exponent, Factor program.Num
}

// Power returns the value of a term, fully reduced.
func (m *Multiplier) Power(b *words.Builder, s Schedule, t Term) program.Num {
	return m.Powers(b, s, t)[0]
}

// Powers is Power for one term, or for two side by side, which have the same lengths, and moduli that
// were added in the same way. It takes three steps: from words to limbs, the exponent loop, and back.
func (m *Multiplier) Powers(b *words.Builder, s Schedule, terms ...Term) []program.Num {
	if m.layout.Shared && len(terms) == 2 { // a dispatch has one uniform modulus
		return []program.Num{m.Power(b, s, terms[0]), m.Power(b, s, terms[1])}
	}
	if m.unit == limb.F64 {
		checkRounding(b)
	}
	m.spread(b, terms)
	m.loop(b, s, terms)
	return m.collect(b, terms)
}

// formatWith returns the arguments of wgsl/power/format.wgsl, and some more.
func (m *Multiplier) formatWith(more program.Arguments) program.Arguments {
	all := program.Arguments{"width": m.width, "cell_bits": m.cellBits, "limbs": m.limbs, "cells": m.cells(), "lanes": m.lanes}
	maps.Copy(all, more)
	return all
}

func (m *Multiplier) spread(b *words.Builder, terms []Term) {
	slots := slotTable
	if m.tableInWorkspace() {
		slots += m.entries()
	}
	fresh := b.Workspace(slots * m.cells() * m.lanes * len(terms))

	var parts []program.Operands
	for _, t := range terms {
		parts = append(parts, program.Operands{
			"modulus": t.Modulus.Num, "radix_squared": t.Modulus.RadixSquared, "base": t.Base, "factor": t.Factor, "one": b.One})
	}
	wordsWritten := len(parts[0]) * 4 * m.cells()
	b.Add(program.Step{Kernel: spreadKernel, Arguments: m.formatWith(program.Arguments{"fresh": kernel.Bool(fresh)}),
		Lanes: m.lanes, Cost: words.PassCost * wordsWritten}, parts...)
}

func (m *Multiplier) loop(b *words.Builder, s Schedule, terms []Term) {
	radixSquarings := terms[0].Modulus.squarings
	step := program.Step{Kernel: m.kernel, Lanes: m.lanes, Rounds: s.moves - s.tableMoves,
		Arguments: program.Arguments{"schedule": s.mode, "window": s.window, "radix_squarings": radixSquarings,
			"moves": s.moves, "table_moves": s.tableMoves}}
	if m.bases != nil {
		step.Table = m.bases.in(b.Program).table
		step.Arguments["shares_factor"] = b.Failure(program.ErrAgain)
	}
	modulus := m.layout.Uniform(terms[0].Modulus.Value)
	defer clear(modulus)
	step.Uniform = b.Uniform(modulus, s.list)

	products := s.multiplications*m.multiplyProducts + (s.squarings+s.conversions*radixSquarings)*m.squareProducts
	step.Cost = m.productCost * products / step.Rounds
	m.countProducts(b, products*len(terms))

	var parts []program.Operands
	for _, t := range terms {
		parts = append(parts, program.Operands{"exponent": t.Exponent})
	}
	b.Add(step, parts...)
}

// countProducts adds each lane's limb products to the program's count, unless that is of another unit.
func (m *Multiplier) countProducts(b *words.Builder, products int) {
	if b.Unit == "" || b.Unit == string(m.unit) {
		b.Unit = string(m.unit)
		b.Program.Products += products * m.lanes
	}
}

func (m *Multiplier) collect(b *words.Builder, terms []Term) (results []program.Num) {
	length := terms[0].Modulus.Words
	var parts []program.Operands
	for _, t := range terms {
		result := b.Scratch(length + 1)
		parts = append(parts, program.Operands{"result": result, "modulus": t.Modulus.Num})
		results = append(results, result.Slice(0, length))
	}
	b.Add(program.Step{Kernel: collectKernel, Arguments: m.formatWith(program.Arguments{"excess": m.excess}),
		Cost: words.PassCost * (m.limbs*m.lanes + 2*m.excess*length)}, parts...)
	return results
}
