package command

import (
	"bytes"
	"cmp"
	"crypto/ecdh"
	stded25519 "crypto/ed25519"
	"errors"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/rsa"
)

// key is a key file. If it is private and can sign, one of the others holds it, bound to the device.
type key struct {
	*keyfile.Key
	rsaKey     *rsa.Key
	dsaKey     *dsa.Key
	curveKey   *curve.Key
	ed25519Key *ed25519.Key
	// ed25519Pair is the seed and then the public key.
	ed25519Pair []byte
}

func (k *key) scheme() scheme {
	switch {
	case k.RSA != nil:
		return schemeRSA
	case k.DSA != nil:
		return schemeDSA
	}
	return k.curve().scheme()
}

func (k *key) curve() Curve { return Curve{k.Curve, k.Curve25519} }

func (k *key) checkPrivate() error {
	if k.Private {
		return nil
	}
	return cmp.Or(k.Withheld, errors.New("this is a public key, and the command needs a private one"))
}

var errForeignPoint = errors.New("the key's public point does not belong to its private scalar")

// bind checks the key, and binds it to dev if it is private. It then also sets Point to the scalar's
// own. Public RSA, DSA and Curve25519 keys are checked by each call that takes them.
func (k *key) bind(dev *device.Device) (err error) {
	switch {
	case !k.Private && k.Curve != nil:
		_, err = k.Curve.ParsePublicKey(k.Point)
	case !k.Private:
	case k.RSA != nil:
		k.rsaKey, err = rsa.NewKey(dev, k.RSA)
	case k.DSA != nil:
		k.dsaKey, err = dsa.NewKey(dev, k.DSA)
	case k.Curve != nil:
		err = k.bindScalar(dev)
	case k.Curve25519 == keyfile.Ed25519:
		pair := stded25519.NewKeyFromSeed(k.Scalar)
		k.ed25519Pair = pair
		k.ed25519Key, err = ed25519.NewKey(dev, pair)
		err = cmp.Or(err, k.setPoint(pair[stded25519.SeedSize:]))
	default:
		var private *ecdh.PrivateKey
		if private, err = ecdh.X25519().NewPrivateKey(k.Scalar); err == nil {
			err = k.setPoint(private.PublicKey().Bytes())
		}
	}
	return err
}

func (k *key) setPoint(derived []byte) error {
	if k.Point != nil && !bytes.Equal(k.Point, derived) {
		return errForeignPoint
	}
	k.Point = derived
	return nil
}

func (k *key) bindScalar(dev *device.Device) (err error) {
	k.curveKey, err = k.Curve.NewKey(dev, k.Scalar)
	if err != nil {
		return err
	}
	derived := k.curveKey.Public()
	if k.Point != nil { // which may be compressed
		stored, err := k.Curve.ParsePublicKey(k.Point)
		if err != nil || !stored.Equal(derived) {
			return errForeignPoint
		}
	}
	_, k.Point, err = curve.MarshalPublicKey(derived)
	return err
}

// PublicHalf returns the public key of the file f.Key, as a SubjectPublicKeyInfo.
func PublicHalf(dev *device.Device, f Flags) ([]byte, error) {
	ring, err := newKeyring(dev, f, func(*key) error { return nil })
	if err != nil {
		return nil, err
	}
	return ring.flagKey.MarshalPublic()
}
