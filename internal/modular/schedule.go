package modular

import "math/big"

// The constants of wgsl/power/power.wgsl and slots.wgsl.
const (
	fixedWindows = iota
	fixedWindowsVarTime
	listedVarTime

	slotFactor = 2
	slotTable  = 3
	slotNone   = 0xff
	listAt     = 256 // words of uniform data before the list of moves
)

// Schedule is the order of the squarings and multiplications of an exponentiation.
type Schedule struct {
	mode                       uint32
	width, tableSize, moves    int
	squarings, multiplications int
	list                       []uint32
}

// bestWidth returns the window width, up to most, that needs the fewest multiplications.
func bestWidth(least, most int, cost func(width int) int) int {
	best := least
	for width := least; width <= most; width++ {
		if cost(width) < cost(best) {
			best = width
		}
	}
	return best
}

// Fixed returns the schedule with fixed windows for exponents of up to `bits` bits. Unless
// varTime is set, nothing that it does depends on the exponent.
func (m *Multiplier) Fixed(bits int, varTime bool) Schedule {
	width := bestWidth(2, m.Window, func(w int) int { return 1<<w + bits/w })
	windows := max(1, (bits+width-1)/width)
	s := Schedule{mode: fixedWindows, width: width, tableSize: 1 << width, moves: 1<<width + windows + 1, squarings: (windows - 1) * width}
	if s.multiplications = s.moves; varTime {
		s.mode = fixedWindowsVarTime
	}
	return s
}

// SlidingVarTime returns the schedule with sliding windows for one public exponent. The table
// holds the odd powers, so a window always ends in a one, and zeros between windows cost no
// multiplication.
func SlidingVarTime(exponent []byte) Schedule {
	e := new(big.Int).SetBytes(exponent)
	const one, base, radixSquared, oddPowers = slotTable, slotTable + 1, slotTable + 2, slotTable + 3
	if e.Sign() == 0 {
		return listed(3, move{one, 0, radixSquared, slotNone}, move{slotNone, 0, slotFactor, slotNone})
	}
	plan := func(width int) []move {
		moves := []move{{base, 0, radixSquared, oddPowers}}
		if width > 1 { // the slot of the base takes its square
			moves = append(moves, move{slotNone, 1, slotNone, base})
			for i := 1; i < 1<<(width-1); i++ {
				moves = append(moves, move{oddPowers + i - 1, 0, base, oddPowers + i})
			}
		}
		pending := 0 // squarings owed for zeros
		for top := e.BitLen() - 1; top >= 0; {
			if e.Bit(top) == 0 {
				if top, pending = top-1, pending+1; pending == 8 { // keep a move short
					moves, pending = append(moves, move{slotNone, 8, slotNone, slotNone}), 0
				}
				continue
			}
			bottom, digit := max(0, top-width+1), 0
			for e.Bit(bottom) == 0 {
				bottom++
			}
			for i := top; i >= bottom; i-- {
				digit = 2*digit + int(e.Bit(i))
			}
			next := move{slotNone, pending + top - bottom + 1, oddPowers + digit/2, slotNone}
			if top == e.BitLen()-1 {
				next = move{next.factor, 0, slotNone, slotNone}
			}
			moves, pending, top = append(moves, next), 0, bottom-1
		}
		return append(moves, move{slotNone, pending, slotFactor, slotNone})
	}
	width := 5 // the list for the longest exponent then fits in the uniform binding
	if e.BitLen() < 256 {
		width = bestWidth(1, 4, func(w int) int { return listed(0, plan(w)...).multiplications + min(w-1, 1) })
	}
	return listed(3+1<<(width-1), plan(width)...)
}

// move is Move of wgsl/power/power.wgsl.
type move struct{ source, squarings, factor, destination int }

func listed(tableSize int, moves ...move) Schedule {
	s := Schedule{mode: listedVarTime, width: 2, tableSize: tableSize, moves: len(moves)}
	for _, m := range moves {
		s.list = append(s.list, uint32(m.source|m.squarings<<8|m.factor<<16)|uint32(m.destination)<<24)
		if s.squarings += m.squarings; m.factor != slotNone {
			s.multiplications++
		}
	}
	return s
}
