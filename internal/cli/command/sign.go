package command

import (
	"cmp"
	"context"
	"io"

	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// The operands of Sign, Verify and Recover.
const (
	operandMessage = iota // or its digest
	operandSignature
	operandPublicKey
)

// Sign signs with the scheme of each row's key.
func Sign(dev *device.Device, f Flags) (*Command, error) {
	if err := f.checkSignatureFlags(); err != nil {
		return nil, err
	}
	keyed, err := newKeyedRows(dev, f, f.checkSigningKey)
	if err != nil {
		return nil, err
	}
	c := &Command{answer: f.asBinary("sig"), manifest: f.Manifest}
	if signature := c.answer; f.Manifest && keyed.flagHash != 0 { // so that verify needs no flag for it
		c.answer = func(text []byte, it *item) []byte {
			return signature(append(appendName(text, "hash"), `"`+it.hash.String()+`",`...), it)
		}
	}
	c.Columns.Advice = "if the lines are paths, `--files -` signs those files; --files FILE signs a file itself, and --lines the text of each line"
	c.needMessage()
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, s *scratch) error {
		if err := cmp.Or(parseFileName(row, it), keyed.parseKey(row, it)); err != nil {
			return err
		}
		if it.scheme = f.schemeFor(it.scheme); it.scheme == schemeDSA {
			it.sharedKey = it.key
		}
		if err := keyed.parseHash(row, it); err != nil {
			return err
		}
		it.pss = f.pssFor(it, keyed.mgf1, true)
		return s.signed(row, it)
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		return f.sign(ctx, dev, s, items, out)
	}
	c.wholeFile = func(ctx context.Context, it *item, file io.ReadSeeker) (err error) {
		if it.scheme == schemeSchnorr {
			return c.runOnContent(ctx, it, file)
		}
		it.result, err = it.key.ed25519Key.SignReader(ctx, file)
		return err
	}
	return c, nil
}

func (f Flags) sign(ctx context.Context, dev *device.Device, s shape, items []*item, out *device.Batch) error {
	messages, first := operand(items, operandMessage), items[0].key
	scalars := func() *device.Batch { return keyBytes(items, func(k *key) []byte { return k.Scalar }) }
	switch {
	case s.scheme == schemeRSA:
		return rsa.SignEach(ctx, gatherKeys(items, func(k *key) *rsa.Key { return k.rsaKey }), out, messages, f.signerOpts(s))
	case s.scheme == schemeDSA:
		return first.dsaKey.SignBatch(ctx, out, messages, f.signerOpts(s))
	case s.scheme == schemeEd25519:
		return ed25519.SignEach(ctx, dev, out, keyBytes(items, func(k *key) []byte { return k.ed25519Pair }), messages, nil)
	case s.scheme == schemeSchnorr:
		opts := new(schnorr.Options)
		if f.Deterministic {
			opts.Aux = device.Repeat(make([]byte, 32), len(items))
		}
		return schnorr.Sign(ctx, dev, out, scalars(), messages, opts)
	case haveOneKey(items):
		return first.curveKey.SignBatch(ctx, out, messages, f.signerOpts(s))
	}
	return s.curve.sec1.Sign(ctx, dev, out, scalars(), messages, f.signerOpts(s))
}
