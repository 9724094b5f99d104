package command

import (
	"context"
	"crypto"
	stddsa "crypto/dsa" //nolint:staticcheck // the key type of package dsa
	stdrsa "crypto/rsa"
	"errors"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// The operands of Sign and Verify.
const (
	operandDigest = iota
	operandSignature
)

// outputVerdict is the output of Verify, which is true or false where other outputs are hex.
const outputVerdict = "valid"

// Sign signs with the scheme of each row's key. A PSS salt is as long as the digest.
func Sign(dev *device.Device, f Flags) (*Command, error) {
	keyed, err := newKeyedRows(dev, f, f.checkSigningKey)
	if err != nil {
		return nil, err
	}
	c := &Command{output: "sig"}
	c.need(signedColumns...)
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, s *scratch) error {
		err := keyed.parse(row, it)
		if err != nil {
			return err
		}
		if it.scheme == schemeDSA {
			it.sharedKey = it.key
		}
		it.operands[operandDigest], err = s.digest(row, it.hash)
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		digests := operand(items, operandDigest)
		opts := f.signerOpts(s, stdrsa.PSSSaltLengthEqualsHash)
		switch {
		case s.scheme == schemeRSA:
			keys := gatherKeys(items, func(k *key) *rsa.Key { return k.rsaKey })
			return rsa.SignEach(ctx, keys, out, digests, opts)
		case s.scheme == schemeDSA:
			return s.sharedKey.dsaKey.SignBatch(ctx, out, digests, opts)
		case haveOneKey(items):
			return items[0].key.curveKey.SignBatch(ctx, out, digests, opts)
		}
		scalars := gatherBytes(items, func(it *item) []byte { return it.key.Scalar })
		return s.curve.Sign(ctx, dev, out, scalars, digests, opts)
	}
	return c, nil
}

// Verify verifies with the scheme of each row's key. A PSS salt may have any length.
func Verify(dev *device.Device, f Flags) (*Command, error) {
	keyed, err := newKeyedRows(dev, f, f.checkKeyType)
	if err != nil {
		return nil, err
	}
	c := &Command{output: outputVerdict}
	c.need(signedColumns...)
	c.need("sig")
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, s *scratch) error {
		err := keyed.parse(row, it)
		if err != nil {
			return err
		}
		sig, present := row.Get("sig") // an empty one is not valid, and no error
		if !present {
			return errors.New("the row has no sig")
		}
		it.operands[operandSignature], err = appendHex(s.operand(len(sig)/2), "sig", sig)
		if err != nil {
			return err
		}
		it.operands[operandDigest], err = s.digest(row, it.hash)
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, _ *device.Batch) error {
		digests, sigs := operand(items, operandDigest), operand(items, operandSignature)
		opts := f.signerOpts(s, stdrsa.PSSSaltLengthAuto)
		switch s.scheme {
		case schemeRSA:
			return rsa.Verify(ctx, dev, gatherRSAPublic(items), digests, sigs, opts)
		case schemeDSA:
			keys := gatherKeys(items, func(k *key) *stddsa.PublicKey { return &k.DSA.PublicKey })
			return dsa.Verify(ctx, dev, keys, digests, sigs, opts)
		}
		points := device.Repeat(items[0].key.Point, len(items))
		if !haveOneKey(items) {
			points = gatherBytes(items, func(it *item) []byte { return it.key.Point })
		}
		return s.curve.Verify(ctx, dev, points, digests, sigs, opts)
	}
	return c, nil
}

// isInvalid reports whether err is the verdict "not valid", and not a failure to reach one.
func isInvalid(err error) bool {
	return errors.Is(err, stdrsa.ErrVerification) || errors.Is(err, curve.ErrSignature) || errors.Is(err, dsa.ErrSignature)
}

func (f Flags) checkSigningKey(k *key) error {
	if !k.Private {
		return errPublic
	}
	return f.checkKeyType(k)
}

// checkKeyType fails if a flag does not apply to the key, rather than ignore the flag.
func (f Flags) checkKeyType(k *key) error {
	switch {
	case f.PSS && (k.scheme() != schemeRSA || f.Deterministic):
		return errors.New("--pss is for RSA keys, and is not deterministic")
	case f.P1363 && k.scheme() == schemeRSA:
		return errors.New("--p1363 is for ECDSA and DSA keys, and this is an RSA key")
	case f.LowS && k.scheme() != schemeECDSA:
		return errors.New("--low-s is for ECDSA keys")
	}
	return nil
}

func (f Flags) signerOpts(s shape, saltLength int) crypto.SignerOpts {
	switch {
	case s.scheme == schemeECDSA:
		return &curve.Options{Hash: s.hash, P1363: f.P1363, Deterministic: f.Deterministic, LowS: f.LowS}
	case s.scheme == schemeDSA:
		return &dsa.Options{Hash: s.hash, P1363: f.P1363, Deterministic: f.Deterministic}
	case f.PSS:
		return &stdrsa.PSSOptions{Hash: s.hash, SaltLength: saltLength}
	}
	return s.hash // PKCS #1 v1.5
}
