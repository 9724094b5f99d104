package command

import (
	"cmp"
	"context"
	"crypto"
	stddsa "crypto/dsa" //nolint:staticcheck // the key type of package dsa
	stdrsa "crypto/rsa"
	"errors"
	"slices"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/rsa"
)

// ModExp computes base^exp mod mod. An exponent from the flag is public, and takes the faster path.
func ModExp(dev *device.Device, f Flags) (*Command, error) {
	flagExp, badExp := decodeHex("--exp", f.Exp)
	flagMod, badMod := decodeHex("--mod", f.Mod)
	if f.Mod != "" && badMod == nil && (nat.IsZero(flagMod) || 8*len(nat.Trim(flagMod)) > modexp.MaxBits) {
		badMod = errors.New("--mod is zero, or longer than 8192 bits")
	}
	return &Command{Columns: f.columns(nil, []string{"base"}, []string{"exp"}, []string{"mod"}), output: "result",
		parse: func(row *rows.Row, it *item) (err error) {
			it.operands, it.varTime = [3][]byte{nil, flagExp, flagMod}, value(row, "exp") == ""
			for k, name := range []string{"base", "exp", "mod"} {
				if err == nil && (value(row, name) != "" || len(it.operands[k]) == 0) {
					it.operands[k], err = hexColumn(row, name)
				}
			}
			it.operands[2] = nat.Trim(it.operands[2]) // the result is as long as the modulus, however that is written
			return err
		},
		run: func(ctx context.Context, g group, items []*item, out *device.Batch) error {
			exp := field.Exp
			if g.varTime {
				exp = field.ExpVarTime
			}
			return exp(ctx, dev, out, operand(items, 0), operand(items, 1), operand(items, 2))
		}}, cmp.Or(badExp, badMod)
}

// PubKey computes public keys.
func PubKey(dev *device.Device, f Flags) (*Command, error) {
	c, err := onCurve(f, "pub", "d")
	c.run = func(ctx context.Context, g group, items []*item, out *device.Batch) error {
		return g.curve.PublicKeys(ctx, dev, out, operand(items, 0))
	}
	return c, err
}

// ECDH computes shared secrets.
func ECDH(dev *device.Device, f Flags) (*Command, error) {
	c, err := onCurve(f, "z", "d", "peer")
	c.run = func(ctx context.Context, g group, items []*item, out *device.Batch) error {
		return g.curve.ECDH(ctx, dev, out, operand(items, 0), operand(items, 1))
	}
	return c, err
}

func onCurve(f Flags, output string, names ...string) (*Command, error) {
	curveOf, err := f.curves()
	return &Command{Columns: f.columns([]string{"curve"}, slices.Collect(slices.Chunk(names, 1))...), output: output,
		parse: func(row *rows.Row, it *item) (err error) {
			it.curve, err = curveOf(row)
			for k := 0; k < len(names) && err == nil; k++ {
				it.operands[k], err = hexColumn(row, names[k])
			}
			return err
		}}, err
}

// withKey returns a command whose rows have a key and a hash, and then whatever parse reads.
func withKey(dev *device.Device, f Flags, suits func(*key) error, parse func(*rows.Row, *item) error, needs ...[]string) (*Command, error) {
	hashOf, badHash := withDefault("hash", f.Hash, parseHash)
	ring, badKey := newKeyring(dev, f.Key, suits)
	return &Command{Columns: f.columns([]string{"hash"}, append(needs, []string{"key"})...),
		parse: func(row *rows.Row, it *item) (err error) {
			if it.key, err = ring.of(row); err != nil {
				return err
			}
			if it.hash, err = hashOf(row); err != nil {
				return err
			}
			it.isRSA, it.curve = it.key.RSA != nil, it.key.Curve
			return parse(row, it)
		}}, cmp.Or(badHash, badKey)
}

var errPublic = errors.New("this is a public key, and the command needs a private one")

// signsWith fails if a flag does not apply to the key, rather than ignore the flag.
func (f Flags) signsWith(k *key) error {
	switch {
	case f.PSS && (k.RSA == nil || f.Deterministic):
		return errors.New("--pss is for RSA keys, and is not deterministic")
	case f.P1363 && k.RSA != nil:
		return errors.New("--p1363 is for ECDSA and DSA keys, and this is an RSA key")
	case f.LowS && k.Curve == nil:
		return errors.New("--low-s is for ECDSA keys")
	}
	return nil
}

func (f Flags) signerOpts(g group, saltLength int) crypto.SignerOpts {
	switch {
	case g.curve != nil:
		return &curve.Options{Hash: g.hash, P1363: f.P1363, Deterministic: f.Deterministic, LowS: f.LowS}
	case !g.isRSA:
		return &dsa.Options{Hash: g.hash, P1363: f.P1363, Deterministic: f.Deterministic}
	case f.PSS:
		return &stdrsa.PSSOptions{Hash: g.hash, SaltLength: saltLength}
	}
	return g.hash
}

