package command

import (
	"cmp"
	"context"
	stded25519 "crypto/ed25519"
	"errors"
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// DefaultCurve is the curve where neither a row nor a flag names one.
const DefaultCurve = "P-224"

// Curve is any curve that a user can name. One of its members is set.
type Curve struct {
	sec1       *curve.Curve
	curve25519 keyfile.Curve25519
}

// ParseCurve takes a name in any case.
func ParseCurve(name string) (Curve, error) {
	for _, use := range []keyfile.Curve25519{keyfile.Ed25519, keyfile.X25519} {
		if strings.EqualFold(name, string(use)) {
			return Curve{curve25519: use}, nil
		}
	}
	c, err := curve.ByName(name)
	if err != nil {
		return Curve{}, fmt.Errorf("unknown curve %.40q; the curves are P-224, P-256, P-384, P-521, secp256k1, Ed25519 and X25519", name)
	}
	return Curve{sec1: c}, nil
}

func (c Curve) String() string {
	if c.sec1 != nil {
		return c.sec1.String()
	}
	return string(c.curve25519)
}

func (c Curve) scheme() scheme {
	switch {
	case c.sec1 != nil:
		return schemeECDSA
	case c.curve25519 == keyfile.Ed25519:
		return schemeEd25519
	}
	return noScheme
}

// GenerateKeys makes n key pairs, and returns a function that gives each.
func (c Curve) GenerateKeys(ctx context.Context, dev *device.Device, private, public *device.Batch, n int) (func(i int) keyfile.Key, error) {
	generate := c.sec1.GenerateKeys
	switch c.curve25519 {
	case keyfile.Ed25519:
		generate = ed25519.GenerateKeys
	case keyfile.X25519:
		generate = x25519.GenerateKeys
	}
	return func(i int) keyfile.Key {
		key := keyfile.Key{Private: true, Curve: c.sec1, Curve25519: c.curve25519, Scalar: private.At(i), Point: public.At(i)}
		if c.curve25519 == keyfile.Ed25519 {
			key.Scalar = key.Scalar[:stded25519.SeedSize]
		}
		return key
	}, generate(ctx, dev, private, public, n)
}

// The operands of PubKey and ECDH.
const (
	operandScalar = iota
	operandPeer
)

// PubKey computes public keys.
func PubKey(dev *device.Device, f Flags) (*Command, error) {
	flagCurve, err := ParseCurve(cmp.Or(f.Curve, DefaultCurve))
	if err != nil {
		return nil, err
	}
	c := &Command{answer: inHex("pub")}
	c.need("d")
	c.allow("curve")
	c.parse = func(row *rows.Row, it *item, _ *scratch) error { return parseScalar(row, it, flagCurve) }
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		derive := s.curve.sec1.PublicKeys
		switch s.curve.curve25519 {
		case keyfile.Ed25519:
			derive = ed25519.PublicKeys
		case keyfile.X25519:
			derive = x25519.PublicKeys
		}
		return derive(ctx, dev, out, operand(items, operandScalar))
	}
	return c, nil
}

var errNoECDH = errors.New("ecdh takes a key on X25519, secp256k1 or a NIST curve")

// ECDH computes shared secrets. A key file takes the place of the columns d and curve.
func ECDH(dev *device.Device, f Flags) (*Command, error) {
	flagCurve, err := ParseCurve(cmp.Or(f.Curve, DefaultCurve))
	if err != nil {
		return nil, err
	}
	ring, err := newKeyring(dev, f, func(k *key) error {
		if k.scheme() != schemeECDSA && k.Curve25519 != keyfile.X25519 {
			return errNoECDH
		}
		return k.checkPrivate()
	})
	if err != nil {
		return nil, err
	}
	c := &Command{answer: inHex("z")}
	if ring.flagKey == nil {
		c.need("d")
		c.allow("curve")
	}
	c.need("peer")
	c.parse = func(row *rows.Row, it *item, _ *scratch) (err error) {
		if k := ring.flagKey; k != nil {
			it.curve, it.operands[operandScalar] = k.curve(), k.Scalar
		} else if err := parseScalar(row, it, flagCurve); err != nil {
			return err
		}
		if it.curve.curve25519 == keyfile.Ed25519 {
			return errNoECDH
		}
		if it.operands[operandPeer], err = hexColumn(row, "peer"); err != nil {
			return err
		}
		return it.curve.checkPointLength("peer", it.operands[operandPeer], false)
	}
	c.run = func(ctx context.Context, s shape, items []*item, out *device.Batch) error {
		ecdh := x25519.ECDH
		if s.curve.sec1 != nil {
			ecdh = s.curve.sec1.ECDH
		}
		return ecdh(ctx, dev, out, operand(items, operandScalar), operand(items, operandPeer))
	}
	return c, nil
}

// parseScalar reads the columns curve and d.
func parseScalar(row *rows.Row, it *item, flagCurve Curve) (err error) {
	it.curve, err = columnOr(row, "curve", ParseCurve, flagCurve)
	if err != nil {
		return err
	}
	it.operands[operandScalar], err = hexColumn(row, "d")
	return err
}
