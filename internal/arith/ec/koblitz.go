package ec

import (
	"crypto/elliptic"
	"crypto/subtle"
	"errors"
	"slices"
	"sync"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// secp256k1 on the CPU. dcrd multiplies points only in variable time, so the constant-time way is here.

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
	xz.reduce()
	zz.reduce()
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
	zz.reduce()
	minus, eight := yy.minus(zz.scaled(3)), yy.scaled(8) // y² - 9b·z², 8y²
	*p = koblitzPoint{
		x: p.x.times(p.y).times(minus).scaled(2),          // 2xy·(y² - 9b·z²)
		y: minus.times(yy.plus(zz)).plus(eight.times(zz)), // (y² - 9b·z²)(y² + 3b·z²) + 24b·y²z²
		z: eight.times(p.y.times(p.z)),                    // 8y³z
	}
}

// multiples holds the coordinates of 0·P to 15·P.
type multiples [16][3]packedElement

func (m *multiples) set(p *koblitzPoint) {
	multiple := newKoblitzPoint()
	for i := range m {
		m[i] = [3]packedElement{multiple.x.packed(), multiple.y.packed(), multiple.z.packed()}
		multiple.Add(multiple, p)
	}
}

// choose returns digit·P, and reads every entry to do so.
func (m *multiples) choose(digit byte) *koblitzPoint {
	var x, y, z packedElement
	for i := range m {
		mask := -uint64(subtle.ConstantTimeByteEq(byte(i), digit))
		for j := range x {
			x[j] |= m[i][0][j] & mask
			y[j] |= m[i][1][j] & mask
			z[j] |= m[i][2][j] & mask
		}
	}
	return &koblitzPoint{x.element(), y.element(), z.element()}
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
	if p.z.reduce(); p.z.value.IsZero() {
		return []byte{0}
	}
	inverse := p.z.inverse()
	return slices.Concat([]byte{Uncompressed}, p.x.times(inverse).bytes(), p.y.times(inverse).bytes())
}

// SetBytes takes a finite point, compressed or not.
func (p *koblitzPoint) SetBytes(data []byte) (*koblitzPoint, error) {
	point, err := parseKoblitz(data)
	*p = koblitzPoint{elementOf(point.X), elementOf(point.Y), elementOne}
	return p, err
}

var errKoblitzPoint = errors.New("not a point of secp256k1")

func parseKoblitz(data []byte) (point secp256k1.JacobianPoint, err error) {
	key, err := secp256k1.ParsePubKey(data)
	if err != nil || data[0] > Uncompressed { // dcrd also takes the hybrid form
		return point, errKoblitzPoint
	}
	key.AsJacobian(&point)
	return point, nil
}

// koblitzGroup leaves public scalars to dcrd.
type koblitzGroup struct{ Group }

func (koblitzGroup) CombineVarTime(g, k, point []byte) ([]byte, error) {
	p, err := parseKoblitz(point)
	if err != nil {
		return nil, err
	}
	var forG, forP secp256k1.ModNScalar
	forG.SetByteSlice(g)
	forP.SetByteSlice(k)
	var gG, kP, sum secp256k1.JacobianPoint
	secp256k1.ScalarBaseMultNonConst(&forG, &gG)
	secp256k1.ScalarMultNonConst(&forP, &p, &kP)
	secp256k1.AddNonConst(&gG, &kP, &sum)
	sum.ToAffine()
	if sum.X.IsZero() && sum.Y.IsZero() { // how dcrd writes infinity
		return []byte{0}, nil
	}
	return secp256k1.NewPublicKey(&sum.X, &sum.Y).SerializeUncompressed(), nil
}
