package command

import (
	"cmp"
	"context"
	stdrsa "crypto/rsa"
	"errors"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// operandInput is the one operand of Encrypt and Decrypt: a plaintext or a ciphertext.
const operandInput = 0

// Encrypt encrypts with OAEP, or applies the bare public operation.
func Encrypt(dev *device.Device, f Flags) (*Command, error) {
	keyed, err := newKeyedRows(dev, f, f.checkEncryptionKey)
	if err != nil {
		return nil, err
	}
	c := &Command{answer: f.asBinary("ct")}
	c.Columns.Advice = "for plain lines of text, use --lines"
	c.need(plaintextColumns...)
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, _ *scratch) (err error) {
		if err := keyed.parseKeyAndHash(row, it); err != nil {
			return err
		}
		it.operands[operandInput], err = plaintext(row)
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		keys, plaintexts := gatherRSAPublic(items), operand(items, operandInput)
		if f.Raw {
			return rsa.RawPublic(ctx, dev, keys, out, plaintexts)
		}
		return rsa.Encrypt(ctx, dev, keys, out, plaintexts, keyed.oaep(s))
	}
	return c, nil
}

// Decrypt undoes Encrypt.
func Decrypt(dev *device.Device, f Flags) (*Command, error) {
	keyed, err := newKeyedRows(dev, f, f.checkDecryptionKey)
	if err != nil {
		return nil, err
	}
	c := &Command{answer: inHex("msg")}
	c.need("ct")
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, _ *scratch) (err error) {
		if err := keyed.parseKeyAndHash(row, it); err != nil {
			return err
		}
		it.sharedKey = it.key
		if value(row, "ct") == "" {
			return errors.New("the row has no ct")
		}
		it.operands[operandInput], err = f.appendBinary(nil, "ct", value(row, "ct"))
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		private, ciphertexts := s.sharedKey.rsaKey, operand(items, operandInput)
		if f.Raw {
			return private.RawPrivate(ctx, out, ciphertexts)
		}
		return private.DecryptOAEP(ctx, out, ciphertexts, keyed.oaep(s))
	}
	return c, nil
}

func (k *keyedRows) parseKeyAndHash(row *rows.Row, it *item) error {
	if err := k.parseKey(row, it); err != nil {
		return err
	}
	return k.parseHash(row, it)
}

func (k *keyedRows) oaep(s shape) *stdrsa.OAEPOptions {
	return &stdrsa.OAEPOptions{Hash: s.hash.forOptions(), MGFHash: k.mgf1}
}

func (f Flags) checkEncryptionKey(k *key) error {
	switch {
	case k.scheme() != schemeRSA:
		return errors.New("encryption needs an RSA key")
	case k.PSS != nil:
		return errors.New("the key is for PSS signatures alone")
	case f.Raw && f.MGF1Hash != "":
		return errors.New("--raw has no padding, and so takes no --mgf1-hash")
	}
	return nil
}

func (f Flags) checkDecryptionKey(k *key) error {
	return cmp.Or(f.checkEncryptionKey(k), k.checkPrivate())
}
