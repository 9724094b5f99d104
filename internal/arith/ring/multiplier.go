package ring

import "math/bits"

// multiplier multiplies numbers of one length, in a form of its own. z may be x or y.
type multiplier interface {
	one() words
	multiply(z, x, y words)
	square(z, x words)
}

// montgomery multiplies modulo an odd m of n words. With R = B^n, a number x is held as anything
// below R that is congruent to x·R.
type montgomery struct {
	m       *divisor
	inverse uint  // -1/m mod B
	t       words // a product
}

func newMontgomery(m *divisor) *montgomery {
	return &montgomery{m: m, inverse: -wordInverse(m.value[0]), t: make(words, 2*len(m.value))}
}

func (m *montgomery) wipe() { clear(m.t) }

// enter returns the form of a number of any length.
func (m *montgomery) enter(x words) words {
	n := len(m.m.value)
	shifted := make(words, n+len(x))
	defer clear(shifted)
	copy(shifted[n:], x)
	return m.m.remainder(shifted)
}

// leave turns a form into its number, which may be m in place of 0.
func (m *montgomery) leave(x words) words {
	clear(m.t)
	copy(m.t, x)
	m.reduce(x)
	return x
}

func (m *montgomery) one() words { return m.enter(words{1}) }

func (m *montgomery) multiply(z, x, y words) {
	setProduct(m.t, x, y)
	m.reduce(z)
}

func (m *montgomery) square(z, x words) {
	setSquare(m.t, x)
	m.reduce(z)
}

// reduce sets z = (t + Q·m)/R, with the Q < R that makes it whole. As t < R², that is below R + m,
// and m is taken off if it has reached R.
func (m *montgomery) reduce(z words) {
	t, modulus := m.t, m.m.value
	n := len(modulus)
	var overflow uint
	for i := range n {
		carry := addProduct(t[i:i+n], modulus, t[i]*m.inverse)
		t[i+n], overflow = bits.Add(t[i+n], carry, overflow)
	}
	copy(z, t[n:])
	subtract(z, modulus, overflow)
}

// truncating multiplies modulo B^n, where n is the length of its scratch space.
type truncating struct{ t words }

func (m truncating) one() words { return words{1}.resized(len(m.t)) }

func (m truncating) multiply(z, x, y words) {
	for i, w := range y {
		addProduct(m.t[i:], x, w)
	}
	copy(z, m.t)
	clear(m.t)
}

func (m truncating) square(z, x words) { m.multiply(z, x, x) }
