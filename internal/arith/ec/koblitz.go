package ec

import (
	"crypto/elliptic"
	"crypto/subtle"
	"errors"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"filippo.io/bigmod"
	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// secp256k1 on the CPU, in constant time, on bigmod: no Go library offers that.

func koblitzCurve() elliptic.Curve {
	return secp256k1.S256() //nolint:staticcheck // an ecdsa.PublicKey needs an elliptic.Curve
}

type koblitzConstants struct {
	p                    *bigmod.Modulus
	inversion, root      []byte // the exponents p - 2 and (p + 1)/4
	one, b, threeB, x, y *bigmod.Nat
}

var koblitz = sync.OnceValue(func() *koblitzConstants {
	params := koblitzCurve().Params()
	p, _ := bigmod.NewModulus(params.P.Bytes())
	element := func(x *big.Int) *bigmod.Nat { e, _ := bigmod.NewNat().SetBytes(x.Bytes(), p); return e }
	root := new(big.Int).Add(params.P, big.NewInt(1))
	return &koblitzConstants{p, new(big.Int).Sub(params.P, big.NewInt(2)).Bytes(), root.Rsh(root, 2).Bytes(),
		element(big.NewInt(1)), element(params.B), element(big.NewInt(21)), element(params.Gx), element(params.Gy)}
})

// element is a field element by value, so that formulas allocate nothing.
type element [256 / bits.UintSize]uint

func elementOf(x *bigmod.Nat) (e element) {
	copy(e[:], x.Bits())
	return e
}

func (e element) into(x *bigmod.Nat) *bigmod.Nat {
	copy(x.Bits(), e[:])
	return x
}

// calculator does field arithmetic in two numbers of its own.
type calculator struct {
	*koblitzConstants
	left, right *bigmod.Nat
}

func newCalculator() calculator {
	k := koblitz()
	return calculator{k, bigmod.NewNat().ExpandFor(k.p), bigmod.NewNat().ExpandFor(k.p)}
}

func (c calculator) add(a, b element) element {
	return elementOf(a.into(c.left).Add(b.into(c.right), c.p))
}
func (c calculator) sub(a, b element) element {
	return elementOf(a.into(c.left).Sub(b.into(c.right), c.p))
}
func (c calculator) mul(a, b element) element {
	return elementOf(a.into(c.left).Mul(b.into(c.right), c.p))
}
func (c calculator) bytes(a element) []byte { return a.into(c.left).Bytes(c.p) }

func (c calculator) power(a element, exponent []byte) element {
	return elementOf(c.left.Exp(a.into(c.right), exponent, c.p))
}

// koblitzPoint is (x/z, y/z), or infinity if z = 0.
type koblitzPoint struct{ x, y, z element }

func newKoblitzPoint() *koblitzPoint { return &koblitzPoint{y: elementOf(koblitz().one)} }

// sum is the complete addition law for a = 0 (Renes, Costello and Batina, 2016).
func (c calculator) sum(p, q *koblitzPoint) koblitzPoint {
	xx, yy, zz := c.mul(p.x, q.x), c.mul(p.y, q.y), c.mul(p.z, q.z)
	cross := func(a1, b1, a2, b2, aa, bb element) element { // a1·b2 + a2·b1
		return c.sub(c.mul(c.add(a1, b1), c.add(a2, b2)), c.add(aa, bb))
	}
	threeB := elementOf(c.threeB)
	xy := cross(p.x, p.y, q.x, q.y, xx, yy)                // x₁y₂ + x₂y₁
	yz := cross(p.y, p.z, q.y, q.z, yy, zz)                // y₁z₂ + y₂z₁
	xz := c.mul(threeB, cross(p.x, p.z, q.x, q.z, xx, zz)) // 3b·(x₁z₂ + x₂z₁)
	shift := c.mul(threeB, zz)                             // 3b·z₁z₂
	plus := c.add(yy, shift)                               // y₁y₂ + 3b·z₁z₂
	minus := c.sub(yy, shift)                              // y₁y₂ - 3b·z₁z₂
	triple := c.add(c.add(xx, xx), xx)                     // 3x₁x₂
	return koblitzPoint{
		x: c.sub(c.mul(xy, minus), c.mul(yz, xz)),
		y: c.add(c.mul(plus, minus), c.mul(triple, xz)),
		z: c.add(c.mul(yz, plus), c.mul(triple, xy)),
	}
}

func (p *koblitzPoint) Add(a, b *koblitzPoint) *koblitzPoint {
	*p = newCalculator().sum(a, b)
	return p
}

// ScalarMult has fixed windows of four bits, and reads its whole table under a mask.
func (p *koblitzPoint) ScalarMult(base *koblitzPoint, k []byte) (*koblitzPoint, error) {
	c, table := newCalculator(), [16]koblitzPoint{*newKoblitzPoint()}
	for i := 1; i < len(table); i++ {
		table[i] = c.sum(&table[i-1], base)
	}
	acc := table[0]
	for i := range 2 * len(k) {
		digit := k[i/2] >> 4
		if i%2 == 1 {
			digit = k[i/2] & 15
		}
		var term koblitzPoint
		for entry := range table {
			mask := -uint(subtle.ConstantTimeByteEq(byte(entry), digit))
			for j := range term.x {
				term.x[j] |= table[entry].x[j] & mask
				term.y[j] |= table[entry].y[j] & mask
				term.z[j] |= table[entry].z[j] & mask
			}
		}
		for range 4 {
			acc = c.sum(&acc, &acc)
		}
		acc = c.sum(&acc, &term)
	}
	*p = acc
	return p, nil
}

func (p *koblitzPoint) ScalarBaseMult(k []byte) (*koblitzPoint, error) {
	c := koblitz()
	return p.ScalarMult(&koblitzPoint{elementOf(c.x), elementOf(c.y), elementOf(c.one)}, k)
}

func (p *koblitzPoint) Bytes() []byte {
	if p.z == (element{}) {
		return []byte{0}
	}
	c := newCalculator()
	inverse := c.power(p.z, c.inversion)
	return slices.Concat([]byte{Uncompressed}, c.bytes(c.mul(p.x, inverse)), c.bytes(c.mul(p.y, inverse)))
}

var errKoblitzPoint = errors.New("not a point of secp256k1")

// SetBytes takes a finite point, compressed or not.
func (p *koblitzPoint) SetBytes(data []byte) (*koblitzPoint, error) {
	c, compressed := newCalculator(), len(data) == 33 && data[0]&^1 == CompressedEven
	if !compressed && (len(data) != 65 || data[0] != Uncompressed) {
		return nil, errKoblitzPoint
	}
	var coordinates [2]element
	for i := range len(data) / 32 {
		value, err := bigmod.NewNat().SetBytes(data[1+32*i:][:32], c.p)
		if err != nil {
			return nil, errKoblitzPoint
		}
		coordinates[i] = elementOf(value)
	}
	x, y := coordinates[0], coordinates[1]
	side := c.add(c.mul(c.mul(x, x), x), elementOf(c.b)) // x³ + 7
	if compressed {
		y = c.power(side, c.root)
		if byte(y[0]&1) != data[0]&1 {
			y = c.sub(element{}, y)
		}
	}
	if c.mul(y, y) != side {
		return nil, errKoblitzPoint
	}
	*p = koblitzPoint{x, y, elementOf(c.one)}
	return p, nil
}
