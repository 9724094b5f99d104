package modexp

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

var (
	fixedWindows        = kernel.Constant("power/power", "FIXED_WINDOWS")
	fixedWindowsVarTime = kernel.Constant("power/power", "FIXED_WINDOWS_VAR_TIME")
	listedVarTime       = kernel.Constant("power/power", "LISTED_VAR_TIME")

	none             = kernel.Constant("power/power", "NONE")
	slotFactor       = kernel.Constant("power/slots", "FACTOR")
	slotOne          = kernel.Constant("power/slots", "ONE")
	slotBase         = kernel.Constant("power/slots", "BASE")
	slotRadixSquared = kernel.Constant("power/slots", "RADIX_SQUARED")
	slotTable        = kernel.Constant("power/slots", "TABLE")

	moveStruct = kernel.StructOf("power/power", "Move")
	// Where each member of a listed move lies in its word.
	sourceShift      = 8 * moveStruct.Offset("source")
	squaringsShift   = 8 * moveStruct.Offset("squarings")
	factorShift      = 8 * moveStruct.Offset("factor")
	destinationShift = 8 * moveStruct.Offset("destination")
)

// Schedule is the order of the squarings and multiplications of an exponentiation.
type Schedule struct {
	mode, window               int
	moves                      int
	tableMoves                 int // the first moves, which every dispatch repeats
	squarings, multiplications int
	conversions                int // the moves that take a number into Montgomery form
	list                       []uint32
}

// narrowestWindow gives a table with as many entries as any scan reads at a time.
const narrowestWindow = 2

// cheapest returns the width in least..most with the lowest cost, and the narrowest of equals.
func cheapest(least, most int, cost func(width int) int) int {
	best := least
	for width := least + 1; width <= most; width++ {
		if cost(width) < cost(best) {
			best = width
		}
	}
	return best
}

// FixedWindows returns the schedule for secret exponents of up to `bits` bits. Nothing that it
// does depends on the exponent. Its window is the one that suits exponents of usualBits, which a
// shape gives, so that a short sample takes the path of a long item.
func (m *Multiplier) FixedWindows(bits, usualBits int) Schedule {
	window := cheapest(narrowestWindow, m.window, func(width int) int { return 1<<width + usualBits/width })
	entries, digits := 1<<window, max(1, (bits+window-1)/window)
	moves := entries + digits + 1 // the last is by the factor
	return Schedule{mode: fixedWindows, window: window, moves: moves, tableMoves: entries,
		squarings: (digits - 1) * window, multiplications: moves, conversions: 2}
}

// FixedWindowsVarTime is FixedWindows for public exponents. The addresses that it reads give them away.
func (m *Multiplier) FixedWindowsVarTime(bits, usualBits int) Schedule {
	s := m.FixedWindows(bits, usualBits)
	s.mode = fixedWindowsVarTime
	return s
}

const (
	widestSliding  = 5
	slidingEntries = 1 << (widestSliding - 1)
	// WidestSlidingFrom is the length of exponent, in bits, from which sliding windows are at their
	// widest. The longest list of moves then fits in the uniform binding.
	WidestSlidingFrom = 256
)

// SlidingWindowsVarTime returns the schedule for one public exponent, which all items share.
func SlidingWindowsVarTime(exponent []byte) Schedule {
	e := new(big.Int).SetBytes(exponent)
	switch {
	case e.Sign() == 0:
		return listed([]move{toMontgomery(slotOne)}, []move{{none, 0, slotFactor, none}})
	case e.BitLen() >= WidestSlidingFrom:
		return sliding(e, widestSliding)
	}
	return sliding(e, cheapest(1, widestSliding-1, func(width int) int {
		s := sliding(e, width)
		return s.multiplications + s.squarings
	}))
}

// ProductOnly is the schedule for the exponent 1, which makes a term Base·Factor.
var ProductOnly = SlidingWindowsVarTime([]byte{1})

// move is Move of wgsl/power/power.wgsl: load acc, square it, multiply it, store it.
type move struct{ source, squarings, factor, destination int }

// toMontgomery makes a slot's number, times R, the table's first entry.
func toMontgomery(slot int) move { return move{slotRadixSquared, 0, slot, slotTable} }

// sliding plans windows that begin and end with a one. So the table needs only the odd powers, and
// zeros between windows cost no multiplication.
func sliding(e *big.Int, width int) Schedule {
	const mostZeros = 8 // in one move, to keep a round short

	table := []move{toMontgomery(slotBase)}
	last := slotTable + 1<<(width-1) - 1
	if width > 1 {
		table = append(table, move{none, 1, none, last}) // base², until the last entry replaces it
	}
	for slot := slotTable + 1; slot <= last; slot++ {
		table = append(table, move{slot - 1, 0, last, slot}) // the next odd power
	}

	var moves []move
	zeros := 0 // squarings that are owed
	for top := e.BitLen() - 1; top >= 0; {
		if e.Bit(top) == 0 {
			top, zeros = top-1, zeros+1
			if zeros == mostZeros {
				moves, zeros = append(moves, move{none, zeros, none, none}), 0
			}
			continue
		}
		bottom := max(0, top-width+1)
		for e.Bit(bottom) == 0 {
			bottom++
		}
		digit := 0
		for i := top; i >= bottom; i-- {
			digit = 2*digit + int(e.Bit(i))
		}
		entry := slotTable + digit/2
		if moves == nil {
			moves = []move{{entry, 0, none, none}}
		} else {
			moves = append(moves, move{none, zeros + top - bottom + 1, entry, none})
		}
		top, zeros = bottom-1, 0
	}
	return listed(table, append(moves, move{none, zeros, slotFactor, none}))
}

func listed(table, rest []move) Schedule {
	s := Schedule{mode: listedVarTime, window: narrowestWindow, tableMoves: len(table), moves: len(table) + len(rest), conversions: 1}
	for _, m := range append(table, rest...) {
		s.list = append(s.list, uint32(m.source)<<sourceShift|uint32(m.squarings)<<squaringsShift|
			uint32(m.factor)<<factorShift|uint32(m.destination)<<destinationShift)
		s.squarings += m.squarings
		if m.factor != none {
			s.multiplications++
		}
	}
	return s
}
