package dsa

import (
	"context"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// signShape is a kind of signing.
type signShape struct {
	sizes
	deterministic bool
	kernelHash    crypto.Hash // that of RFC 6979, if a kernel derives the nonces
}

func (s signShape) Name() string {
	return program.Describe(fmt.Sprintf("DSA-%d/%d signing", s.p, s.q),
		map[string]bool{"deterministic": s.deterministic, "RFC 6979 with " + s.kernelHash.String() + " on the GPU": s.kernelHash != 0})
}

func (s signShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return modexp.Moduli{Bits: s.p, Shared: true}.Variants(t, method)
}

// signOperation is a call of DSA signing, by the three equations of FIPS 186-4, section 4.6:
//
//	(1)  r = (g^k mod p) mod q
//	(2)  z = the leftmost bits of the digest
//	(3)  s = (z + x·r)/k mod q
type signOperation struct {
	key     *Key
	options Options
	digests *batch.Batch
	nonces  dss.Nonces // tests may set them beforehand
}

func (o *signOperation) run(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	given := call.Call{Device: o.key.dev, Inputs: []call.Input{{Name: "digests", Batch: digests}}, Refusal: badOptions}
	return call.Run(ctx, given, sigs, func(int) call.Operation[signShape] {
		o.options, o.digests = options, call.Contents(digests)
		switch {
		case !options.Deterministic:
			o.nonces = dss.Hedged
		case o.nonces.Given == nil:
			o.nonces = o.key.group.q.Deterministic(options.Hash, func(int) []byte { return o.key.x.Reveal() }, o.digests.At)
		}
		return o
	})
}

func (o *signOperation) Alike() bool { return true }

func (o *signOperation) Shape(int) (signShape, error) {
	return signShape{sizes{8 * len(o.key.group.p), 8 * len(o.key.group.q)}, o.options.Deterministic, o.nonces.KernelHash}, nil
}

func (o *signOperation) Room(int) int { return o.key.group.q.SignatureSize(o.options.P1363) }

func (o *signOperation) Check(i int) error { return call.CheckDigest(o.options.Hash, o.digests.At(i)) }

func (o *signOperation) Program(shape signShape, items batch.Items, v program.Variant) *program.Program {
	b, m, key := words.NewBuilder(v.Target), v.Plan.(*modexp.Multiplier), o.key
	q, x := b.Constant(key.group.q), b.Constant(key.x.Reveal())
	z := key.group.q.Digest(b.Program, o.digests.At) // (2)
	kForR, kForS := o.nonces.OnDevice(b, key.group.q, q, x, z)

	// (1)
	r := b.Remainder(m.FixedPower(b, key.group.fixedBase(), kForR), q)
	// (3)
	sum := b.Sum(b.Remainder(z, q), b.Product(x, r, q), q)
	s := b.Product(sum, b.Inverse(kForS, q, dss.ErrUnlucky), q)

	b.Output = b.Scratch(2 * q.Words)
	upper, lower := b.Output.Halves()
	b.Copy(upper, r)
	b.Copy(lower, s)
	b.Take = func(_ int, rs, room []byte) (int, error) { return o.encode(room, rs[:len(rs)/2], rs[len(rs)/2:]) }
	b.Again = func(int) *program.Program {
		other := v
		other.Plan = m.AvoidingVarTime(key.group.p)
		return o.Program(shape, items, other)
	}
	return b.Program
}

func (o *signOperation) CPU(ctx context.Context, i int, room []byte) (int, error) {
	key, p, q := o.key, o.key.group.modP, o.key.group.modQ
	z := make([]byte, len(key.group.q))
	key.group.q.Truncate(z, o.digests.At(i)) // (2)
	kForR, kForS := o.nonces.PairOnHost(key.group.q, q, i, key.x.Reveal(), z)
	defer clear(kForR)
	defer clear(kForS)

	// (1)
	power, err := p.Exp(ctx, key.group.g, kForR)
	if err != nil {
		return 0, err
	}
	r := q.Reduce(power)
	// (3)
	s, err := dss.Solve(q, z, r, key.x.Reveal(), kForS)
	if err != nil {
		return 0, err
	}
	return o.encode(room, r, s)
}

// encode writes a signature, unless r or s is zero.
func (o *signOperation) encode(room, r, s []byte) (int, error) {
	if nat.IsZero(r) || nat.IsZero(s) {
		return 0, dss.ErrUnlucky
	}
	return o.key.group.q.Encode(room, r, s, o.options.P1363), nil
}

// NeedsConfirming is true of deterministic signatures. A faulty one beside a good one, of the same
// digest and so with the same nonce, would give the key away.
func (o *signOperation) NeedsConfirming() bool { return o.options.Deterministic }

// Confirm verifies the signatures.
func (o *signOperation) Confirm(ctx context.Context, sigs *device.Batch) error {
	v := &verifyOperation{keys: []*dsa.PublicKey{o.key.publicKey()}, secret: true}
	return v.run(ctx, o.key.dev, call.BatchOf(o.digests), sigs, &o.options)
}

// ConfirmsOnCPU verifies item i's signature.
func (o *signOperation) ConfirmsOnCPU(i int, sig []byte) bool {
	v := &verifyOperation{keys: []*dsa.PublicKey{o.key.publicKey()}, options: o.options, digests: batch.Of(o.digests.At(i)), sigs: batch.Of(sig)}
	defer v.sigs.Wipe()
	_, err := v.CPU(context.Background(), 0, nil)
	return err == nil
}
