// Package ec holds the elliptic curves as sets of parameters, and builds their steps.
package ec

import (
	"crypto/elliptic"
	"errors"
	"math/big"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/ring"

	"filippo.io/nistec"

	"github.com/pkgpu/pkgpu/internal/arith/dss"
)

// Curve is y² = x³ - MinusA·x + B over a prime field, with a group of prime order.
type Curve struct {
	*elliptic.CurveParams
	Standard elliptic.Curve
	MinusA   int64
	Size     int // bytes in a coordinate or a scalar
	Order    dss.Order
	Scalars  *ring.Ring // modulo the order
	// HalfOrder is the largest low s.
	HalfOrder []byte
	// PrimeLessOrder is p - n, which is positive. Only an r below it can stand for the x r + n too.
	PrimeLessOrder []byte
	// Generator is uncompressed SEC 1.
	Generator []byte
	// Host computes on the CPU.
	Host Group

	endomorphism    *endomorphism // or nil
	kernelsByTarget sync.Map
	tables          RecentTables
}

// The curves. Each is set up when it is first used.
var (
	P224      = lazily(elliptic.P224, 3, hostGroup(nistec.NewP224Point), nil)
	P256      = lazily(elliptic.P256, 3, hostGroup(nistec.NewP256Point), nil)
	P384      = lazily(elliptic.P384, 3, hostGroup(nistec.NewP384Point), nil)
	P521      = lazily(elliptic.P521, 3, hostGroup(nistec.NewP521Point), nil)
	Secp256k1 = lazily(koblitzCurve, 0, koblitzGroup{hostGroup(newKoblitzPoint)}, koblitzEndomorphism)

	All = []func() *Curve{P224, P256, P384, P521, Secp256k1}
)

func lazily(standard func() elliptic.Curve, minusA int64, host Group, e *endomorphism) func() *Curve {
	return sync.OnceValue(func() *Curve {
		params := standard().Params()
		c := &Curve{CurveParams: params, Standard: standard(), MinusA: minusA, Size: (params.BitSize + 7) / 8, Order: params.N.Bytes(), Host: host, endomorphism: e}
		c.Scalars, c.HalfOrder = ring.New(c.Order), new(big.Int).Rsh(c.N, 1).Bytes()
		c.PrimeLessOrder = new(big.Int).Sub(c.P, c.N).Bytes()
		c.Generator = c.Marshal(params.Gx, params.Gy)
		return c
	})
}

// The first byte of a SEC 1 point. A compressed one with an odd y has the low bit set too.
const (
	CompressedEven = 2
	Uncompressed   = 4
)

// Marshal returns the uncompressed SEC 1 form of coordinates that fit.
func (c *Curve) Marshal(x, y *big.Int) []byte {
	out := make([]byte, 1+2*c.Size)
	out[0] = Uncompressed
	x.FillBytes(out[1 : 1+c.Size])
	y.FillBytes(out[1+c.Size:])
	return out
}

// Coordinates returns the coordinates of an uncompressed point.
func (c *Curve) Coordinates(point []byte) (x, y *big.Int) {
	return new(big.Int).SetBytes(point[1 : 1+c.Size]), new(big.Int).SetBytes(point[1+c.Size:])
}

// IsCompressed reports whether point has the form of a compressed point.
func (c *Curve) IsCompressed(point []byte) bool {
	return len(point) == 1+c.Size && point[0]&^1 == CompressedEven
}

// IsUncompressed reports whether point has the form of an uncompressed point.
func (c *Curve) IsUncompressed(point []byte) bool {
	return len(point) == 1+2*c.Size && point[0] == Uncompressed
}

// WellFormed reports whether point has the length and first byte of a finite point.
func (c *Curve) WellFormed(point []byte) bool {
	return c.IsUncompressed(point) || c.IsCompressed(point)
}

// Decode returns a finite point uncompressed, if it is well formed and on the curve.
func (c *Curve) Decode(point []byte) ([]byte, error) {
	if !c.WellFormed(point) {
		return nil, errMalformed
	}
	return c.Host.Decode(point)
}

var errMalformed = errors.New("the point is malformed")

// Compress writes the compressed form of a well-formed point to dst.
func (c *Curve) Compress(dst, point []byte) {
	copy(dst, point[:1+c.Size])
	if point[0] == Uncompressed {
		dst[0] = CompressedEven | point[len(point)-1]&1
	}
}
