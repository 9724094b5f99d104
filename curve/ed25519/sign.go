package ed25519

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/subtle"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// longestOnDevice is the longest message that kernels hash. Each item is uploaded at the length of
// the longest, so one of more would slow all the others.
const longestOnDevice = 512

// needsHost reports whether the host hashes a message.
func (h hasher) needsHost(message []byte) bool {
	return len(h.dom2) > 0 || len(message) > longestOnDevice
}

// signShape is a kind of signing.
type signShape struct {
	ownKeys    bool // each item has a key of its own
	hostHashes bool // the message is long, or the domain is not plain Ed25519's
}

func (s signShape) Name() string {
	return program.Describe("Ed25519 signing", map[string]bool{"a key for each item": s.ownKeys, "hashed on the host": s.hostHashes})
}

func (signShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return curve25519.Variants(method, program.Window)
}

// signOperation is a call of signing. Its steps are those of RFC 8032, section 5.1.6:
//
//	r = H(prefix ‖ M),    R = r·B,    k = H(R ‖ A ‖ M),    S = r + k·s mod L.
//
// A message always gets the same r. If a fault changed R, A, M or k after r was made, the two values
// of S would give s away; so they would if it changed r by a little. Hence S is computed twice, from
// copies of the key and the message that never meet, and released only if the two agree. Only R
// is computed once, and is confirmed before it is copied.
type signOperation struct {
	hasher
	keys     signers
	messages *batch.Batch
}

// sign signs the first of a call's inputs.
func sign(ctx context.Context, given call.Call, sigs *device.Batch, opts crypto.SignerOpts, keys func() signers) error {
	d, badOptions := domainOf(opts)
	given.Refusal = badOptions
	o := &signOperation{hasher: d.hasher(ctx)}
	defer func() { o.keys.wipe() }()
	return call.Run(ctx, given, sigs, func(int) call.Operation[signShape] {
		o.keys, o.messages = keys(), call.Contents(given.Inputs[0].Batch)
		return o
	})
}

func (o *signOperation) Alike() bool { return o.messages.OneWidth() }

func (o *signOperation) Shape(i int) (signShape, error) {
	return signShape{ownKeys: o.keys.each != nil, hostHashes: o.needsHost(o.messages.At(i))}, o.keys.err
}

func (o *signOperation) Room(int) int { return ed25519.SignatureSize }

func (o *signOperation) Check(i int) error {
	if err := o.keys.checkLength(i); err != nil {
		return err
	}
	return call.CheckDigestSize(o.prehash, o.messages.At(i))
}

func (o *signOperation) Program(s signShape, items batch.Items, v program.Variant) *program.Program {
	b := curve25519.NewBuilder(v.Target)
	keys := o.keys.addTo(b) // step 1
	longest := o.messages.Longest(items)
	if s.hostHashes {
		return o.commitOnDevice(b, keys[0].public, longest)
	}

	messages := [2]curve25519.Message{b.Messages(longest, o.messages.At), b.Messages(longest, o.messages.At)}
	// Step 2.
	r := b.Reduce(b.Hash(
		curve25519.Preimage{First: keys[0].prefix, Message: messages[0]},
		curve25519.Preimage{First: keys[1].prefix, Message: messages[1]})...)
	// Step 3.
	committed := commit(b, r)
	R := [2]program.Num{committed, b.Concatenate(committed)}
	// Step 4.
	k := b.Hash(
		curve25519.Preimage{First: R[0], Second: keys[0].public, Message: messages[0]},
		curve25519.Preimage{First: R[1], Second: keys[1].public, Message: messages[1]})
	// Steps 5 and 6.
	sigs := b.Respond(
		curve25519.Response{Commitment: R[0], Nonce: r[0], Challenge: k[0], Key: keys[0].scalar},
		curve25519.Response{Commitment: R[1], Nonce: r[1], Challenge: k[1], Key: keys[1].scalar})
	b.RequireEqual(sigs[0], sigs[1], program.ErrFault)
	return b.Return(sigs[0])
}

// commit returns R = r·B, made from one copy of the nonce and confirmed with the other.
func commit(b *curve25519.Builder, r []curve25519.Scalar) program.Num {
	R := b.Encode(b.MultiplyBase(r[0]))
	b.ConfirmBaseMultiple(r[1], R)
	return R.Num
}

// CPU makes the whole signature twice.
func (o *signOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	var sigs [2]signature
	defer clear(sigs[:])
	for twin := range sigs {
		if err := o.signOnCPU(&sigs[twin], i, twin); err != nil {
			return 0, err
		}
	}
	return release(room, &sigs)
}

func (o *signOperation) signOnCPU(sig *signature, i, twin int) error {
	var key secret
	defer key.wipe()
	o.keys.get(&key, i, twin) // step 1
	if twin == 0 && o.keys.each != nil && key.check() != nil {
		return ErrPrivateKey
	}
	var r, k edwards25519.Scalar
	defer r.Set(edwards25519.NewScalar())
	if err := o.scalar(&r, key.prefix[:], nil, o.messages.At(i)); err != nil { // step 2
		return err
	}
	copy(sig.R[:], new(edwards25519.Point).ScalarBaseMult(&r).Bytes())              // step 3
	if err := o.scalar(&k, sig.R[:], key.public[:], o.messages.At(i)); err != nil { // step 4
		return err
	}
	sig.respond(&r, &k, &key)
	return nil
}

// signature is one of the two copies that the host makes.
type signature struct{ R, S [size]byte }

// respond is step 5: S = r + k·s mod L.
func (sig *signature) respond(r, k *edwards25519.Scalar, key *secret) {
	var s edwards25519.Scalar
	copy(sig.S[:], s.MultiplyAdd(k, key.reduce(&s), r).Bytes())
}

// release is step 6, if the two copies agree.
func release(room []byte, sigs *[2]signature) (int, error) {
	if subtle.ConstantTimeCompare(sigs[0].R[:], sigs[1].R[:])&subtle.ConstantTimeCompare(sigs[0].S[:], sigs[1].S[:]) != 1 {
		return 0, program.ErrFault
	}
	return copy(room, sigs[0].R[:]) + copy(room[size:], sigs[0].S[:]), nil
}
