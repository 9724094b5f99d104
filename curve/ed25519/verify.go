package ed25519

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/sha512"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// tableFrom is the batch size from which a shared key's table should repay the host's time to build it.
var tableFrom = 1 << 16

// verifyShape is a kind of verification.
type verifyShape struct {
	tabled     bool // all items have one key, which gets a table
	zip215     bool
	hostHashes bool // the message is long, or the domain is not plain Ed25519's
}

func (s verifyShape) Name() string {
	return program.Describe("Ed25519 verification", map[string]bool{"one key": s.tabled, "ZIP 215": s.zip215, "hashed on the host": s.hostHashes})
}

func (verifyShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return curve25519.Variants(method, program.Window)
}

// verifyOperation is a call of verification. Its steps are those of RFC 8032, section 5.1.7. With
//
//	k = H(R ‖ A ‖ M) mod L,    P = S·B + k·(-A),
//
// a signature is valid if P's encoding is the bytes R. By ZIP 215 it is valid if 8·(P - R) is the
// identity. A may have a part of small order, so k·(-A) is not (L - k)·A, and k must be reduced.
type verifyOperation struct {
	verifyShape
	hasher
	keys, messages, sigs *batch.Batch
	tabledKey            *edwards25519.Point // -A
}

func (o *verifyOperation) run(ctx context.Context, dev *device.Device, keys, messages, sigs *device.Batch, opts crypto.SignerOpts) error {
	d, badOptions := domainOf(opts)
	inputs := []call.Input{{Name: "messages", Batch: messages}, {Name: "signatures", Batch: sigs}, {Name: "public keys", Batch: keys}}
	return call.Judge(ctx, call.Call{Device: dev, Inputs: inputs, Refusal: badOptions}, func(n int) call.Operation[verifyShape] {
		o.hasher = d.hasher(ctx)
		o.keys, o.messages, o.sigs = call.Contents(keys), call.Contents(messages), call.Contents(sigs)
		if n >= tableFrom && o.keys.Shared() {
			o.tabledKey = opposite(o.keys.At(0)) // a bad key takes the usual path, and fails there
		}
		o.tabled = o.tabledKey != nil
		return o
	})
}

// opposite returns the negative of an encoded point, or nil if there is no such point.
func opposite(encoding []byte) *edwards25519.Point {
	p, err := new(edwards25519.Point).SetBytes(encoding)
	if err != nil {
		return nil
	}
	return p.Negate(p)
}

func (o *verifyOperation) Alike() bool { return o.messages.OneWidth() }

func (o *verifyOperation) Shape(i int) (verifyShape, error) {
	return verifyShape{tabled: o.tabled, zip215: o.zip215, hostHashes: o.needsHost(o.messages.At(i))}, nil
}

func (o *verifyOperation) Room(int) int { return 0 }

func (o *verifyOperation) Check(i int) error {
	switch {
	case len(o.keys.At(i)) != ed25519.PublicKeySize:
		return ErrPublicKey
	case len(o.sigs.At(i)) != ed25519.SignatureSize:
		return ErrSignature
	}
	return call.CheckDigestSize(o.prehash, o.messages.At(i))
}

// commitment and response return the two halves of a signature, R and S.
func (o *verifyOperation) commitment(i int) []byte { return o.sigs.At(i)[:size] }

func (o *verifyOperation) response(i int) []byte { return o.sigs.At(i)[size:] }

// fillChallenge writes the hash of step 2.
func (o *verifyOperation) fillChallenge(i int, dst []byte) error {
	var k digest
	err := o.hash(&k, o.commitment(i), o.keys.At(i), o.messages.At(i))
	curve25519.Reverse(dst, k[:])
	return err
}

func (o *verifyOperation) Program(s verifyShape, items batch.Items, v program.Variant) *program.Program {
	b, longest := curve25519.NewBuilder(v.Target), o.messages.Longest(items)
	b.Public, b.HostBytes = true, longest
	S := b.Scalars(o.response, ErrSignature) // step 1
	R := b.Strings(size, o.commitment)
	var A program.Num
	if s.tabled {
		A = b.SharedString(o.keys.At(0))
	} else {
		A = b.Strings(size, o.keys.At)
	}

	// Step 2.
	var challenge program.Num
	if s.hostHashes {
		challenge = b.Input(sha512.Size, o.fillChallenge)
	} else {
		challenge = b.Hash(curve25519.Preimage{First: R, Second: A, Message: b.Messages(longest, o.messages.At)})[0]
	}
	k := b.Reduce(challenge)[0]

	// Step 3.
	var term curve25519.Point
	if s.tabled {
		term = b.MultiplyFixedVarTime(k, o.tabledKey)
	} else {
		term = b.MultiplyVarTime(k, b.DecodeOpposite(A, ErrPublicKey))
	}
	P := b.AddPoints(b.MultiplyBaseVarTime(S), term)
	if s.zip215 {
		b.RequireSmallOrder(b.AddPoints(P, b.DecodeOpposite(R, ErrSignature)), ErrSignature)
	} else {
		b.RequireEqual(b.Encode(P).Num, R, ErrSignature)
	}
	return b.Program
}

func (o *verifyOperation) CPU(_ context.Context, i int, _ []byte) (int, error) {
	var S, k edwards25519.Scalar
	if _, err := S.SetCanonicalBytes(o.response(i)); err != nil { // step 1
		return 0, ErrSignature
	}
	minusA := opposite(o.keys.At(i))
	if minusA == nil {
		return 0, ErrPublicKey
	}
	if err := o.scalar(&k, o.commitment(i), o.keys.At(i), o.messages.At(i)); err != nil { // step 2
		return 0, err
	}
	if !o.accepts(new(edwards25519.Point).VarTimeDoubleScalarBaseMult(&k, minusA, &S), o.commitment(i)) { // step 3
		return 0, ErrSignature
	}
	return 0, nil
}

// accepts compares P with the encoding R. It overwrites P.
func (s verifyShape) accepts(P *edwards25519.Point, R []byte) bool {
	if !s.zip215 {
		return bytes.Equal(P.Bytes(), R)
	}
	minusR := opposite(R)
	return minusR != nil && P.MultByCofactor(P.Add(P, minusR)).Equal(edwards25519.NewIdentityPoint()) == 1
}
