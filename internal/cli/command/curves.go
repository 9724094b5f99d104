package command

import (
	"cmp"
	"context"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// DefaultCurve is the curve where neither a row nor a flag names one.
const DefaultCurve = "P-224"

// The operands of PubKey and ECDH.
const (
	operandScalar = iota
	operandPeer
)

// PubKey computes public keys.
func PubKey(dev *device.Device, f Flags) (*Command, error) {
	flagCurve, err := curve.ByName(cmp.Or(f.Curve, DefaultCurve))
	if err != nil {
		return nil, err
	}
	c := &Command{output: "pub"}
	c.need("d")
	c.allow("curve")
	c.parse = func(row *rows.Row, it *item, _ *scratch) error { return parseScalar(row, it, flagCurve) }
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		return s.curve.PublicKeys(ctx, dev, out, operand(items, operandScalar))
	}
	return c, nil
}

// ECDH computes shared secrets.
func ECDH(dev *device.Device, f Flags) (*Command, error) {
	flagCurve, err := curve.ByName(cmp.Or(f.Curve, DefaultCurve))
	if err != nil {
		return nil, err
	}
	c := &Command{output: "z"}
	c.need("d")
	c.need("peer")
	c.allow("curve")
	c.parse = func(row *rows.Row, it *item, _ *scratch) error {
		err := parseScalar(row, it, flagCurve)
		if err != nil {
			return err
		}
		it.operands[operandPeer], err = hexColumn(row, "peer")
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		return s.curve.ECDH(ctx, dev, out, operand(items, operandScalar), operand(items, operandPeer))
	}
	return c, nil
}

// parseScalar reads the columns curve and d.
func parseScalar(row *rows.Row, it *item, flagCurve *curve.Curve) (err error) {
	it.curve, err = columnOr(row, "curve", curve.ByName, flagCurve)
	if err != nil {
		return err
	}
	it.operands[operandScalar], err = hexColumn(row, "d")
	return err
}
