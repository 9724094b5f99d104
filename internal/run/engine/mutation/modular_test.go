package mutation

import (
	"cmp"
	"context"
	"crypto"
	stddsa "crypto/dsa"
	stdrsa "crypto/rsa"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// The inputs of the probes of field, rsa and dsa.

// smallest is the least size class, in bits.
const smallest = 256

type moduliKind int

const (
	oddModuli moduliKind = iota
	evenModuli
	oneModulus
	p224Prime
)

// modular describes a call of package field.
type modular struct {
	op          func(ctx context.Context, dev *device.Device, out, x, y, m *device.Batch) error
	bits, yBits int // of m and x, and of y; 0 means smallest
	moduli      moduliKind
	oneY        bool
}

func inverse(ctx context.Context, dev *device.Device, out, x, _, m *device.Batch) error {
	return field.Inverse(ctx, dev, out, x, m)
}

func (o modular) inputs(items int) operation {
	bits, yBits := cmp.Or(o.bits, smallest), cmp.Or(o.yBits, smallest)
	r := newRandom("modular")
	var xs, ys, ms column
	for i := range items {
		m := o.modulus(r, i, bits)
		x := r.awkward(bits, m)
		if i%16 == 7 && o.moduli == oddModuli && bits == smallest { // a common factor, which is 1 in its lowest word or in its others
			factor := testenv.Power(1+r.intN(bits/2-1), 1)
			x.Mul(factor, r.Exact(bits/2))
			m.Mul(factor, r.Exact(bits/2))
		}
		xs.add(x, bits)
		ys.add(r.awkward(yBits, m), yBits)
		ms.add(m, bits)
	}
	if o.moduli == oneModulus || o.moduli == p224Prime {
		ms = ms[:1]
	}
	if o.oneY {
		ys = column{slices.Concat(r.Bytes(yBits/16), make([]byte, 3), r.Bytes(yBits/16-4), []byte{0x40})}
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return o.op(ctx, dev, out, xs.first(n), ys.first(n), ms.first(n))
	}
}

// modulus returns item i's modulus. In the smallest size class some are of any length.
func (o modular) modulus(r random, i, bits int) *big.Int {
	const leastZeros, moreZeros = 65, 32 // one shape has all these numbers of zeros
	zeros := 0
	switch o.moduli {
	case p224Prime:
		return modexp.P224
	case evenModuli:
		zeros = leastZeros + r.intN(moreZeros)
	}
	length := bits - zeros
	switch {
	case bits == smallest && i%4 == 1:
		length = 1 + r.intN(length)
	case bits == smallest && i%4 == 2:
		length = 1 + i/4%40 // those of about a word take other paths through a division
	}
	m := r.Exact(length)
	switch i % 5 {
	case 1:
		m = r.Runs(length)
	case 2:
		m = testenv.Power(length, -1)
	case 3:
		m = testenv.Power(length-1, 0)
	}
	m.SetBit(m, 0, 1).SetBit(m, length-1, 1)
	return m.Lsh(m, uint(zeros))
}

func readKey(name string) *keyfile.Key {
	return must(keyfile.Read("../../../../testvectors/keys/" + name + ".pem"))
}

func digests(items, bits int, order *big.Int) (c column) {
	r := newRandom("digests")
	for range items {
		c.add(r.awkward(bits, order), bits)
	}
	return c
}

func rsaSign(items int) operation {
	private := readKey("rsa-1024").RSA
	in := digests(items, 8*crypto.SHA256.Size(), private.N)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return must(rsa.NewKey(dev, private)).SignBatch(ctx, out, in.first(n), crypto.SHA256)
	}
}

func rsaPublic(items int) operation {
	public := &readKey("rsa-1024").RSA.PublicKey
	in := digests(items, public.N.BitLen(), public.N)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return rsa.RawPublic(ctx, dev, []*stdrsa.PublicKey{public}, out, in.first(n))
	}
}

// rsaPublicEach has a key for each item, as others may choose it.
func rsaPublicEach(items int) operation {
	const bits, exponent = 1024, 65537
	r := newRandom("keys")
	var keys []*stdrsa.PublicKey
	var in column
	for i := range items {
		n := modular{}.modulus(r, i, bits)
		keys = append(keys, &stdrsa.PublicKey{N: n, E: exponent})
		in.add(r.awkward(bits, n), bits)
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return rsa.RawPublic(ctx, dev, keys[:n], out, in.first(n))
	}
}

func dsaSign(items int) operation {
	private := readKey("dsa-1024").DSA
	in := digests(items, private.Q.BitLen(), private.Q)
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return must(dsa.NewKey(dev, private)).SignBatch(ctx, out, in.first(n), nil)
	}
}

func dsaVerify(items int) operation {
	key, r := &readKey("dsa-1024").DSA.PublicKey, newRandom("dsa")
	var f forged
	for range items {
		u1, u2 := r.awkward(key.Q.BitLen(), key.Q), r.below(key.Q)
		v := mulMod(new(big.Int).Exp(key.G, u1, key.P), new(big.Int).Exp(key.Y, u2, key.P), key.P)
		f.add(u1, u2, v.Mod(v, key.Q), key.Q)
	}
	return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
		return dsa.Verify(ctx, dev, []*stddsa.PublicKey{key}, f.digests.first(n), f.sigs.first(n), &dsa.Options{P1363: true})
	}
}
