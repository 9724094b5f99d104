package modexp

import (
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Exchange is how the lanes of an item pass words to each other.
type Exchange int

// An item in one lane is Alone.
const (
	Alone Exchange = iota
	ByShuffle
	ByWorkgroup
)

// InRegisters returns the multiplier of a layout. Its name gives the unit, lanes × limbs × width,
// the segments of a square and of a multiplication, the window, and where the lanes or a shared
// modulus meet.
func InRegisters(t program.Target, l limb.Layout, exchange Exchange, window int) *Multiplier {
	m := &Multiplier{
		Name:   fmt.Sprintf("%s-%dx%dx%d-s%d-m%d-w%d", l.Unit, l.Lanes, l.Limbs(), l.Width, l.SquareSegments, l.MultiplySegments, window),
		Bits:   l.Bits,
		format: format{width: l.Width, cellBits: l.CellBits(), limbs: l.Limbs(), lanes: l.Lanes},
		window: window, excess: l.Excess(), layout: l,
		multiplyProducts: l.MultiplyProducts(), squareProducts: l.SquareProducts(), unit: l.Unit, productCost: 2,
	}
	r := kernel.Recipe{Choices: kernel.Choices{"entry": "entry/thread", "method": l.Unit.File()}, Generate: l.Generate}
	switch {
	case l.Shared:
		m.Name += "-shared"
	case exchange == ByShuffle:
		m.Name += "-shuffle"
		r.Choices["entry"], r.Group = "entry/lanes_subgroup", shuffleGroup(t, l.Lanes)
		r.Choices["own_cells"] = "entry/no_own_cells"
		if l.Parks() {
			r.Choices["own_cells"] = "power/parked"
		}
	case exchange == ByWorkgroup:
		m.Name += "-workgroup"
		r.Choices["entry"], r.Group = "entry/lanes_exchange", barrierGroup(t, l.Lanes, 32)
	}
	switch l.Unit {
	case limb.F32:
		m.productCost = 3
	case limb.F64:
		m.productCost, r.Constants = 4, kernel.Constants{"SUBNORMALS": kernel.Bool(t.Subnormals), "BIASED": kernel.Bool(l.Biased())}
	}
	return m.withKernel(r)
}

// shuffleGroup sizes a workgroup whose threads shuffle, so that no item lies across two subgroups.
func shuffleGroup(t program.Target, lanes int) int {
	const usualSubgroup, lavapipes = 32, 8
	switch {
	case t.Software: // idle items work on padding
		return max(lanes, lavapipes/lanes*lanes)
	case usualSubgroup%lanes != 0:
		return usualSubgroup / lanes * lanes
	}
	return kernel.DefaultGroup
}

// barrierGroup sizes a workgroup whose threads meet at barriers: the lanes of 2^k items, within
// `most` threads if one item fits. Idle items work on padding, which a software adapter cannot afford.
func barrierGroup(t program.Target, lanes, most int) int {
	if t.Software {
		most = 4
	}
	group := lanes
	for 2*group <= most {
		group *= 2
	}
	return group
}

// inLoops returns the serial multiplier for numbers that do not fit in registers.
func inLoops(t program.Target, bits int) *Multiplier {
	unit := integerUnitOf(t)
	width := unit.columnBits/2 - 1
	cells := (bits + 2 + 4*width - 1) / (4 * width) // R is at least 4m
	n := 4 * cells
	m := &Multiplier{
		Name: fmt.Sprint(unit.Unit, "-loops"), Bits: bits,
		format: format{width: width, cellBits: 32, limbs: n, lanes: 1},
		window: 4, excess: 1,
		multiplyProducts: 2 * n * n, squareProducts: 2 * n * n, unit: unit.Unit, productCost: 5,
	}
	if t.Software {
		m.window = 2 // an old lavapipe has too few loop iterations for a larger table
	}
	return m.withKernel(kernel.Recipe{
		Choices:   kernel.Choices{"entry": "entry/thread", "method": "power/serial_loops"},
		Constants: kernel.Constants{"WIDTH": width, "COLUMN_BITS": unit.columnBits},
		Generate:  func() (string, error) { return fmt.Sprintf("alias Column = %s;\n", unit.Unit), nil },
	})
}

// cios returns the papers' reference multiplier. Its carries are emulated in either arithmetic,
// so each of its 2n² word products is four.
func cios(bits int) *Multiplier {
	n := bits / 32
	m := &Multiplier{
		Name: "cios", Bits: bits,
		format: format{width: 32, cellBits: 32, limbs: n, lanes: 1},
		window: 4, excess: 1,
		multiplyProducts: 8 * n * n, squareProducts: 8 * n * n, unit: limb.U32, productCost: 6,
	}
	return m.withKernel(kernel.Recipe{
		Choices:   kernel.Choices{"entry": "entry/thread", "method": "power/cios"},
		Constants: kernel.Constants{"LIMBS": n},
	})
}

// P224Bits is the size class of [P224] alone.
const P224Bits = 224

// P224 is the prime 2^224 - 2^96 + 1.
var P224, _ = new(big.Int).SetString("ffffffffffffffffffffffffffffffff000000000000000000000001", 16)

// special returns the multiplier that knows the shape of P224.
func special(t program.Target) *Multiplier {
	f := limb.Field{Prime: P224, Unit: limb.F32, Width: limb.ShadowWidth + 1, Unrolled: true}
	if t.Wide {
		f.Unit, f.Width = limb.U64, integerUnitOf(t).widest
	}
	m := &Multiplier{
		Name: fmt.Sprint(f.Unit, "-p224"), Bits: P224Bits,
		format: format{width: f.Width, cellBits: 32, limbs: f.Limbs(), lanes: 1},
		window: 3, excess: 1,
		multiplyProducts: f.MultiplyProducts(), squareProducts: f.SquareProducts(), unit: f.Unit, productCost: 4,
	}
	return m.withKernel(kernel.Recipe{
		Choices:   kernel.Choices{"entry": "entry/thread", "method": "power/special", "unit": f.Unit.File()},
		Constants: kernel.Constants{"LIMBS": f.Limbs()},
		Generate:  func() (string, error) { return f.Generate(nil) },
	})
}
