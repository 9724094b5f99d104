package catalog

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/device"
)

// Go's answers here come from crypto/elliptic, since crypto/ecdh has neither P-224 nor secp256k1, nor sums.
var pointScheme = scheme{
	isCurve: true,
	entries: []entry{
		{pattern: curvePrefix + "ecdh(-shared|-compressed)?", prepare: withKeyPairs(curveECDH)},
		{pattern: curvePrefix + "(pubkey|basemult)", prepare: withKeyPairs(curvePublicKey)},
		{pattern: curvePrefix + "keygen", prepare: curveKeygen},
		{pattern: curvePrefix + "compress", prepare: withKeyPairs(curveCompress)},
		{pattern: curvePrefix + "mult(-compressed)?", prepare: withKeyPairs(curveMult)},
		{pattern: curvePrefix + "add(-compressed)?", prepare: withKeyPairs(curveAdd)},
		{pattern: curvePrefix + "combined(-shared|-compressed)?", prepare: withKeyPairs(curveCombined)},
	},
}

// curveECDH multiplies a point for each item by a scalar for each item, or by one for all.
func curveECDH(ctx context.Context, r request, peers keyPairs) (*Workload, error) {
	own, err := generateKeyPairs(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.lastWord() == "shared" {
		own = own.first()
	}
	out := new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return r.curve.ECDH(ctx, dev, out, own.private, peers.public)
	}
	return pointWorkload(r, run, out, peers.public, func(i int, peer point) []byte { return peer.times(own.private.At(i)).xBytes() }), nil
}

func curvePublicKey(_ context.Context, r request, keys keyPairs) (*Workload, error) {
	out, multiply := new(device.Batch), r.curve.PublicKeys
	if r.lastWord() == "basemult" {
		multiply = r.curve.ScalarBaseMult
	}
	run := func(ctx context.Context, dev *device.Device) error { return multiply(ctx, dev, out, keys.private) }
	p, err := parsePoint(r, keys.public.At(0)) // which names the curve to Go
	return bytesWorkload(run, out, func(i int) ([]byte, error) { return p.generatorTimes(keys.private.At(i)).bytes(), nil }), err
}

func curveKeygen(ctx context.Context, r request) (*Workload, error) {
	sample, err := generateKeyPairs(ctx, request{curve: r.curve, dev: r.dev, items: 1}) // which names the curve to Go
	if err != nil {
		return nil, err
	}
	p, err := parsePoint(r, sample.public.At(0))
	publicInGo := func(private []byte) ([]byte, error) { return p.generatorTimes(private).bytes(), nil }
	return keygenWorkload(r, r.curve.GenerateKeys, publicInGo, func() { _, _ = ecdsa.GenerateKey(p.curve, rand.Reader) }), err
}

func curveCompress(_ context.Context, r request, points keyPairs) (*Workload, error) {
	out := new(device.Batch)
	run := func(context.Context, *device.Device) error { return r.curve.Compress(out, points.public) }
	p, err := parsePoint(r, points.public.At(0)) // which names the curve to Go
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		x, y := elliptic.Unmarshal(p.curve, points.public.At(i)) //nolint:staticcheck // see pointScheme
		return elliptic.MarshalCompressed(p.curve, x, y), nil
	}), err
}

func curveMult(ctx context.Context, r request, points keyPairs) (*Workload, error) {
	scalars, err := generateKeyPairs(ctx, r)
	out := new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return r.curve.ScalarMult(ctx, dev, out, scalars.private, points.public)
	}
	return pointWorkload(r, run, out, points.public, func(i int, p point) []byte { return p.times(scalars.private.At(i)).bytes() }), err
}

func curveAdd(ctx context.Context, r request, points keyPairs) (*Workload, error) {
	others, err := generateKeyPairs(ctx, r)
	out := new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return r.curve.Add(ctx, dev, out, points.public, others.public)
	}
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		p, errP := parsePoint(r, points.public.At(i))
		q, errQ := parsePoint(r, others.public.At(i))
		if err := errors.Join(errP, errQ); err != nil {
			return nil, err
		}
		return p.plus(q).bytes(), nil
	}), err
}

// curveCombined has two scalars for each item, and a point for each or one for all.
func curveCombined(_ context.Context, r request, points keyPairs) (*Workload, error) {
	size, out := len(points.private.At(0)), new(device.Batch)
	a, b := RandomBatch(r.items, size), RandomBatch(r.items, size)
	if r.lastWord() == "shared" {
		points = points.first()
	}
	run := func(ctx context.Context, dev *device.Device) error {
		return r.curve.CombinedMultVarTime(ctx, dev, out, a, b, points.public)
	}
	return pointWorkload(r, run, out, points.public, func(i int, p point) []byte {
		return p.generatorTimes(a.At(i)).plus(p.times(b.At(i))).bytes()
	}), nil
}

// pointWorkload expects run to set out[i] to what theirs makes of points[i]. Go's time includes
// parsing the point.
func pointWorkload(r request, run RunFunc, out, points *device.Batch, theirs func(i int, p point) []byte) *Workload {
	return bytesWorkload(run, out, func(i int) ([]byte, error) {
		p, err := parsePoint(r, points.At(i))
		if err != nil {
			return nil, err
		}
		return theirs(i, p), nil
	})
}

// point is a point as crypto/elliptic has it.
type point struct {
	curve elliptic.Curve
	x, y  *big.Int
}

//nolint:staticcheck // see pointScheme
func parsePoint(r request, encoded []byte) (point, error) {
	key, err := r.curve.ParsePublicKey(encoded)
	if err != nil {
		return point{}, err
	}
	return point{key.Curve, key.X, key.Y}, nil
}

func (p point) at(x, y *big.Int) point { return point{p.curve, x, y} }

//nolint:staticcheck // see pointScheme
func (p point) times(k []byte) point { return p.at(p.curve.ScalarMult(p.x, p.y, k)) }

//nolint:staticcheck // see pointScheme
func (p point) generatorTimes(k []byte) point { return p.at(p.curve.ScalarBaseMult(k)) }

//nolint:staticcheck // see pointScheme
func (p point) plus(q point) point { return p.at(p.curve.Add(p.x, p.y, q.x, q.y)) }

func (p point) xBytes() []byte { return p.coordinate(p.x) }

func (p point) bytes() []byte {
	const uncompressed = 4 // SEC 1, section 2.3.3
	return slices.Concat([]byte{uncompressed}, p.coordinate(p.x), p.coordinate(p.y))
}

func (p point) coordinate(c *big.Int) []byte {
	return c.FillBytes(make([]byte, (p.curve.Params().BitSize+7)/8))
}
