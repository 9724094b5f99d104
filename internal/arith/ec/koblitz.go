package ec

import (
	"crypto/elliptic"
	"crypto/subtle"
	"errors"
	"math/big"
	"slices"
	"sync"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// secp256k1 on the CPU. dcrd multiplies points only in variable time, so it only parses them here.

func koblitzCurve() elliptic.Curve {
	return secp256k1.S256() //nolint:staticcheck // an ecdsa.PublicKey needs an elliptic.Curve
}

// koblitzPoint is (x/z, y/z), or infinity if z = 0.
type koblitzPoint struct{ x, y, z element }

func newKoblitzPoint() *koblitzPoint { return &koblitzPoint{y: elementOne} }

// threeB is 3b, for y² = x³ + 7.
const threeB = 21

// Add is the complete addition law for a = 0 (Renes, Costello and Batina, 2016).
func (sum *koblitzPoint) Add(p, q *koblitzPoint) *koblitzPoint {
	xx, yy, zz := p.x.times(q.x), p.y.times(q.y), p.z.times(q.z)
	xy := p.x.plus(p.y).times(q.x.plus(q.y)).minus(xx.plus(yy)) // x₁y₂ + x₂y₁
	yz := p.y.plus(p.z).times(q.y.plus(q.z)).minus(yy.plus(zz)) // y₁z₂ + y₂z₁
	xz := p.x.plus(p.z).times(q.x.plus(q.z)).minus(xx.plus(zz)) // x₁z₂ + x₂z₁
	xz, zz = xz.scaled(threeB), zz.scaled(threeB)
	plus, minus := yy.plus(zz), yy.minus(zz) // y₁y₂ ± 3b·z₁z₂
	triple := xx.scaled(3)                   // 3x₁x₂
	sum.x = xy.times(minus).minus(yz.times(xz))
	sum.y = plus.times(minus).plus(triple.times(xz))
	sum.z = yz.times(plus).plus(triple.times(xy))
	return sum
}

// double is their law for p + p, which is complete too.
func (p *koblitzPoint) double() {
	yy, zz := p.y.squared(), p.z.squared().scaled(threeB) // y², 3b·z²
	minus, eight := yy.minus(zz.scaled(3)), yy.scaled(8)  // y² - 9b·z², 8y²
	*p = koblitzPoint{
		x: p.x.times(p.y).times(minus).scaled(2),          // 2xy·(y² - 9b·z²)
		y: minus.times(yy.plus(zz)).plus(eight.times(zz)), // (y² - 9b·z²)(y² + 3b·z²) + 24b·y²z²
		z: eight.times(p.y.times(p.z)),                    // 8y³z
	}
}

// multiples holds 0·P to 15·P.
type multiples [16]koblitzPoint

func (m *multiples) set(p *koblitzPoint) {
	m[0] = *newKoblitzPoint()
	for i := 1; i < len(m); i++ {
		m[i].Add(&m[i-1], p)
	}
}

// choose returns digit·P, and reads every entry to do so.
func (m *multiples) choose(digit byte) *koblitzPoint {
	var x, y, z element
	for i := range m {
		mask := -uint64(subtle.ConstantTimeByteEq(byte(i), digit))
		x, y, z = x.orMasked(m[i].x, mask), y.orMasked(m[i].y, mask), z.orMasked(m[i].z, mask)
	}
	return &koblitzPoint{x, y, z}
}

// digit returns the four bits of k that have the weight 16^i.
func digit(k []byte, i int) byte { return k[len(k)-1-i/2] >> (i % 2 * 4) & 15 }

const koblitzDigits = 256 / 4

// ScalarMult has fixed windows of four bits.
func (p *koblitzPoint) ScalarMult(base *koblitzPoint, k []byte) (*koblitzPoint, error) {
	var table multiples
	table.set(base)
	*p = *newKoblitzPoint()
	for i := koblitzDigits - 1; i >= 0; i-- {
		for range 4 {
			p.double()
		}
		p.Add(p, table.choose(digit(k, i)))
	}
	return p, nil
}

// generatorMultiples holds those of 16^i·G for each i, so that k·G takes no doubling.
var generatorMultiples = sync.OnceValue(func() *[koblitzDigits]multiples {
	params, tables := koblitzCurve().Params(), new([koblitzDigits]multiples)
	base, _ := newKoblitzPoint().SetBytes(slices.Concat([]byte{Uncompressed}, params.Gx.Bytes(), params.Gy.Bytes()))
	for i := range tables {
		tables[i].set(base)
		base.Add(base, tables[i].choose(15))
	}
	return tables
})

func (p *koblitzPoint) ScalarBaseMult(k []byte) (*koblitzPoint, error) {
	*p = *newKoblitzPoint()
	for i := range koblitzDigits {
		p.Add(p, generatorMultiples()[i].choose(digit(k, i)))
	}
	return p, nil
}

func (p *koblitzPoint) Bytes() []byte {
	inverse, finite := p.z.inverse()
	if !finite {
		return []byte{0}
	}
	return slices.Concat([]byte{Uncompressed}, p.x.times(inverse).bytes(), p.y.times(inverse).bytes())
}

var errKoblitzPoint = errors.New("not a point of secp256k1")

// SetBytes takes a finite point, compressed or not.
func (p *koblitzPoint) SetBytes(data []byte) (*koblitzPoint, error) {
	key, err := secp256k1.ParsePubKey(data)
	if err != nil || data[0] > Uncompressed { // dcrd also takes the hybrid form
		return nil, errKoblitzPoint
	}
	xy := key.SerializeUncompressed()[1:]
	*p = koblitzPoint{elementOf(xy[:32]), elementOf(xy[32:]), elementOne}
	return p, nil
}

// koblitzGroup has a faster way for public scalars.
type koblitzGroup struct{ Group }

// CombineVarTime halves the doublings with the endomorphism, as k·P = k1·P + k2·(λ·P), and reads
// only the entries that it needs.
func (koblitzGroup) CombineVarTime(g, k, point []byte) ([]byte, error) {
	p, err := newKoblitzPoint().SetBytes(point)
	if err != nil {
		return nil, err
	}
	var ofP multiples
	ofP.set(p)
	ofLambdaP, beta := ofP, elementOf(koblitzEndomorphism.beta.Bytes())
	for i := range ofLambdaP {
		ofLambdaP[i].x = ofP[i].x.times(beta)
	}
	k1, k2 := koblitzEndomorphism.splitVarTime(new(big.Int).SetBytes(k), koblitzCurve().Params().N)
	first, second := ofP.takeSignVarTime(k1), ofLambdaP.takeSignVarTime(k2)

	sum := newKoblitzPoint()
	for i := koblitzDigits/2 - 1; i >= 0; i-- {
		for range 4 {
			sum.double()
		}
		sum.Add(sum, &ofP[digit(first, i)])
		sum.Add(sum, &ofLambdaP[digit(second, i)])
	}
	for i := range koblitzDigits {
		sum.Add(sum, &generatorMultiples()[i][digit(g, i)])
	}
	return sum.Bytes(), nil
}

// takeSignVarTime negates the multiples if k is negative, and returns |k|, which has 128 bits.
func (m *multiples) takeSignVarTime(k *big.Int) []byte {
	if k.Sign() < 0 {
		for i := range m {
			m[i].y = element{}.minus(m[i].y)
		}
	}
	return k.FillBytes(make([]byte, 16))
}
