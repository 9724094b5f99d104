// Package dsa signs and verifies batches with DSA, at the four sizes of FIPS 186-4.
//
// DSA is a legacy algorithm: FIPS 186-5 approves it only for verifying old signatures. Use
// package curve for anything new.
package dsa

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"errors"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// ErrSignature is the failure of a signature that is not valid.
var ErrSignature = errors.New("the signature is not valid")

// Options are DSA's options. Wherever they are taken, a [crypto.Hash] or nil will do for the
// defaults: DER and hedged nonces.
type Options struct {
	// Hash made the digests. If it is set their length is checked. Deterministic needs it.
	Hash crypto.Hash
	// P1363 encodes a signature as r ‖ s at a fixed width, not in DER.
	P1363 bool
	// Deterministic derives nonces by RFC 6979, and verifies each signature before its release.
	Deterministic bool
}

// HashFunc implements [crypto.SignerOpts].
func (o *Options) HashFunc() crypto.Hash { return cmp.Or(o, &Options{}).Hash }

func optionsOf(opts crypto.SignerOpts) (o Options, err error) {
	if own, ok := opts.(*Options); ok && own != nil {
		o = *own
	} else if opts != nil {
		o.Hash = opts.HashFunc()
	}
	return o, dss.CheckHash(o.Hash, o.Deterministic)
}

// group is a public key in bytes.
type group struct {
	p, g, y []byte
	q       dss.Order
}

func newGroup(key *dsa.PublicKey) (*group, error) {
	if key == nil || key.P == nil || key.Q == nil || key.G == nil || key.Y == nil {
		return nil, errors.New("the DSA key is nil or incomplete")
	}
	switch [2]int{key.P.BitLen(), key.Q.BitLen()} {
	case [2]int{1024, 160}, [2]int{2048, 224}, [2]int{2048, 256}, [2]int{3072, 256}:
	default:
		return nil, fmt.Errorf("the DSA key's sizes are (%d, %d), not one of (1024, 160), (2048, 224), (2048, 256) and (3072, 256)", key.P.BitLen(), key.Q.BitLen())
	}
	inRange := func(x *big.Int) bool { return x.Sign() > 0 && x.BitLen() > 1 && x.Cmp(key.P) < 0 }
	if !inRange(key.Q) || !inRange(key.G) || !inRange(key.Y) || key.P.Bit(0)&key.Q.Bit(0) == 0 {
		return nil, errors.New("the DSA key has an even modulus, or a value out of range")
	}
	padded := func(x *big.Int) []byte { return x.FillBytes(make([]byte, key.P.BitLen()/8)) }
	return &group{p: key.P.Bytes(), g: padded(key.G), y: padded(key.Y), q: key.Q.Bytes()}, nil
}

type operation func(ctx context.Context, dev *device.Device, out, x, y, moduli *device.Batch) error

// formula runs operations of package field one after another, until one fails as a whole.
type formula struct {
	ctx     context.Context
	dev     *device.Device
	results *batch.Results // takes the items' failures
	made    []*device.Batch
	err     error
}

func (f *formula) apply(op operation, x, y, moduli *device.Batch) *device.Batch {
	out := new(device.Batch)
	if f.made = append(f.made, out); f.err != nil {
		return out
	}
	err := op(f.ctx, f.dev, out, x, y, moduli)
	if list, ok := errors.AsType[*device.BatchError](err); ok {
		for _, item := range list.Items {
			f.results.Fail(item.Index, cmp.Or(f.results.Err(item.Index), item.Err))
		}
	}
	f.err = batch.Fatal(err)
	return out
}

func (f *formula) reduce(x, moduli *device.Batch) *device.Batch {
	return f.apply(field.Add, x, device.Repeat(nil, x.Len()), moduli)
}

func (f *formula) invert(x, moduli *device.Batch) *device.Batch {
	return f.apply(func(ctx context.Context, dev *device.Device, out, x, _, moduli *device.Batch) error {
		return field.Inverse(ctx, dev, out, x, moduli)
	}, x, nil, moduli)
}

func (f *formula) wipe() {
	for _, b := range f.made {
		raw(b).Wipe()
	}
}

func raw(b *device.Batch) *batch.Batch { return (*batch.Batch)(b) }

// Verify checks that sigs[i] is a signature of digests[i] under keys[i], or under the only key.
// It returns nil only if all are valid; [device.ItemErr] gives the verdict on each.
func Verify(ctx context.Context, dev *device.Device, keys []*dsa.PublicKey, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	o, badOptions := optionsOf(opts)
	n, err := batch.CountWithKeys(len(keys), batch.Named{Name: "digests", Batch: raw(digests)}, batch.Named{Name: "signatures", Batch: raw(sigs)})
	if err := cmp.Or((*engine.Handle)(dev).Check(), err, badOptions); err != nil {
		return err
	}
	f := &formula{ctx: ctx, dev: dev, results: batch.NewResults(nil, n, 0)}
	groups, badKeys := make([]*group, len(keys)), make([]error, len(keys))
	for i, key := range keys {
		if groups[i], badKeys[i] = newGroup(key); badKeys[i] != nil {
			groups[i] = &group{p: []byte{3}, q: dss.Order{3}} // keeps the item's place
		}
	}
	column := func(part func(*group) []byte) *device.Batch {
		if len(groups) == 1 {
			return device.Repeat(part(groups[0]), n)
		}
		b := new(device.Batch)
		for _, g := range groups {
			b.Append(part(g))
		}
		return b
	}
	z, r, s := make([]byte, n*maxOrder), make([]byte, n*maxOrder), make([]byte, n*maxOrder)
	for i := range n {
		g := groups[min(i, len(groups)-1)]
		givenR, givenS, ok := g.q.Parse(sigs.At(i), o.P1363)
		if err := cmp.Or(badKeys[min(i, len(groups)-1)], dss.CheckDigest(o.Hash, digests.At(i))); err != nil || !ok {
			f.results.Fail(i, cmp.Or(err, ErrSignature))
			givenR, givenS = nil, []byte{1}
		}
		g.q.Truncate(z[i*maxOrder:][:maxOrder], digests.At(i))
		program.Align(r[i*maxOrder:][:maxOrder], givenR)
		program.Align(s[i*maxOrder:][:maxOrder], givenS)
	}

	p, q := column(func(g *group) []byte { return g.p }), column(func(g *group) []byte { return g.q })
	w := f.invert(device.Wrap(s, maxOrder), q)
	power := func(base *device.Batch, numerator []byte) *device.Batch {
		return f.apply(field.ExpVarTime, base, f.apply(field.Mul, device.Wrap(numerator, maxOrder), w, q), p)
	}
	left, right := power(column(func(g *group) []byte { return g.g }), z), power(column(func(g *group) []byte { return g.y }), r)
	v := f.reduce(f.apply(field.Mul, left, right, p), q)
	for i := 0; i < n && f.err == nil; i++ {
		if f.results.Err(i) == nil && !bytes.Equal(nat.Trim(v.At(i)), nat.Trim(r[i*maxOrder:][:maxOrder])) {
			f.results.Fail(i, ErrSignature)
		}
	}
	return f.results.Finish(nil, f.err)
}

// maxOrder is the length of the longest q, in bytes.
const maxOrder = 32
