package mutation

import (
	"context"
	"crypto"
	stded25519 "crypto/ed25519"
	"crypto/sha512"
	"slices"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// The probes of packages x25519 and ed25519.

// awkwardStrings returns awkward numbers in 32 little-endian bytes. Some are near 2^255 - 19.
func awkwardStrings(seed string, items int) (c column) {
	r := newRandom(seed)
	for i := range items {
		c.add(r.awkward(256, testenv.Power(255, -19)), 256)
		slices.Reverse(c[i])
	}
	return c
}

func onStrings(op func(ctx context.Context, dev *device.Device, out, in *device.Batch) error) func(items int) operation {
	return func(items int) operation {
		in := awkwardStrings("keys", items)
		return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
			return op(ctx, dev, out, in.first(n))
		}
	}
}

func x25519ECDH(items int) operation {
	keys, peers := awkwardStrings("keys", items), awkwardStrings("peers", items)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return x25519.ECDH(ctx, dev, out, keys.first(n), peers.first(n))
	}
}

// ed25519Sign has messages of many lengths. Every fifth key has a wrong public half.
func ed25519Sign(items, distinctKeys int) operation {
	r := newRandom("sign")
	var keys, messages column
	for i := range distinctKeys {
		if keys = append(keys, stded25519.NewKeyFromSeed(r.Bytes(32))); i%5 == 4 {
			keys[i][32+i%32] ^= 1
		}
	}
	for i := range items {
		messages = append(messages, r.Bytes(i%256+128*r.intN(3)))
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return ed25519.SignEach(ctx, dev, out, keys.first(n), messages.first(n), nil)
	}
}

// ed25519Verify has valid signatures, ones with a part of small order in A or R, ones that miss R by
// one bit, and awkward strings for keys.
func ed25519Verify(verify func(context.Context, *device.Device, *device.Batch, *device.Batch, *device.Batch, crypto.SignerOpts) error) func(items int) operation {
	return func(items int) operation {
		r, awkward := newRandom("verify"), awkwardStrings("points", items)
		orderFour := must(new(edwards25519.Point).SetBytes(make([]byte, 32)))
		draw := func(mixed bool) (*edwards25519.Scalar, []byte) {
			k := must(edwards25519.NewScalar().SetUniformBytes(r.Bytes(64)))
			p := new(edwards25519.Point).ScalarBaseMult(k)
			if mixed {
				p.Add(p, orderFour)
			}
			return k, p.Bytes()
		}
		var keys, messages, sigs column
		for i := range items {
			s, A := draw(i%8 == 3)
			nonce, R := draw(i%8 == 4)
			switch i % 8 {
			case 5:
				R[i/8%32] ^= 1 << r.intN(8)
			case 6:
				A = awkward[i]
			}
			message := r.Bytes(8)
			h := sha512.Sum512(slices.Concat(R, A, message))
			k := must(edwards25519.NewScalar().SetUniformBytes(h[:]))
			keys, messages, sigs = append(keys, A), append(messages, message), append(sigs, append(R, k.MultiplyAdd(k, s, nonce).Bytes()...))
		}
		return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
			return verify(ctx, dev, keys.first(n), messages.first(n), sigs.first(n), nil)
		}
	}
}
