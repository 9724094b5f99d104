package schnorr

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"errors"
	"io"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// PublicKey is the 32 bytes of a public key.
type PublicKey []byte

// Equal reports whether other is a PublicKey with the same bytes.
func (p PublicKey) Equal(other crypto.PublicKey) bool {
	same, ok := other.(PublicKey)
	return ok && bytes.Equal(p, same)
}

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// No verb of package fmt prints its secret, wherever it lies.
type Key struct {
	dev   *device.Device
	pair  hidden.Secret[[]byte]
	signs call.Gatherer[crypto.Hash]
}

var errNilKey = errors.New("the key is nil, or did not come from NewKey")

// NewKey binds a copy of a private key to dev. It does no work on the GPU.
func NewKey(dev *device.Device, private []byte) (*Key, error) {
	if err := call.Handle(dev).Check(); err != nil {
		return nil, err
	}
	pair, err := pairOnHost(private)
	if err != nil {
		return nil, err
	}
	return &Key{dev: dev, pair: hidden.NewSecret(pair)}, nil
}

func pairOnHost(private []byte) ([]byte, error) {
	c, pair := ec.Secp256k1(), make([]byte, pairSize)
	if !c.Order.Holds(private) {
		return nil, curve.ErrPrivateKey
	}
	program.Align(pair[:size], private)
	point, err := c.Host.Combine(pair[:size], nil, nil)
	if err != nil {
		return nil, err
	}
	defer clear(point)
	setPair(pair, private, point)
	return pair, nil
}

func (k *Key) check() error {
	if k == nil || k.dev == nil {
		return errNilKey
	}
	return nil
}

// Public returns the key's [PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	return PublicKey(bytes.Clone(k.pair.Reveal()[size:]))
}

// SignBatch is the function [Sign] with this key for every item.
func (k *Key) SignBatch(ctx context.Context, sigs, messages *device.Batch, opts crypto.SignerOpts) error {
	if err := k.check(); err != nil {
		return call.Refuse(sigs, err)
	}
	o, given := newSigning(k.dev, messages, opts)
	o.keys = sharedPair(k.pair.Reveal(), messages.Len(), nil)
	return o.run(ctx, given, sigs)
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches, unless they have
// [Options.Aux]; a lone call does not wait for others. It ignores random, and draws from crypto/rand.
func (k *Key) Sign(_ io.Reader, message []byte, opts crypto.SignerOpts) ([]byte, error) {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	sign := func(sigs, messages *device.Batch) error { return k.SignBatch(context.Background(), sigs, messages, &o) }
	if o.Aux == nil {
		return k.signs.Do(o.Hash, message, sign)
	}
	sigs := new(device.Batch)
	if err := device.ItemErr(sign(sigs, device.Repeat(message, 1)), 0); err != nil {
		return nil, err
	}
	return sigs.At(0), nil
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "BIP-340 key (invalid)"
	}
	return "BIP-340 key"
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
