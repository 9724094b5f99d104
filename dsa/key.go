package dsa

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"errors"
	"fmt"
	"io"
	"math/big"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call/gather"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
type Key struct {
	dev   *device.Device
	group *group
	order *bigmod.Modulus
	x     []byte
	signs gather.Queue[Options]
}

var (
	errNilKey  = errors.New("the DSA key is nil, or did not come from NewKey")
	errUnlucky = errors.New("the nonce gave a signature with a zero in it")
)

// NewKey checks a private key and binds a copy of it to dev.
func NewKey(dev *device.Device, private *dsa.PrivateKey) (*Key, error) {
	if private == nil || private.X == nil {
		return nil, errNilKey
	}
	g, err := newGroup(&private.PublicKey)
	if err := cmp.Or((*engine.Handle)(dev).Check(), err); err != nil {
		return nil, err
	}
	if private.X.Sign() < 0 || !g.q.Holds(private.X.Bytes()) {
		return nil, errors.New("the DSA private key is not between 1 and q - 1")
	}
	k := &Key{dev: dev, group: g, x: private.X.FillBytes(make([]byte, len(g.q)))}
	p, _ := bigmod.NewModulus(g.p)
	k.order, _ = bigmod.NewModulus(g.q)
	power := func(e []byte) *bigmod.Nat { return nat.Exp(nat.Reduce(g.g, p), e, p) }
	if !bytes.Equal(power(k.x).Bytes(p), g.y) || power(g.q).IsOne() != 1 || !private.Q.ProbablyPrime(0) {
		return nil, errors.New("the parts of the DSA key do not belong together")
	}
	return k, nil
}

func (k *Key) check() error {
	if k == nil || k.group == nil {
		return errNilKey
	}
	return nil
}

// Public returns the key's [*dsa.PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	g, number := k.group, func(x []byte) *big.Int { return new(big.Int).SetBytes(x) }
	return &dsa.PublicKey{Parameters: dsa.Parameters{P: number(g.p), Q: number(g.q), G: number(g.g)}, Y: number(g.y)}
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches. It ignores
// random, and hedges nonces with crypto/rand.
func (k *Key) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(o, digest, func(out, in *batch.Batch) error {
		return k.SignBatch(context.Background(), (*device.Batch)(out), (*device.Batch)(in), &o)
	})
}

// SignBatch sets sigs[i] to the signature of digests[i]. A digest longer than q is cut to its length.
func (k *Key) SignBatch(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return batch.Refuse(raw(sigs), err)
	}
	seed := dss.NewSeed()
	defer clear(seed)
	return k.sign(ctx, sigs, digests, o, func(i int, z []byte) []byte {
		if o.Deterministic {
			return k.group.q.Deterministic(o.Hash, k.order, k.x, digests.At(i))
		}
		return nat.Reduce(k.group.q.Hedged(seed, k.x, i, z), k.order).Bytes(k.order)
	})
}

// sign computes r = (g^k mod p) mod q and s = (z + x·r)/k mod q.
func (k *Key) sign(ctx context.Context, sigs, digests *device.Batch, o Options, nonce func(i int, z []byte) []byte) error {
	n, err := batch.Count(batch.Named{Name: "digests", Batch: raw(digests)})
	if err := cmp.Or((*engine.Handle)(k.dev).Begin(ctx, raw(sigs)), err); err != nil {
		return batch.Refuse(raw(sigs), err)
	}
	g, size := k.group, len(k.group.q)
	f := &formula{ctx: ctx, dev: k.dev, results: batch.NewResults(raw(sigs), n, g.q.SignatureSize(o.P1363), raw(digests))}
	defer f.wipe()
	z, nonces := device.Wrap(make([]byte, n*size), size), device.Wrap(make([]byte, n*size), size)
	defer clear(nonces.Bytes())
	parallel.Each(n, 256, func(i int) {
		f.results.Fail(i, dss.CheckDigest(o.Hash, digests.At(i)))
		g.q.Truncate(z.At(i), digests.At(i))
		secret := nonce(i, z.At(i))
		copy(nonces.At(i), secret)
		clear(secret)
	})

	q := device.Repeat(g.q, n)
	r := f.reduce(f.apply(field.Exp, device.Repeat(g.g, n), nonces, device.Repeat(g.p, n)), q)
	sum := f.apply(field.Add, z, f.apply(field.Mul, device.Repeat(k.x, n), r, q), q)
	s := f.apply(field.Mul, sum, f.invert(nonces, q), q)
	for i := 0; i < n && f.err == nil; i++ {
		if f.results.Err(i) == nil && (nat.IsZero(r.At(i)) || nat.IsZero(s.At(i))) {
			f.results.Fail(i, errUnlucky)
		}
		if f.results.Err(i) == nil {
			f.results.Trim(i, g.q.Encode(f.results.Slot(i), r.At(i), s.At(i), o.P1363))
		}
	}
	if f.err == nil && o.Deterministic { // a faulty signature beside a good one gives the key away
		verdicts := Verify(ctx, k.dev, []*dsa.PublicKey{k.Public().(*dsa.PublicKey)}, digests, (*device.Batch)(f.results.Copy()), &o)
		f.err = batch.Fatal(verdicts)
		for i := range n {
			if f.results.Err(i) == nil && device.ItemErr(verdicts, i) != nil {
				f.results.Fail(i, device.ErrFault)
			}
		}
	}
	return f.results.Finish(raw(sigs), f.err)
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "DSA key (invalid)"
	}
	return fmt.Sprintf("DSA-%d key", 8*len(k.group.p))
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
