package mutation

import (
	"context"
	"crypto/sha256"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
)

// The inputs of the probes of key recovery and of package schnorr.

// recover has awkward scalars. Half of its values of r name no point, and a small one may stand for r + n.
func (g group) recover(items int) operation {
	random := newRandom("recover")
	var digests, sigs column
	for i := range items {
		r, id := random.below(g.N), byte(i%2)
		if i%4 == 3 {
			r, id = big.NewInt(int64(i)), byte(2+i/4%2)
		}
		digests.add(mulMod(random.awkward(g.BitSize, g.N), r, g.N), g.BitSize)
		s := mulMod(random.awkward(g.BitSize, g.N), r, g.N)
		sigs = append(sigs, slices.Concat(r.FillBytes(make([]byte, g.Size)), s.FillBytes(make([]byte, g.Size)), []byte{id}))
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return g.public.Recover(ctx, dev, out, digests.first(n), sigs.first(n), nil)
	}
}

// verifyRecoverable has a wrong parity in the recovery id of every third item.
func (g group) verifyRecoverable(items int) operation {
	random, options := newRandom("recoverable"), &curve.Options{Recoverable: true}
	var private, keys, sigs column
	for range items {
		d := random.below(g.N)
		private, keys = append(private, d.Bytes()), append(keys, g.times(d))
	}
	in, signed := digests(items, g.BitSize, g.N), new(device.Batch)
	must(0, g.public.Sign(context.Background(), cpu, signed, private.first(items), in.first(items), options))
	for i := range items {
		sigs = append(sigs, signed.At(i))
		if i%3 == 1 {
			sigs[i][2*g.Size] ^= 1
		}
	}
	return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
		return g.public.Verify(ctx, dev, keys.first(n), in.first(n), sigs.first(n), options)
	}
}

func schnorrSign(items int) operation {
	messages := digests(items, 256, secp256k1.N)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return must(schnorr.NewKey(dev, newRandom("key").Bytes(32))).SignBatch(ctx, out, messages.first(n), nil)
	}
}

// schnorrVerify has valid items, and some in which the sum has the right x and an odd y, or the right
// y and an x that r misses by a bit.
func schnorrVerify(items int) operation {
	g, random := secp256k1, newRandom("schnorr")
	even := func(k *big.Int) (*big.Int, []byte) {
		point := g.times(k)
		if point[2*g.Size]&1 == 1 {
			k.Sub(g.N, k)
		}
		return k, point[1 : 1+g.Size]
	}
	var keys, sigs column
	for i := range items {
		d, key := even(random.below(g.N))
		k, r := even(random.below(g.N))
		switch i % 3 {
		case 1:
			k.Neg(k)
		case 2:
			r[i/3%g.Size] ^= 1 << (i % 8)
		}
		tag := sha256.Sum256([]byte("BIP0340/challenge"))
		e := sha256.Sum256(slices.Concat(tag[:], tag[:], r, key))
		s := mulMod(new(big.Int).SetBytes(e[:]), d, g.N)
		keys, sigs = append(keys, key), append(sigs, slices.Concat(r, s.Add(s, k).Mod(s, g.N).FillBytes(make([]byte, g.Size))))
	}
	return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
		return schnorr.Verify(ctx, dev, keys.first(n), device.Repeat(nil, n), sigs.first(n))
	}
}
