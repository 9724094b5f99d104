package ed25519

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/ed25519"
	"errors"
	"io"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// No verb of package fmt prints its secret, wherever it lies.
type Key struct {
	dev     *device.Device
	private hidden.Secret[*twins]
	signs   call.Gatherer[domain]
}

var errNilKey = errors.New("the key is nil, or did not come from NewKey")

// NewKey binds a copy of a private key to dev. It does no work on the GPU. It fails with
// [ErrPrivateKey] if the key's public half is wrong.
func NewKey(dev *device.Device, private ed25519.PrivateKey) (*Key, error) {
	if err := call.Handle(dev).Check(); err != nil {
		return nil, err
	}
	checked, err := newTwins(private)
	if err != nil {
		return nil, err
	}
	return &Key{dev: dev, private: hidden.NewSecret(checked)}, nil
}

func (k *Key) check() error {
	if k == nil || k.private.Reveal() == nil {
		return errNilKey
	}
	return nil
}

// Public returns the key's [ed25519.PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	return ed25519.PublicKey(bytes.Clone(k.private.Reveal()[0].public[:]))
}

// SignBatch is [SignEach] with this key for every item.
func (k *Key) SignBatch(ctx context.Context, sigs, messages *device.Batch, opts crypto.SignerOpts) error {
	if err := k.check(); err != nil {
		return call.Refuse(sigs, err)
	}
	given := call.Call{Device: k.dev, Inputs: []call.Input{{Name: "messages", Batch: messages}}}
	return sign(ctx, given, sigs, opts, func() signers { return signers{shared: new(*k.private.Reveal())} })
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches; a lone call does
// not wait for others. It ignores random, since signatures are deterministic.
func (k *Key) Sign(_ io.Reader, message []byte, opts crypto.SignerOpts) ([]byte, error) {
	d, err := domainOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(d, message, func(sigs, messages *device.Batch) error {
		return k.SignBatch(context.Background(), sigs, messages, &ed25519.Options{Hash: d.prehash, Context: d.context})
	})
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "Ed25519 key (invalid)"
	}
	return "Ed25519 key"
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
