package ring

import "math/bits"

// addProductInGo sets z += x·y, and returns the word that is carried out. It reads len(z) words of x.
// Nearly all the time goes here, or to the same in assembly: addProduct picks one.
func addProductInGo(z, x words, y uint) (carry uint) {
	x = x[:len(z)]
	for i := range z {
		hi, lo := bits.Mul(x[i], y)
		lo, c := bits.Add(lo, z[i], 0)
		hi, _ = bits.Add(hi, 0, c)
		z[i], c = bits.Add(lo, carry, 0)
		carry, _ = bits.Add(hi, 0, c) // (B-1)² + 2(B-1) < B²
	}
	return carry
}

// product returns x·y.
func product(x, y words) words {
	z := make(words, len(x)+len(y))
	setProduct(z, x, y)
	return z
}

// setProduct writes x·y to the low words of z, as many as both have together. z overlaps neither.
func setProduct(z, x, y words) {
	clear(z[:len(x)])
	for i, w := range y {
		z[i+len(x)] = addProduct(z[i:i+len(x)], x, w)
	}
}

// setSquare sets z = x², with each product of two different words taken once and doubled.
func setSquare(z, x words) {
	const shortest = 12 // words from which that repays its shorter loops
	n := len(x)
	if n < shortest {
		setProduct(z, x, x)
		return
	}
	clear(z[:n])
	for i, w := range x {
		z[i+n] = addProduct(z[2*i+1:i+n], x[i+1:], w)
	}
	var carry, below uint
	for i, w := range x {
		hi, lo := bits.Mul(w, w)
		even, odd := z[2*i], z[2*i+1]
		z[2*i], carry = bits.Add(even<<1|below>>(wordBits-1), lo, carry)
		z[2*i+1], carry = bits.Add(odd<<1|even>>(wordBits-1), hi, carry)
		below = odd
	}
}
