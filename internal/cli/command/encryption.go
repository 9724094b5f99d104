package command

import (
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
	keyed, err := newKeyedRows(dev, f, checkEncryptionKey)
	if err != nil {
		return nil, err
	}
	c := &Command{output: "ct"}
	c.need(plaintextColumns...)
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, _ *scratch) error {
		err := keyed.parse(row, it)
		if err != nil {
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
		return rsa.Encrypt(ctx, dev, keys, out, plaintexts, &stdrsa.OAEPOptions{Hash: s.hash})
	}
	return c, nil
}

// Decrypt undoes Encrypt.
func Decrypt(dev *device.Device, f Flags) (*Command, error) {
	keyed, err := newKeyedRows(dev, f, checkDecryptionKey)
	if err != nil {
		return nil, err
	}
	c := &Command{output: "msg"}
	c.need("ct")
	keyed.addColumns(c)
	c.parse = func(row *rows.Row, it *item, _ *scratch) error {
		err := keyed.parse(row, it)
		if err != nil {
			return err
		}
		it.sharedKey = it.key
		it.operands[operandInput], err = hexColumn(row, "ct")
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		private, ciphertexts := s.sharedKey.rsaKey, operand(items, operandInput)
		if f.Raw {
			return private.RawPrivate(ctx, out, ciphertexts)
		}
		return private.DecryptOAEP(ctx, out, ciphertexts, &stdrsa.OAEPOptions{Hash: s.hash})
	}
	return c, nil
}

func checkEncryptionKey(k *key) error {
	if k.scheme() != schemeRSA {
		return errors.New("encryption needs an RSA key")
	}
	return nil
}

func checkDecryptionKey(k *key) error {
	if k.scheme() == schemeRSA && !k.Private {
		return errPublic
	}
	return checkEncryptionKey(k)
}
