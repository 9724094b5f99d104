package mutation

import (
	"context"
	"crypto"
	"math/big"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// The inputs of the probes of package curve.

type group struct {
	*ec.Curve
	public *curve.Curve
	xOfOne string // (x, 1) is on the curve
}

var (
	p224      = group{ec.P224(), curve.P224(), "3b5889352ddf7468bf8c0729212aa1b2a3fcb1a844b8be91abb753d5"}
	p256      = group{ec.P256(), curve.P256(), "9e78d4ef60d05f750f6636209092bc43cbdd6b47e11a9de20a9feb2a50bb96c"}
	p521      = group{Curve: ec.P521(), public: curve.P521()}
	secp256k1 = group{ec.Secp256k1(), curve.Secp256k1(), "cbb0deab125754f1fdb2038b0434ed9cb3fb53ab735391129994a535d925f673"}
)

// times returns k·G.
func (g group) times(k *big.Int) []byte {
	return must(g.Host.Combine(new(big.Int).Mod(k, g.N).FillBytes(make([]byte, g.Size)), nil, nil))
}

func (g group) scalars(items int) (c column) {
	r := newRandom("scalars")
	for range items {
		c.add(r.awkward(g.BitSize, g.N), g.BitSize)
	}
	return c
}

// point returns item i's point. Most are random. The others have an awkward x, which may belong
// to no point, or lie off the curve, or have a coordinate that is not reduced.
func (g group) point(r random, i int, compress bool) []byte {
	compressed := func(x *big.Int) []byte {
		return append([]byte{ec.CompressedEven + byte(r.intN(2))}, x.FillBytes(make([]byte, g.Size))...)
	}
	x, y := g.Coordinates(g.times(r.below(g.N)))
	switch i % 8 {
	case 3:
		x = r.awkward(g.BitSize, g.P)
	case 4:
		if ys := []*big.Int{big.NewInt(1), testenv.Int(g.P, -1), testenv.Int(g.P, 1), g.P}; i/8 < len(ys) {
			x.SetString(g.xOfOne, 16)
			return g.Marshal(x, ys[i/8])
		}
	case 5:
		x = big.NewInt(int64(i/8 - 8))
		x.Mod(x, g.P)
	case 6:
		bit := r.intN(g.BitSize)
		return g.Marshal(x, y.SetBit(y, bit, y.Bit(bit)^1))
	case 7:
		if small, err := g.Decode(compressed(big.NewInt(int64(i / 8)))); err == nil {
			x, y = g.Coordinates(small)
			return g.Marshal(x.Add(x, g.P), y)
		}
	}
	if compress && i%3 != 1 {
		return compressed(x)
	}
	if point, err := g.Decode(compressed(x)); err == nil {
		return point
	}
	return g.Marshal(x, y)
}

func (g group) withPoints(items int, compress bool, op func(context.Context, *device.Device, *device.Batch, *device.Batch, *device.Batch) error) operation {
	r, scalars := newRandom("points"), g.scalars(items)
	var points column
	for i := range items {
		points = append(points, g.point(r, i, compress))
		if i%8 >= 4 { // a bad scalar would hide what becomes of these points
			r.below(g.N).FillBytes(scalars[i])
		}
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return op(ctx, dev, out, scalars.first(n), points.first(n))
	}
}

func (g group) ecdh(items int) operation { return g.withPoints(items, false, g.public.ECDH) }

func (g group) mult(items int) operation { return g.withPoints(items, false, g.public.ScalarMult) }

func (g group) compressedMult(items int) operation {
	return g.withPoints(items, true, g.public.ScalarMult)
}

func (g group) baseMult(items int) operation {
	scalars := g.scalars(items)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return g.public.ScalarBaseMult(ctx, dev, out, scalars.first(n))
	}
}

func (g group) sign(options *curve.Options) func(items int) operation {
	return func(items int) operation {
		keys, in := g.scalars(items), digests(items, g.BitSize, g.N)
		return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
			return g.public.Sign(ctx, dev, out, keys.first(n), in.first(n), options)
		}
	}
}

func (g group) signDeterministically(hash crypto.Hash) func(items int) operation {
	return func(items int) operation {
		keys, in := g.scalars(items), digests(items, 8*hash.Size(), g.N)
		return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
			return g.public.Sign(ctx, dev, out, keys.first(n), in.first(n), &curve.Options{Hash: hash, Deterministic: true})
		}
	}
}

func (g group) verify(items int) operation {
	r := newRandom("verify")
	var keys column
	var f forged
	for i := range items {
		d, u1, u2 := r.below(g.N), r.awkward(g.BitSize, g.N), r.awkward(g.BitSize, g.N)
		if u2.Mod(u2, g.N).Sign() == 0 {
			u2.SetInt64(1)
		}
		switch i % 16 {
		case 4: // u1·G = u2·Q
			u1 = mulMod(u2, d, g.N)
		case 9: // u1·G = -u2·Q
			u1 = mulMod(u2, new(big.Int).Neg(d), g.N)
		}
		v := big.NewInt(1)
		if sum := g.times(new(big.Int).Add(u1, mulMod(u2, d, g.N))); !ec.IsInfinity(sum) {
			v, _ = g.Coordinates(sum)
		}
		f.add(u1, u2, v.Mod(v, g.N), g.N)
		x, y := g.Coordinates(g.times(d))
		if i%16 == 13 {
			y = testenv.Int(y, 1)
		}
		keys = append(keys, g.Marshal(x, y))
	}
	return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
		return g.public.Verify(ctx, dev, keys.first(n), f.digests.first(n), f.sigs.first(n), &curve.Options{P1363: true})
	}
}
