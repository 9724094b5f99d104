package modexp

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

var (
	spreadKernel  = kernel.Plain("spread", "power/slots", "power/spread")
	collectKernel = kernel.Plain("collect", "words/words", "power/slots", "power/collect")
)

// Modulus is an odd modulus in a job, prepared for one Multiplier.
type Modulus struct {
	program.Num
	// RadixSquared is R² mod m.
	RadixSquared program.Num
	// Value is the first item's modulus. Only a layout for a shared modulus reads it.
	Value []byte
}

// Radix returns m's Montgomery radix R, big-endian.
func (b *Builder) Radix(m *Multiplier) []byte {
	if m.bases == nil {
		return new(big.Int).Lsh(big.NewInt(1), uint(m.width*m.limbs*m.lanes)).Bytes()
	}
	return b.tables(m).radix.Bytes()
}

func (b *Builder) tables(m *Multiplier) *residueTables {
	tables, err := m.bases()
	if err != nil {
		b.err = err
		return &residueTables{radix: new(big.Int)}
	}
	return tables
}

// Modulus adds an odd modulus to the job. For a shared one the host finds R², and for the
// others the GPU.
func (b *Builder) Modulus(m *Multiplier, o program.Operand) Modulus {
	if !o.Same {
		return b.Prepare(m, b.Add(o))
	}
	squared := nat.RadixSquared(b.Radix(m), o.At(0))
	defer clear(squared)
	return Modulus{Num: b.Add(o), RadixSquared: b.Constant(squared), Value: o.At(0)}
}

// Prepare finds R² on the GPU, for an odd modulus that is already in the job.
func (b *Builder) Prepare(m *Multiplier, n program.Num) Modulus {
	radix := new(big.Int).SetBytes(b.Radix(m))
	return Modulus{Num: n, RadixSquared: b.Remainder(b.Constant(radix.Mul(radix, radix).Bytes()), n)}
}

// Term is base^exponent · factor mod Modulus. Base and Factor need not be reduced, but must fit
// the multiplier's size class. Exponent is unused if the schedule lists its moves.
type Term struct {
	Modulus                Modulus
	Base, Exponent, Factor program.Num
}

// Power computes one term, or two of one shape side by side.
func (b *Builder) Power(m *Multiplier, s Schedule, terms ...Term) []program.Num {
	if m.layout.Shared && len(terms) == 2 { // a dispatch has one uniform modulus
		return append(b.Power(m, s, terms[0]), b.Power(m, s, terms[1])...)
	}
	power := program.Step{Kernel: m.kernel, Lanes: m.lanes, Units: s.moves - s.tableMoves,
		Args: []uint32{s.mode, uint32(s.width), uint32(s.moves), 0, uint32(s.tableMoves)}}
	if m.bases != nil {
		power.Table, power.Args[3] = b.tables(m).table, b.Flag(program.ErrAgain)
	}
	modulus := m.layout.Uniform(terms[0].Modulus.Value)
	defer clear(modulus)
	power.Uniform = b.AddUniform(modulus, s.list)
	products := s.multiplications*m.products[0] + s.squarings*m.products[1]
	power.Cost = m.overhead * products / power.Units
	if b.Multiplier == "" || b.Multiplier == string(m.unit) {
		b.Job.Products, b.Multiplier = b.Job.Products+products*m.lanes*len(terms), string(m.unit)
	}
	b.Vectors = max(b.Vectors, (slotTable+m.entries()*kernel.Flag(m.inMemory()))*m.cells()*m.lanes*len(terms))

	var inputs, outputs [][]program.Num
	for _, t := range terms {
		inputs = append(inputs, []program.Num{t.Modulus.Num, t.Factor, b.one, t.Base, t.Modulus.RadixSquared})
		power.Parts = append(power.Parts, []program.Num{t.Exponent})
		outputs = append(outputs, []program.Num{t.Modulus.Num})
	}
	words := terms[0].Modulus.Words
	results := b.results(words, 1, outputs)
	format := []uint32{uint32(m.width), uint32(m.limbs), uint32(m.lanes), uint32(m.cellBits), uint32(m.cells()), uint32(m.excess)}
	b.Then(program.Step{Kernel: spreadKernel, Parts: inputs, Args: format, Lanes: m.lanes, Cost: 20 * passCost * m.cells()})
	b.Then(power)
	b.Then(program.Step{Kernel: collectKernel, Parts: outputs, Args: format, Cost: passCost * (m.limbs*m.lanes + 2*m.excess*words)})
	return results
}
