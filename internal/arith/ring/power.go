package ring

import (
	"context"
	"slices"
)

// A powerFunc returns x^e, in the multiplier's form, and uses x up. If ctx ends it soon returns nonsense.
type powerFunc func(ctx context.Context, m multiplier, x words, e exponent) words

// exponent is big-endian bytes.
type exponent []byte

// bits returns `count` bits from bit `low` upward. Those beyond the length are 0.
func (e exponent) bits(low, count int) (digit uint) {
	for i := min(low+count, 8*len(e)) - 1; i >= low; i-- {
		digit = digit<<1 | uint(e[len(e)-1-i/8]>>(i%8)&1)
	}
	return digit
}

// table is numbers of one length, end to end.
type table struct {
	all  words
	size int
}

// newTable returns first·step^i for each i below count.
func newTable(m multiplier, first, step words, count int) table {
	t := table{first.resized(count * len(first)), len(first)}
	for i := 1; i < count; i++ {
		m.multiply(t.entry(i), t.entry(i-1), step)
	}
	return t
}

func (t table) entry(i int) words { return t.all[i*t.size:][:t.size] }

// choose copies an entry to z, and reads all of them to do so.
func (t table) choose(z words, index uint) {
	clear(z)
	for i := range len(t.all) / t.size {
		mask := isNotZero(uint(i)^index) - 1
		for j, w := range t.entry(i)[:len(z)] {
			z[j] |= w & mask
		}
	}
}

// fixedWindows takes the same steps for every exponent of a length.
func fixedWindows(ctx context.Context, m multiplier, x words, e exponent) words {
	const width = 4 // with more, reading the table costs what it saves
	power := m.one()
	powers := newTable(m, power, x, 1<<width) // x^0, x^1, x^2, ...
	defer clear(powers.all)
	defer clear(x)

	for low := 8*len(e) - width; low >= 0 && ctx.Err() == nil; low -= width {
		for range width {
			m.square(power, power)
		}
		powers.choose(x, e.bits(low, width))
		m.multiply(power, power, x)
	}
	return power
}

// slidingWidth returns the width that needs the fewest multiplications for an exponent with so many
// bits set: one for each entry of the table, and one for each window, which has (width + 1)/2 of them.
func slidingWidth(ones int) int {
	cost := func(width int) int { return 1<<(width-1) + 2*ones/(width+1) }
	width := 1
	for cost(width+1) < cost(width) {
		width++
	}
	return width
}

// slidingWindowsVarTime skips the exponent's zeros between windows, which then all end in a 1.
func slidingWindowsVarTime(ctx context.Context, m multiplier, x words, e exponent) words {
	defer clear(x)
	length, ones := 0, 0
	for i := range 8 * len(e) {
		if e.bits(i, 1) == 1 {
			length, ones = i+1, ones+1
		}
	}
	if length == 0 {
		return m.one()
	}
	width := slidingWidth(ones)
	squared := slices.Clone(x)
	defer clear(squared)
	if width > 1 {
		m.square(squared, x)
	}
	powers := newTable(m, x, squared, 1<<(width-1)) // x^1, x^3, x^5, ...
	defer clear(powers.all)

	var power words
	for left := length; left > 0 && ctx.Err() == nil; { // the bits below `left` are still to come
		if e.bits(left-1, 1) == 0 {
			m.square(power, power)
			left--
			continue
		}
		low := max(left-width, 0)
		for e.bits(low, 1) == 0 {
			low++
		}
		factor := powers.entry(int(e.bits(low, left-low) / 2))
		if left == length {
			power = slices.Clone(factor)
		} else {
			for range left - low {
				m.square(power, power)
			}
			m.multiply(power, power, factor)
		}
		left = low
	}
	return power.resized(len(x))
}
