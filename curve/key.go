package curve

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// No verb of package fmt prints its secret, wherever it lies.
type Key struct {
	dev     *device.Device
	curve   *Curve
	public  []byte
	private hidden.Secret[[]byte]
	// standard is nil for secp256k1, where crypto/ecdsa is not constant-time.
	standard hidden.Secret[*ecdsa.PrivateKey]
	signs    call.Gatherer[Options]
}

var errNilKey = errors.New("the key is nil, or did not come from NewKey")

// NewKey binds a copy of an [*ecdsa.PrivateKey] or an [*ecdh.PrivateKey] to dev.
func NewKey(dev *device.Device, private crypto.PrivateKey) (*Key, error) {
	var scalar []byte
	var public crypto.PublicKey
	switch k := private.(type) {
	case *ecdh.PrivateKey:
		if k == nil || k.Curve() == nil {
			return nil, errNilKey
		}
		scalar, public = k.Bytes(), k.PublicKey()
	case *ecdsa.PrivateKey:
		if k == nil || k.D == nil || k.D.Sign() < 0 { //nolint:staticcheck // Bytes refuses secp256k1
			return nil, errNilKey
		}
		scalar, public = k.D.Bytes(), &k.PublicKey //nolint:staticcheck // as above
	default:
		return nil, fmt.Errorf("a key of type %T is not supported; give an *ecdsa.PrivateKey or an *ecdh.PrivateKey", private)
	}
	defer clear(scalar)
	c, point, err := MarshalPublicKey(public)
	if err != nil {
		return nil, err
	}
	key, err := c.NewKey(dev, scalar)
	if err == nil && !bytes.Equal(key.public, point) {
		return nil, errors.New("the key's public point does not belong to its private scalar")
	}
	return key, err
}

// NewKey binds a copy of a private scalar to dev. It does no work on the GPU.
func (c *Curve) NewKey(dev *device.Device, private []byte) (*Key, error) {
	if err := cmp.Or(c.check(), call.Handle(dev).Check()); err != nil {
		return nil, err
	}
	curve := c.get()
	if !curve.Order.Holds(private) {
		return nil, ErrPrivateKey
	}
	scalar := make([]byte, curve.Size)
	program.Align(scalar, private)
	public, err := curve.Host.Combine(scalar, nil, nil)
	if err != nil {
		return nil, err
	}
	k := &Key{dev: dev, curve: c, public: public, private: hidden.NewSecret(scalar)}
	if c != Secp256k1() {
		standard, err := ecdsa.ParseRawPrivateKey(curve.Standard, scalar)
		if err != nil {
			return nil, err
		}
		k.standard = hidden.NewSecret(standard)
	}
	return k, nil
}

// MarshalPublicKey returns the curve and the uncompressed point of an [*ecdsa.PublicKey] or an
// [*ecdh.PublicKey]. The curve may be any package's, such as go-ethereum's: it is known by its parameters.
func MarshalPublicKey(public crypto.PublicKey) (*Curve, []byte, error) {
	switch k := public.(type) {
	case *ecdh.PublicKey:
		if k != nil && k.Curve() != nil {
			c, err := ByName(fmt.Sprint(k.Curve()))
			return c, k.Bytes(), err
		}
	case *ecdsa.PublicKey:
		if k == nil || k.Curve == nil {
			break
		}
		c, err := byParameters(k.Params())
		if err != nil {
			return nil, nil, err
		}
		x, y := k.X, k.Y //nolint:staticcheck // Bytes refuses secp256k1
		if x == nil || y == nil || x.Sign() < 0 || y.Sign() < 0 || max(x.BitLen(), y.BitLen()) > c.get().BitSize {
			return nil, nil, ErrPoint
		}
		return c, c.get().Marshal(x, y), nil
	}
	return nil, nil, fmt.Errorf("a key of type %T is nil or not supported; give an *ecdsa.PublicKey or an *ecdh.PublicKey", public)
}

// ParsePublicKey checks a point and returns it as a key of crypto/ecdsa, whose method ECDH
// converts it further.
func (c *Curve) ParsePublicKey(point []byte) (*ecdsa.PublicKey, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	curve := c.get()
	uncompressed, err := curve.Decode(point)
	if err != nil {
		return nil, ErrPoint
	}
	x, y := curve.Coordinates(uncompressed)
	return &ecdsa.PublicKey{Curve: curve.Standard, X: x, Y: y}, nil //nolint:staticcheck // ParseUncompressedPublicKey refuses secp256k1
}

func (k *Key) check() error {
	if k == nil || k.curve == nil {
		return errNilKey
	}
	return nil
}

// Public returns the key's [*ecdsa.PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	public, _ := k.curve.ParsePublicKey(k.public)
	return public
}

// ECDSA returns a copy of the key for crypto/ecdsa. Its method ECDH converts it for crypto/ecdh,
// on the curves that that package has.
func (k *Key) ECDSA() *ecdsa.PrivateKey {
	if k.check() != nil {
		return nil
	}
	return &ecdsa.PrivateKey{PublicKey: *k.Public().(*ecdsa.PublicKey), D: new(big.Int).SetBytes(k.private.Reveal())} //nolint:staticcheck // ParseRawPrivateKey refuses secp256k1
}

// SignBatch is [Curve.Sign] with this key for every item.
func (k *Key) SignBatch(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	if err := k.check(); err != nil {
		return call.Refuse(sigs, err)
	}
	o := &signOperation{key: k, dev: k.dev}
	return o.run(ctx, k.curve, sigs, device.Repeat(k.private.Reveal(), digests.Len()), digests, opts)
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches; a lone call does
// not wait for others. It ignores random, and hedges nonces with crypto/rand.
func (k *Key) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(o, digest, func(sigs, digests *device.Batch) error {
		return k.SignBatch(context.Background(), sigs, digests, &o)
	})
}

// ECDH is [Curve.ECDH] with this key for every item.
func (k *Key) ECDH(ctx context.Context, out, peers *device.Batch) error {
	if err := k.check(); err != nil {
		return call.Refuse(out, err)
	}
	return k.curve.ECDH(ctx, k.dev, out, device.Repeat(k.private.Reveal(), peers.Len()), peers)
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "curve key (invalid)"
	}
	return k.curve.String() + " key"
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
