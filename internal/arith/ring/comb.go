package ring

import "math/bits"

// Comb is a layout of exponents for the method of Lim and Lee: Teeth·Tables rows of Columns bits,
// from the lowest up. Row r counts powers of g_r = g^(2^(r·Columns)).
type Comb struct{ Teeth, Tables, Columns int }

// CombTables returns a comb's tables for a base g, if m is odd. Entry d of table t is
//
//	scale · ∏ g_(Teeth·t + i) mod m,    over the bits i that are set in d.
//
// They are the digits of one number, of `size` bytes each, so the first comes last. size is a
// multiple of 8, and no less than m's length.
func (r *Ring) CombTables(c Comb, g, scale []byte, size int) []byte {
	m := newMontgomery(r.whole)
	defer m.wipe()
	base, factor := fromBytes(g), fromBytes(scale)
	row, first := m.enter(base), r.whole.remainder(factor)
	all := table{make(words, c.Tables<<c.Teeth*size/wordBytes), size / wordBytes}
	defer func() {
		for _, x := range []words{base, factor, row, first, all.all} {
			clear(x)
		}
	}()

	for t := range c.Tables {
		entry := func(d int) words { return all.entry(t<<c.Teeth + d)[:len(first)] }
		copy(entry(0), first)
		for i := range c.Teeth {
			for d := range 1 << i {
				// Only the row is in Montgomery form, so the product is not. It is below (m·R + R·m)/R = 2m.
				product := entry(1<<i + d)
				m.multiply(product, entry(d), row)
				subtract(product, r.whole.value, isAtLeast(product, r.whole.value))
			}
			for range c.Columns {
				m.square(row, row)
			}
		}
	}
	return all.all.bytes(wordBytes * len(all.all))
}

// isAtLeast returns 1 if x >= y, and otherwise 0. They have one length.
func isAtLeast(x, y words) uint {
	var borrow uint
	for i := range x {
		_, borrow = bits.Sub(x[i], y[i], borrow)
	}
	return 1 - borrow
}
