package x25519

import (
	"context"
	"crypto"
	"crypto/ecdh"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// Key is a private key bound to a device. It is safe for concurrent use. No verb of package fmt
// prints its secret, wherever it lies.
type Key struct {
	dev     *device.Device
	public  *ecdh.PublicKey
	private hidden.Secret[[]byte]
}

var errNilKey = errors.New("the key is nil, or did not come from NewKey")

// NewKey binds a copy of a key of [ecdh.X25519] to dev. It does no work on the GPU.
func NewKey(dev *device.Device, private *ecdh.PrivateKey) (*Key, error) {
	if err := call.Handle(dev).Check(); err != nil {
		return nil, err
	}
	switch {
	case private == nil || private.Curve() == nil:
		return nil, errors.New("the private key is nil or empty")
	case private.Curve() != ecdh.X25519():
		return nil, fmt.Errorf("the key is for %v, and not for X25519; package curve takes it", private.Curve())
	}
	return &Key{dev: dev, public: private.PublicKey(), private: hidden.NewSecret(private.Bytes())}, nil
}

func (k *Key) check() error {
	if k == nil || k.public == nil {
		return errNilKey
	}
	return nil
}

// Public returns the key's [*ecdh.PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	return k.public
}

// ECDH is the function [ECDH] with this key for every item.
func (k *Key) ECDH(ctx context.Context, out, peers *device.Batch) error {
	if err := k.check(); err != nil {
		return call.Refuse(out, err)
	}
	return ECDH(ctx, k.dev, out, device.Repeat(k.private.Reveal(), peers.Len()), peers)
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "X25519 key (invalid)"
	}
	return "X25519 key"
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
