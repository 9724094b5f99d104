package rsa

import (
	"context"
	"crypto"
	"crypto/rsa"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
)

// Verify checks that sigs[i] is a signature of digests[i] under keys[i]. It returns nil only if
// all are valid; [device.ItemErr] gives the verdict on each. A signature that is not valid
// fails with [rsa.ErrVerification].
func Verify(ctx context.Context, dev *device.Device, keys []*rsa.PublicKey, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	// The steps are those of RFC 8017, sections 8.1.2 and 8.2.2.
	hash, encoding, badOptions := encodingOf(opts, nil)
	o := &publicOperation{keys: keys, verifier: &verifier{encoding: encoding, digest: digests.At}}
	o.encode = func(i int, block []byte) error {
		if err := call.CheckDigestSize(hash, digests.At(i)); err != nil {
			return err
		}
		if len(sigs.At(i)) != len(block) { // step 1
			return rsa.ErrVerification
		}
		copy(block, sigs.At(i)) // step 2.a
		return nil
	}
	return o.run(ctx, dev, new(device.Batch), badOptions, call.Input{Name: "digests", Batch: digests}, call.Input{Name: "signatures", Batch: sigs})
}

// verifier turns the results of a public operation into verdicts.
type verifier struct {
	encoding signatureEncoding
	digest   func(i int) []byte
}

// judge gives item i's verdict on the host (steps 3 and 4). The result may have leading zeros
// beyond the modulus's length.
func (v *verifier) judge(i int, result []byte, modulusBits int) error {
	block := result[len(result)-(modulusBits+7)/8:]
	if !v.encoding.matches(block, modulusBits, v.digest(i)) {
		return rsa.ErrVerification
	}
	return nil
}

// matcher names the kernel that judges results on the device, so that only verdicts come back.
type matcher struct {
	pkcs1   bool
	pssHash crypto.Hash
}

var (
	noMatcher    = matcher{}
	pkcs1Matcher = matcher{pkcs1: true}
)
