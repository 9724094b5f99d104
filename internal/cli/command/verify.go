package command

import (
	"cmp"
	"context"
	stddsa "crypto/dsa" //nolint:staticcheck // the key type of package dsa
	stdrsa "crypto/rsa"
	"errors"
	"io"
	"strconv"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// Verify verifies with the scheme of each row's key. Without --key, a row may hold a curve's key itself.
func Verify(dev *device.Device, f Flags) (*Command, error) {
	defaultCurve := DefaultCurve
	if f.Schnorr {
		defaultCurve = curve.Secp256k1().String()
	}
	flagCurve, err := ParseCurve(cmp.Or(f.Curve, defaultCurve))
	if err := cmp.Or(err, f.checkSignatureFlags()); err != nil {
		return nil, err
	}
	keyed, err := newKeyedRows(dev, f, f.checkKeyType)
	if err != nil {
		return nil, err
	}
	c := &Command{verifies: true, hint: f.signatureHint}
	c.answer = func(text []byte, it *item) []byte {
		return strconv.AppendBool(appendName(text, "valid"), it.err == nil)
	}
	c.needMessage()
	c.need("sig")
	if f.Key == "" {
		c.need("key", "pub")
		c.allow("curve")
		c.allow("hash")
	} else {
		keyed.addColumns(c)
	}
	c.parse = func(row *rows.Row, it *item, s *scratch) (err error) {
		if err := parseFileName(row, it); err != nil {
			return err
		}
		if value(row, "pub") != "" && value(row, "key") == "" {
			err = f.parsePublicKey(row, it, s, flagCurve)
		} else if err = keyed.parseKey(row, it); err == nil {
			it.scheme, it.operands[operandPublicKey] = f.schemeFor(it.scheme), it.key.Point
			if it.scheme == schemeSchnorr { // the x alone
				it.operands[operandPublicKey] = it.key.Point[1 : 1+xOnlySize]
			}
		}
		if err := cmp.Or(err, keyed.parseHash(row, it)); err != nil {
			return err
		}
		it.pss = f.pssFor(it, keyed.mgf1, false)
		return cmp.Or(f.parseSignature(row, it, s), s.signed(row, it))
	}
	c.run = func(ctx context.Context, s shape, items []*item, _ *device.Batch) error {
		return f.verify(ctx, dev, s, items)
	}
	c.wholeFile = func(ctx context.Context, it *item, file io.ReadSeeker) error {
		if it.scheme == schemeSchnorr || f.ZIP215 {
			return c.runOnContent(ctx, it, file)
		}
		return ed25519.VerifyReader(ctx, it.operands[operandPublicKey], file, it.operands[operandSignature])
	}
	return c, nil
}

// parsePublicKey reads the columns pub and curve.
func (f Flags) parsePublicKey(row *rows.Row, it *item, s *scratch, flagCurve Curve) (err error) {
	if it.curve, err = columnOr(row, "curve", ParseCurve, flagCurve); err != nil {
		return err
	}
	if err := f.checkScheme(it.curve.scheme(), it.curve, it.curve.String()); err != nil {
		return err
	}
	it.scheme = f.schemeFor(it.curve.scheme())
	text := value(row, "pub")
	if it.operands[operandPublicKey], err = appendHex(s.operand(len(text)/2), "pub", text); err != nil {
		return err
	}
	return it.curve.checkPointLength("pub", it.operands[operandPublicKey], it.scheme == schemeSchnorr)
}

func (f Flags) parseSignature(row *rows.Row, it *item, s *scratch) (err error) {
	sig, present := row.Get("sig") // an empty one is not valid, and no error
	if !present {
		return errors.New("the row has no sig")
	}
	it.operands[operandSignature], err = f.appendBinary(s.operand(len(sig)*3/4), "sig", sig)
	return err
}

func (f Flags) verify(ctx context.Context, dev *device.Device, s shape, items []*item) error {
	messages, sigs := operand(items, operandMessage), operand(items, operandSignature)
	switch s.scheme {
	case schemeRSA:
		return rsa.Verify(ctx, dev, gatherRSAPublic(items), messages, sigs, f.signerOpts(s))
	case schemeDSA:
		keys := gatherKeys(items, func(k *key) *stddsa.PublicKey { return &k.DSA.PublicKey })
		return dsa.Verify(ctx, dev, keys, messages, sigs, f.signerOpts(s))
	}
	keys := device.Repeat(items[0].operands[operandPublicKey], len(items))
	if items[0].key == nil || !haveOneKey(items) {
		keys = operand(items, operandPublicKey)
	}
	switch {
	case s.scheme == schemeSchnorr:
		return schnorr.Verify(ctx, dev, keys, messages, sigs)
	case s.scheme == schemeEd25519 && f.ZIP215:
		return ed25519.VerifyZIP215(ctx, dev, keys, messages, sigs, nil)
	case s.scheme == schemeEd25519:
		return ed25519.VerifyEach(ctx, dev, keys, messages, sigs, nil)
	}
	return s.curve.sec1.Verify(ctx, dev, keys, messages, sigs, f.signerOpts(s))
}

// verdictsOfInvalid mean "not valid", and not a failure to reach a verdict. No signature is valid
// under a key that is not on its curve.
var verdictsOfInvalid = []error{curve.ErrSignature, stdrsa.ErrVerification, ed25519.ErrSignature, dsa.ErrSignature, curve.ErrPoint, ed25519.ErrPublicKey}

func isInvalid(err error) bool {
	for _, verdict := range verdictsOfInvalid {
		if errors.Is(err, verdict) {
			return true
		}
	}
	return false
}
