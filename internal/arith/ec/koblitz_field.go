package ec

import (
	"encoding/binary"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// element is a coordinate of secp256k1, in dcrd's constant-time field arithmetic. That leaves carries
// pending, and has its callers count them: a value's magnitude bounds its limbs. Here each operation
// does the counting. Magnitudes follow from a formula alone, so branching on them shows nothing.
type element struct {
	value     secp256k1.FieldVal
	magnitude uint32
}

// The largest magnitudes that dcrd allows for any value, and for a factor.
const mostMagnitude, mostForProduct = 32, 8

func elementOf(value secp256k1.FieldVal) element { return element{value, 1} }

var elementOne = elementOf(*new(secp256k1.FieldVal).SetInt(1))

// reduce brings a into 0..p-1.
func (a *element) reduce() {
	a.value.Normalize()
	a.magnitude = 1
}

func (a *element) limit(magnitude uint32) {
	if a.magnitude > magnitude {
		a.reduce()
	}
}

func (a element) plus(b element) element {
	b.limit(mostMagnitude - 1)
	a.limit(mostMagnitude - b.magnitude)
	a.value.Add(&b.value)
	a.magnitude += b.magnitude
	return a
}

func (a element) minus(b element) element {
	b.limit(mostMagnitude - 1)
	b.value.Negate(b.magnitude)
	b.magnitude++
	return a.plus(b)
}

// scaled returns k·a, for k in 1..32.
func (a element) scaled(k uint8) element {
	a.limit(mostMagnitude / uint32(k))
	a.value.MulInt(k)
	a.magnitude *= uint32(k)
	return a
}

func (a element) times(b element) element {
	a.limit(mostForProduct)
	b.limit(mostForProduct)
	return elementOf(*a.value.Mul(&b.value))
}

func (a element) squared() element {
	a.limit(mostForProduct)
	return elementOf(*a.value.Square())
}

// inverse returns 1/a, or 0 for 0.
func (a element) inverse() element {
	a.limit(mostForProduct)
	return elementOf(*a.value.Inverse())
}

func (a element) bytes() []byte { return a.value.Normalize().Bytes()[:] }

// packedElement is an element's bytes in words, which can be masked.
type packedElement [4]uint64

func (a element) packed() (p packedElement) {
	bytes := a.bytes()
	for i := range p {
		p[i] = binary.LittleEndian.Uint64(bytes[8*i:])
	}
	return p
}

func (p packedElement) element() element {
	var bytes [32]byte
	for i, word := range p {
		binary.LittleEndian.PutUint64(bytes[8*i:], word)
	}
	a := element{magnitude: 1}
	a.value.SetBytes(&bytes)
	return a
}
