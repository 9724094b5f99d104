package command

import (
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// ModExp computes base^exp mod mod. An exponent from the flag is public, and takes the faster path.
func ModExp(dev *device.Device, f Flags) (*Command, error) {
	flagExp, err := decodeHex("--exp", f.Exp)
	if err != nil {
		return nil, err
	}
	flagMod, err := decodeHex("--mod", f.Mod)
	if err != nil {
		return nil, err
	}
	if f.Mod != "" && (nat.IsZero(flagMod) || 8*len(nat.Trim(flagMod)) > modexp.MaxBits) {
		return nil, errors.New("--mod is zero, or longer than 8192 bits")
	}

	c := &Command{answer: inHex("result")}
	c.need("base")
	c.needUnlessFlag("exp", f.Exp)
	c.needUnlessFlag("mod", f.Mod)

	const base, exponent, modulus = 0, 1, 2 // the operands
	c.parse = func(row *rows.Row, it *item, _ *scratch) (err error) {
		it.varTime = value(row, "exp") == ""
		it.operands[base], err = hexColumn(row, "base")
		if err != nil {
			return err
		}
		it.operands[exponent], err = hexColumnOr(row, "exp", flagExp)
		if err != nil {
			return err
		}
		mod, err := hexColumnOr(row, "mod", flagMod)
		it.operands[modulus] = nat.Trim(mod) // the result is as long as the modulus, however that is written
		return err
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		bases, exponents, moduli := operand(items, base), operand(items, exponent), operand(items, modulus)
		if s.varTime {
			return field.ExpVarTime(ctx, dev, out, bases, exponents, moduli)
		}
		return field.Exp(ctx, dev, out, bases, exponents, moduli)
	}
	return c, nil
}
