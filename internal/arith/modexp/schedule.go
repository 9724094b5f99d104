package modexp

import "math/big"

// The constants of wgsl/power/power.wgsl and slots.wgsl.
const (
	fixedWindows = iota
	fixedWindowsVarTime
	listedVarTime

	slotFactor       = 2
	slotOne          = 3
	slotBase         = 4
	slotRadixSquared = 5
	slotSpare        = 6
	slotTable        = 7
	slotNone         = 0xff
)

// Schedule is the order of the squarings and multiplications of an exponentiation.
type Schedule struct {
	mode                       uint32
	width, moves               int
	tableMoves                 int // the first moves, which every dispatch repeats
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
	s := Schedule{mode: fixedWindows, width: width, tableMoves: 1 << width, moves: 1<<width + windows + 1, squarings: (windows - 1) * width}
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
	toMontgomery := func(slot int) move { return move{slot, 0, slotRadixSquared, slotTable} }
	if e.Sign() == 0 {
		return listed(1, toMontgomery(slotOne), move{slotNone, 0, slotFactor, slotNone})
	}
	plan := func(width int) Schedule {
		moves := []move{toMontgomery(slotBase)}
		if width > 1 {
			moves = append(moves, move{slotNone, 1, slotNone, slotSpare})
			for i := 1; i < 1<<(width-1); i++ {
				moves = append(moves, move{slotTable + i - 1, 0, slotSpare, slotTable + i})
			}
		}
		tableMoves := len(moves)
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
			next := move{slotNone, pending + top - bottom + 1, slotTable + digit/2, slotNone}
			if top == e.BitLen()-1 {
				next = move{next.factor, 0, slotNone, slotNone}
			}
			moves, pending, top = append(moves, next), 0, bottom-1
		}
		return listed(tableMoves, append(moves, move{slotNone, pending, slotFactor, slotNone})...)
	}
	if e.BitLen() >= 256 { // the table is full, and the longest list fits in the uniform binding
		return plan(5)
	}
	return plan(bestWidth(1, 4, func(w int) int { s := plan(w); return s.multiplications + s.squarings }))
}

// move is Move of wgsl/power/power.wgsl.
type move struct{ source, squarings, factor, destination int }

func listed(tableMoves int, moves ...move) Schedule {
	s := Schedule{mode: listedVarTime, width: 2, tableMoves: tableMoves, moves: len(moves)}
	for _, m := range moves {
		s.list = append(s.list, uint32(m.source|m.squarings<<8|m.factor<<16)|uint32(m.destination)<<24)
		if s.squarings += m.squarings; m.factor != slotNone {
			s.multiplications++
		}
	}
	return s
}
