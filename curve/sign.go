package curve

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Options are ECDSA's options. Wherever they are taken, a [crypto.Hash] or nil will do for the
// defaults: DER, hedged nonces, and s as computed.
type Options struct {
	// Hash made the digests. If it is set their length is checked. Deterministic needs it.
	Hash crypto.Hash
	// P1363 encodes a signature as r ‖ s at a fixed width, not in DER.
	P1363 bool
	// Deterministic derives nonces by RFC 6979, and verifies each signature before its release.
	// By default they are hedged: derived from the key, the digest and fresh randomness.
	Deterministic bool
	// LowS makes signing give, and verification demand, the smaller of s and n - s.
	LowS bool
}

// HashFunc implements [crypto.SignerOpts].
func (o *Options) HashFunc() crypto.Hash {
	if o == nil {
		return 0
	}
	return o.Hash
}

func optionsOf(opts crypto.SignerOpts) (o Options, err error) {
	if own, ok := opts.(*Options); ok && own != nil {
		o = *own
	} else if opts != nil {
		o.Hash = opts.HashFunc()
	}
	return o, dss.CheckHash(o.Hash, o.Deterministic)
}

// errUnlucky has a chance of about 2^-220 an item.
var errUnlucky = errors.New("the nonce gave a signature with a zero in it")

// Sign sets sigs[i] to the ECDSA signature of digests[i] under privateKeys[i]. A digest longer
// than the group's order is cut to its length.
func (c *Curve) Sign(ctx context.Context, dev *device.Device, sigs, privateKeys, digests *device.Batch, opts crypto.SignerOpts) error {
	return c.sign(ctx, dev, sigs, &signCall{keys: raw(privateKeys), digests: raw(digests)}, opts)
}

// signShape is a kind of signing. It is a program.Family.
type signShape struct {
	curve         *ec.Curve
	deterministic bool
	lowS          bool
}

type signCall struct {
	signShape
	options       Options
	keys, digests *batch.Batch
	// key, if set, is every item's.
	key *Key
	// seed returns the randomness for one job, or for one item on the CPU.
	seed func() []byte
	// nonce returns an item's nonce, if the host derives them.
	nonce   func(i int) []byte
	results *batch.Results
}

func (c *Curve) sign(ctx context.Context, dev *device.Device, sigs *device.Batch, call *signCall, opts crypto.SignerOpts) error {
	h := (*engine.Handle)(dev)
	o, badOptions := optionsOf(opts)
	n, err := batch.Count(batch.Named{Name: "digests", Batch: call.digests}, batch.Named{Name: "private keys", Batch: call.keys})
	if err := cmp.Or(c.check(), h.Begin(ctx, raw(sigs)), err, badOptions); err != nil {
		return batch.Refuse(raw(sigs), err)
	}
	curve := c.get()
	call.signShape, call.options, call.seed = signShape{curve, o.Deterministic, o.LowS}, o, dss.NewSeed
	if o.Deterministic && call.nonce == nil {
		call.nonce = func(i int) []byte {
			return curve.Order.Deterministic(o.Hash, curve.Scalars, call.keys.At(i), call.digests.At(i))
		}
	}
	call.results = batch.NewResults(raw(sigs), n, curve.Order.SignatureSize(o.P1363), call.keys, call.digests)
	if err = h.Run(ctx, call.task()); err == nil && o.Deterministic {
		err = c.confirm(ctx, dev, call)
	}
	return call.results.Finish(raw(sigs), err)
}

// confirm verifies deterministic signatures. A faulty one beside a good one, of the same digest
// and so with the same nonce, would give the key away.
func (c *Curve) confirm(ctx context.Context, dev *device.Device, call *signCall) error {
	n, publicKeys := call.results.Len(), new(device.Batch)
	if call.key != nil {
		publicKeys = device.Repeat(call.key.public, n)
	} else if err := batch.Fatal(c.PublicKeys(ctx, dev, publicKeys, (*device.Batch)(call.keys))); err != nil {
		return err
	}
	verdicts := c.Verify(ctx, dev, publicKeys, (*device.Batch)(call.digests), (*device.Batch)(call.results.Copy()), &call.options)
	if err := batch.Fatal(verdicts); err != nil {
		return err
	}
	for i := range n {
		if call.results.Err(i) == nil && device.ItemErr(verdicts, i) != nil {
			(*engine.Handle)(dev).Redo(call.task(), i)
		}
	}
	return nil
}

func (s signShape) Name() string { return fmt.Sprint(s.curve.Name, " sign ", s.deterministic, s.lowS) }

