package ec

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/ring"
)

// element is a coordinate of secp256k1: any number below 2^256, which stands for itself modulo
//
//	p = 2^256 - c,    c = 2^32 + 977.
//
// Its words run from the lowest up. Every operation takes any element, in constant time.
type element struct{ w0, w1, w2, w3 uint64 }

// primeGap is c.
const primeGap = 1<<32 + 977

var elementOne = element{w0: 1}

// elementOf takes 32 bytes.
func elementOf(b []byte) element {
	word := binary.BigEndian.Uint64
	return element{word(b[24:]), word(b[16:]), word(b[8:]), word(b)}
}

// add returns a + b as sum + carry·2^256.
func add(a, b element) (sum element, carry uint64) {
	sum.w0, carry = bits.Add64(a.w0, b.w0, 0)
	sum.w1, carry = bits.Add64(a.w1, b.w1, carry)
	sum.w2, carry = bits.Add64(a.w2, b.w2, carry)
	sum.w3, carry = bits.Add64(a.w3, b.w3, carry)
	return sum, carry
}

// subtract returns a - b as difference - borrow·2^256.
func subtract(a, b element) (difference element, borrow uint64) {
	difference.w0, borrow = bits.Sub64(a.w0, b.w0, 0)
	difference.w1, borrow = bits.Sub64(a.w1, b.w1, borrow)
	difference.w2, borrow = bits.Sub64(a.w2, b.w2, borrow)
	difference.w3, borrow = bits.Sub64(a.w3, b.w3, borrow)
	return difference, borrow
}

// addProduct returns a + b·k as sum + top·2^256. That is below 2^256·2^64, so top does not overflow.
func addProduct(a, b element, k uint64) (sum element, top uint64) {
	var low, high element // of the products of b's words
	high.w1, low.w0 = bits.Mul64(b.w0, k)
	high.w2, low.w1 = bits.Mul64(b.w1, k)
	high.w3, low.w2 = bits.Mul64(b.w2, k)
	top, low.w3 = bits.Mul64(b.w3, k)
	sum, first := add(a, low)
	sum, second := add(sum, high)
	return sum, top + first + second
}

// fold returns a + top·2^256, as a + top·c.
func fold(a element, top uint64) element {
	high, low := bits.Mul64(top, primeGap) // below 2^97
	sum, carry := add(a, element{w0: low, w1: high})
	// If that carried, the sum is below 2^97, and another c stays within its two low words.
	sum.w0, carry = bits.Add64(sum.w0, -carry&primeGap, 0)
	sum.w1 += carry
	return sum
}

func (a element) plus(b element) element {
	sum, carry := add(a, b)
	// A carry has dropped 2^256 = c, which must come back.
	sum, carry = add(sum, element{w0: -carry & primeGap})
	// If that carried too, the sum is below c, and has room for another.
	sum.w0 += -carry & primeGap
	return sum
}

func (a element) minus(b element) element {
	difference, borrow := subtract(a, b)
	// A borrow has added 2^256 = c, which must come off.
	difference, borrow = subtract(difference, element{w0: -borrow & primeGap})
	// If that borrowed too, the low word is at least 2^64 - c, and has another c to give.
	difference.w0 -= -borrow & primeGap
	return difference
}

func (a element) scaled(k uint64) element { return fold(addProduct(element{}, a, k)) }

func (a element) times(b element) element {
	// a·b = low + high·2^256. Each row finishes a word of low, and moves the rest down.
	var low element
	row, top := addProduct(element{}, a, b.w0)
	low.w0 = row.w0
	row, top = addProduct(element{row.w1, row.w2, row.w3, top}, a, b.w1)
	low.w1 = row.w0
	row, top = addProduct(element{row.w1, row.w2, row.w3, top}, a, b.w2)
	low.w2 = row.w0
	row, top = addProduct(element{row.w1, row.w2, row.w3, top}, a, b.w3)
	low.w3 = row.w0
	high := element{row.w1, row.w2, row.w3, top}
	return fold(addProduct(low, high, primeGap))
}

func (a element) squared() element { return a.times(a) }

var koblitzField = sync.OnceValue(func() *ring.Ring { return ring.New(koblitzCurve().Params().P.Bytes()) })

// inverse returns 1/a, if a is not 0 modulo p.
func (a element) inverse() (element, bool) {
	inverse, ok := koblitzField().Inverse(a.bytes())
	if !ok {
		return element{}, false
	}
	return elementOf(inverse), true
}

// orMasked returns a | b&mask.
func (a element) orMasked(b element, mask uint64) element {
	return element{a.w0 | b.w0&mask, a.w1 | b.w1&mask, a.w2 | b.w2&mask, a.w3 | b.w3&mask}
}

// bytes returns a mod p.
func (a element) bytes() []byte {
	// a + c carries just if a >= p, and then leaves a - p.
	_, carry := add(a, element{w0: primeGap})
	a, _ = add(a, element{w0: -carry & primeGap})
	b := make([]byte, 0, 32)
	for _, word := range [...]uint64{a.w3, a.w2, a.w1, a.w0} {
		b = binary.BigEndian.AppendUint64(b, word)
	}
	return b
}
