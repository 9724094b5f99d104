package command

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Recover finds the public key of each ECDSA signature.
func Recover(dev *device.Device, f Flags) (*Command, error) {
	flagCurve, errCurve := ParseCurve(cmp.Or(f.Curve, curve.Secp256k1().String()))
	flagHash, errHash := parseHash(f.Hash)
	if err := cmp.Or(errCurve, errHash); err != nil {
		return nil, err
	}
	c := &Command{answer: appendRecovered}
	c.needMessage()
	c.need("sig")
	c.allow("hash")
	c.allow("curve")
	c.parse = func(row *rows.Row, it *item, s *scratch) error {
		named, errHash := columnOr(row, "hash", parseHash, flagHash)
		onCurve, errCurve := columnOr(row, "curve", ParseCurve, flagCurve)
		if err := cmp.Or(parseFileName(row, it), errHash, errCurve, f.parseSignature(row, it, s)); err != nil {
			return err
		}
		it.scheme, it.curve, it.hash = schemeECDSA, onCurve, cmp.Or(named, defaultHash)
		switch got, want := len(it.operands[operandSignature]), 2*coordinateSizes[onCurve.sec1]+1; {
		case onCurve.sec1 == nil:
			return fmt.Errorf("only an ECDSA signature gives its key, and %v has none", onCurve)
		case got != want:
			return fmt.Errorf("sig has %d bytes, and r ‖ s ‖ v on %v has %d, as `sign --recoverable` gives it", got, onCurve, want)
		}
		return s.signed(row, it)
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		opts := &curve.Options{Hash: s.hash.forOptions(), LowS: f.LowS}
		return s.curve.sec1.Recover(ctx, dev, out, operand(items, operandMessage), operand(items, operandSignature), opts)
	}
	return c, nil
}

// appendRecovered adds Ethereum's address to a key on secp256k1: the last 20 bytes of Keccak-256(x ‖ y).
func appendRecovered(text []byte, it *item) []byte {
	const addressSize = 20
	text = appendHexMember(text, "pub", it.result)
	if it.curve.sec1 != curve.Secp256k1() {
		return text
	}
	hasher := keccak256.New()
	_, _ = hasher.Write(it.result[1:])
	digest := hasher.Sum(nil)
	return appendHexMember(append(text, ','), "address", digest[len(digest)-addressSize:])
}