// Sign signs with the scheme of each row's key. A PSS salt is as long as the digest.
func Sign(dev *device.Device, f Flags) (*Command, error) {
	c, err := withKey(dev, f, func(k *key) error {
		if !k.Private {
			return errPublic
		}
		return f.signsWith(k)
	}, func(row *rows.Row, it *item) (err error) {
		if it.key.DSA != nil {
			it.only = it.key
		}
		it.operands[0], err = digest(row, it.hash)
		return err
	}, messageColumns)
	c.output = "sig"
	c.run = func(ctx context.Context, g group, items []*item, out *device.Batch) error {
		digests, opts := operand(items, 0), f.signerOpts(g, stdrsa.PSSSaltLengthEqualsHash)
		switch {
		case g.isRSA:
			return rsa.SignEach(ctx, gatherKeys(items, func(k *key) *rsa.Key { return k.rsaKey }), out, digests, opts)
		case g.curve == nil:
			return g.only.dsaKey.SignBatch(ctx, out, digests, opts)
		case len(gatherKeys(items, func(k *key) *key { return k })) == 1:
			return items[0].key.curveKey.SignBatch(ctx, out, digests, opts)
		}
		return g.curve.Sign(ctx, dev, out, gatherBytes(items, func(it *item) []byte { return it.key.Scalar }), digests, opts)
	}
	return c, err
}

func publicRSA(items []*item) []*stdrsa.PublicKey {
	return gatherKeys(items, func(k *key) *stdrsa.PublicKey { return &k.RSA.PublicKey })
}

// Verify verifies with the scheme of each row's key. A PSS salt may have any length.
func Verify(dev *device.Device, f Flags) (*Command, error) {
	c, err := withKey(dev, f, f.signsWith, func(row *rows.Row, it *item) (err error) {
		sig, present := row.Get("sig")
		if !present {
			return errors.New("the row has no sig")
		}
		if it.operands[1], err = decodeHex("sig", sig); err == nil {
			it.operands[0], err = digest(row, it.hash)
		}
		return err
	}, messageColumns, []string{"sig"})
	c.output = "valid"
	c.run = func(ctx context.Context, g group, items []*item, _ *device.Batch) error {
		digests, sigs, opts := operand(items, 0), operand(items, 1), f.signerOpts(g, stdrsa.PSSSaltLengthAuto)
		switch {
		case g.isRSA:
			return rsa.Verify(ctx, dev, publicRSA(items), digests, sigs, opts)
		case g.curve == nil:
			return dsa.Verify(ctx, dev, gatherKeys(items, func(k *key) *stddsa.PublicKey { return &k.DSA.PublicKey }), digests, sigs, opts)
		}
		return g.curve.Verify(ctx, dev, gatherBytes(items, func(it *item) []byte { return it.key.Point }), digests, sigs, opts)
	}
	return c, err
}

func isInvalid(err error) bool {
	return errors.Is(err, stdrsa.ErrVerification) || errors.Is(err, curve.ErrSignature) || errors.Is(err, dsa.ErrSignature)
}

func needsRSA(k *key) error {
	if k.RSA == nil {
		return errors.New("encryption needs an RSA key")
	}
	return nil
}

// Encrypt encrypts with OAEP, or applies the bare public operation.
func Encrypt(dev *device.Device, f Flags) (*Command, error) {
	names := []string{"msg", "text"}
	c, err := withKey(dev, f, needsRSA, func(row *rows.Row, it *item) error {
		name, text, err := message(row, names)
		if it.operands[0] = []byte(text); name == "msg" {
			it.operands[0], err = decodeHex(name, text)
		}
		return err
	}, names)
	c.output = "ct"
	c.run = func(ctx context.Context, g group, items []*item, out *device.Batch) error {
		if f.Raw {
			return rsa.RawPublic(ctx, dev, publicRSA(items), out, operand(items, 0))
		}
		return rsa.Encrypt(ctx, dev, publicRSA(items), out, operand(items, 0), &stdrsa.OAEPOptions{Hash: g.hash})
	}
	return c, err
}

// Decrypt undoes Encrypt.
func Decrypt(dev *device.Device, f Flags) (*Command, error) {
	c, err := withKey(dev, f, func(k *key) error {
		if k.RSA != nil && !k.Private {
			return errPublic
		}
		return needsRSA(k)
	}, func(row *rows.Row, it *item) (err error) {
		it.only = it.key
		it.operands[0], err = hexColumn(row, "ct")
		return err
	}, []string{"ct"})
	c.output = "msg"
	c.run = func(ctx context.Context, g group, items []*item, out *device.Batch) error {
		if f.Raw {
			return g.only.rsaKey.RawPrivate(ctx, out, operand(items, 0))
		}
		return g.only.rsaKey.DecryptOAEP(ctx, out, operand(items, 0), &stdrsa.OAEPOptions{Hash: g.hash})
	}
	return c, err
}