func (s signShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return ec.Variants(t, method, true)
}

func (s signShape) Sample(bool) *program.Task { return s.sample().task() }

func (s signShape) sample() *signCall {
	keys, digests := sampleKeys(s.curve, false)
	call := &signCall{signShape: s, options: Options{P1363: true}, keys: keys, digests: digests,
		seed:    func() []byte { return program.SampleBytes(0, dss.SeedSize) },
		results: batch.NewResults(nil, keys.Len(), 2*s.curve.Size)}
	if s.deterministic {
		call.nonce = func(i int) []byte { return bytes.Clone(keys.At((i + 1) % keys.Len())) }
	}
	return call
}

func (c *signCall) task() *program.Task {
	return &program.Task{Family: c.signShape, Results: c.results, Build: c.build, CPU: c.onCPU}
}

// digest adds digests to a job, as the numbers that they stand for.
func digest(b *ec.Builder, h crypto.Hash, digests *batch.Batch) program.Num {
	return b.Builder.Field(b.Size, func(i int, dst []byte) error {
		b.Order.Truncate(dst, digests.At(i))
		return dss.CheckDigest(h, digests.At(i))
	})
}

func (c *signCall) build(v program.Variant) (*program.Job, error) {
	b := c.curve.NewBuilder(v)
	b.Secret = true
	key, z := privateKey(b, c.keys), digest(b, c.options.Hash, c.digests)
	var k program.Num
	if c.deterministic {
		k = b.Builder.Field(b.Size, func(i int, dst []byte) error {
			nonce := c.nonce(i)
			program.Align(dst, nonce)
			clear(nonce)
			return nil
		})
	} else {
		seed := c.seed()
		defer clear(seed)
		index := b.Builder.Field(8, func(i int, dst []byte) error { binary.BigEndian.PutUint64(dst, uint64(i)); return nil })
		k = b.HedgedNonce(b.Constant(seed), key, index, z)
	}
	b.MultiplyFixed(ec.First, k, b.Generator, false)
	b.Output = b.Sign(k, b.Affine(false, errUnlucky), z, key, c.lowS, errUnlucky)
	b.Take = func(i int, output []byte) error {
		c.finish(i, output[:len(output)/2], output[len(output)/2:])
		return nil
	}
	return b.Finish()
}

func (c *signCall) finish(i int, r, s []byte) {
	if n := c.curve.Order.Encode(c.results.Slot(i), r, s, c.options.P1363); !c.options.P1363 {
		c.results.Trim(i, n)
	}
}

func (c *signCall) onCPU(i int) error {
	curve, order := c.curve, c.curve.Scalars
	if !curve.Order.Holds(c.keys.At(i)) {
		return ErrPrivateKey
	}
	if err := dss.CheckDigest(c.options.Hash, c.digests.At(i)); err != nil {
		return err
	}
	r, s, err := c.signOnCPU(i)
	if err != nil {
		return err
	}
	if negated := bigmod.NewNat().ExpandFor(order).Sub(nat.Reduce(s, order), order).Bytes(order); c.lowS && nat.Less(negated, s) {
		s = negated
	}
	c.finish(i, r, s)
	return nil
}

func (c *signCall) signOnCPU(i int) (r, s []byte, err error) {
	curve, order := c.curve, c.curve.Scalars
	if c.key != nil && c.key.standard != nil && !c.deterministic { // hedged too, and faster
		sig, err := ecdsa.SignASN1(rand.Reader, c.key.standard, c.digests.At(i))
		r, s, _ = curve.Order.Parse(sig, false)
		return r, s, err
	}
	z := make([]byte, curve.Size)
	curve.Order.Truncate(z, c.digests.At(i))
	var nonce []byte
	if c.deterministic {
		nonce = c.nonce(i)
	} else {
		nonce = curve.Order.Hedged(c.seed(), c.keys.At(i), i, z)
	}
	k := nat.Reduce(nonce, order)
	clear(nonce)
	nonce = k.Bytes(order)
	defer clear(nonce)
	point, err := curve.Host.Combine(nonce, nil, nil)
	if err != nil || len(point) == 1 {
		return nil, nil, errUnlucky
	}
	x := nat.Reduce(point[1:1+curve.Size], order)
	sum := nat.Reduce(c.keys.At(i), order).Mul(x, order).Add(nat.Reduce(z, order), order)
	sum.Mul(bigmod.NewNat().Exp(k, curve.OrderLess2, order), order)
	if x.IsZero()|sum.IsZero() == 1 {
		return nil, nil, errUnlucky
	}
	return x.Bytes(order), sum.Bytes(order), nil
}
