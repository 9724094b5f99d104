// Package curve does batches of elliptic-curve arithmetic, ECDH and ECDSA with key recovery, on
// P-224, P-256, P-384, P-521 and secp256k1.
//
// Scalars are big-endian, of any length. Points are SEC 1: inputs may be compressed, outputs are
// not. Every input point is checked, and an item with a bad one fails by itself.
//
// No branch or address depends on a scalar or a private key, only on its length, unless a
// function's name ends in VarTime.
package curve

import (
	"context"
	"crypto/elliptic"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/random"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// The ways in which an item can fail.
var (
	ErrPoint      = newVerdict("the point is malformed, at infinity or not on the curve")
	ErrInfinity   = errors.New("the result is the point at infinity")
	ErrPrivateKey = errors.New("the private key is not between 1 and the group's order less 1")
	ErrSignature  = newVerdict("the signature is not valid")
)

// Curve is one of the five curves. Curves may be compared with ==.
type Curve struct{ get func() *ec.Curve }

var curves = [...]Curve{{ec.P224}, {ec.P256}, {ec.P384}, {ec.P521}, {ec.Secp256k1}}

// P224 returns NIST P-224, also called secp224r1.
func P224() *Curve { return &curves[0] }

// P256 returns NIST P-256, also called secp256r1 and prime256v1.
func P256() *Curve { return &curves[1] }

// P384 returns NIST P-384, also called secp384r1.
func P384() *Curve { return &curves[2] }

// P521 returns NIST P-521, also called secp521r1.
func P521() *Curve { return &curves[3] }

// Secp256k1 returns the Koblitz curve of SEC 2.
func Secp256k1() *Curve { return &curves[4] }

var plainName = strings.NewReplacer("-", "", "_", "", " ", "", "nist", "")

// ByName returns the curve with a usual name, such as "P-256", "p256", "secp256r1" or "prime256v1".
func ByName(name string) (*Curve, error) {
	switch plainName.Replace(strings.ToLower(name)) {
	case "p224", "secp224r1":
		return P224(), nil
	case "p256", "secp256r1", "prime256v1":
		return P256(), nil
	case "p384", "secp384r1":
		return P384(), nil
	case "p521", "secp521r1":
		return P521(), nil
	case "secp256k1", "k256", "p256k":
		return Secp256k1(), nil
	}
	return nil, fmt.Errorf("unknown curve %.40q; the curves are P-224, P-256, P-384, P-521 and secp256k1", name)
}

// byParameters returns the curve that another package's stands for. Names do not count, since some
// have none: go-ethereum's secp256k1, under cgo.
func byParameters(other *elliptic.CurveParams) (*Curve, error) {
	if other == nil {
		other = new(elliptic.CurveParams)
	}
	// The coefficient a is not among them, but follows from the generator.
	numbers := func(c *elliptic.CurveParams) []*big.Int { return []*big.Int{c.P, c.B, c.Gx, c.Gy, c.N} }
	equal := func(ours, theirs *big.Int) bool { return theirs != nil && ours.Cmp(theirs) == 0 }
	for i := range curves {
		if slices.EqualFunc(numbers(curves[i].get().CurveParams), numbers(other), equal) {
			return &curves[i], nil
		}
	}
	return nil, fmt.Errorf("unknown curve %.40q; its parameters are not those of P-224, P-256, P-384, P-521 or secp256k1", other.Name)
}

func (c *Curve) check() error {
	if c == nil || c.get == nil {
		return errors.New("the curve is nil, or not one of this package's")
	}
	return nil
}

// String returns the curve's name, such as "P-256".
func (c *Curve) String() string {
	if c.check() != nil {
		return "invalid curve"
	}
	return c.get().Name
}

// ScalarMult sets out[i] = scalars[i]·points[i]. Scalars are reduced modulo the group's order,
// and an item whose scalar is then 0 fails with [ErrInfinity].
func (c *Curve) ScalarMult(ctx context.Context, dev *device.Device, out, scalars, points *device.Batch) error {
	return c.multiply(ctx, dev, out, multiplyShape{reduce: true, withY: true}, scalars, points)
}

// ScalarBaseMult is [Curve.ScalarMult] with the generator for every point.
func (c *Curve) ScalarBaseMult(ctx context.Context, dev *device.Device, out, scalars *device.Batch) error {
	return c.multiply(ctx, dev, out, multiplyShape{reduce: true, withY: true, generator: true}, scalars, scalars)
}

// PublicKeys sets out[i] to the public key of privateKeys[i]. Unlike [Curve.ScalarBaseMult] it
// reduces nothing: a key out of range fails with [ErrPrivateKey].
func (c *Curve) PublicKeys(ctx context.Context, dev *device.Device, out, privateKeys *device.Batch) error {
	return c.multiply(ctx, dev, out, multiplyShape{withY: true, generator: true}, privateKeys, privateKeys)
}

// ECDH sets out[i] to the x coordinate of privateKeys[i]·peers[i], as crypto/ecdh does. Pass it
// through a key derivation function before use.
func (c *Curve) ECDH(ctx context.Context, dev *device.Device, out, privateKeys, peers *device.Batch) error {
	return c.multiply(ctx, dev, out, multiplyShape{}, privateKeys, peers)
}

// GenerateKeys fills the two batches with n key pairs, drawn from crypto/rand. After any error
// both are empty.
func (c *Curve) GenerateKeys(ctx context.Context, dev *device.Device, privateKeys, publicKeys *device.Batch, n int) error {
	pairs := call.KeyPairs{Device: dev, Private: privateKeys, Public: publicKeys, Refusal: c.check(), Size: c.size(), Draw: c.drawPrivateKey}
	return pairs.Generate(ctx, n, func() error { return c.PublicKeys(ctx, dev, publicKeys, privateKeys) })
}

// drawPrivateKey is the rejection sampling of FIPS 186-5, appendix A.2.2.
func (c *Curve) drawPrivateKey(key []byte) {
	for curve := c.get(); ; {
		random.Read(key)
		key[0] &= 0xff >> (8*curve.Size - curve.BitSize)
		if curve.Order.Holds(key) {
			return
		}
	}
}

// Compress sets out[i] to the compressed form of points[i]. It needs no device. An item whose point
// is not on the curve fails with [ErrPoint], since its compressed form would name another point.
func (c *Curve) Compress(out, points *device.Batch) error {
	checked := call.Call{Inputs: []call.Input{{Name: "points", Batch: points}}, Refusal: c.check()}
	return call.OnHost(context.Background(), checked, out, 1+c.size(), func(i int, room []byte) error {
		point, err := c.get().Decode(points.At(i))
		if err != nil {
			return ErrPoint
		}
		c.get().Compress(room, point)
		return nil
	})
}

// size returns the bytes in a coordinate or a scalar, or 0 if c is no curve.
func (c *Curve) size() int {
	if c.check() != nil {
		return 0
	}
	return c.get().Size
}

func newVerdict(text string) error { return batch.Verdict(text) } // so that the documentation shows no internal name
