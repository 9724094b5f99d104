package dsa

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// No verb of package fmt prints its secret, wherever it lies.
type Key struct {
	dev   *device.Device
	group *group
	y     []byte
	x     hidden.Secret[[]byte]
	signs call.Gatherer[Options]
}

// group is a key's domain parameters, which are public, with the two moduli also prepared for the CPU.
type group struct {
	p, g       []byte
	q          dss.Order
	modP, modQ *ring.Ring
	powersOfG  modexp.CombCache
}

func newGroup(p, q, g []byte) *group {
	return &group{p: p, q: q, g: g, modP: ring.New(p), modQ: ring.New(q)}
}

// power returns g^e mod p, in constant time.
func (g *group) power(e []byte) []byte {
	power, _ := g.modP.Exp(context.Background(), g.g, e)
	return power
}

// fixedBase returns g and p, for a program's powers by nonces.
func (g *group) fixedBase() modexp.FixedBase {
	return modexp.FixedBase{Base: g.g, Modulus: g.p, Bits: g.q.Bits(), UsualBits: g.q.Bits(), Cache: &g.powersOfG}
}

var errNilKey = errors.New("the DSA key is nil, or did not come from NewKey")

// NewKey checks a private key and binds a copy of it to dev.
func NewKey(dev *device.Device, private *dsa.PrivateKey) (*Key, error) {
	if private == nil || private.X == nil {
		return nil, errNilKey
	}
	_, err := checkPublic(&private.PublicKey)
	if err := cmp.Or(call.Handle(dev).Check(), err); err != nil {
		return nil, err
	}
	g := newGroup(private.P.Bytes(), private.Q.Bytes(), private.G.Bytes())
	errRange := errors.New("the DSA private key is not between 1 and q - 1")
	if private.X.Sign() < 0 || private.X.BitLen() > g.q.Bits() {
		return nil, errRange
	}
	x := private.X.FillBytes(make([]byte, len(g.q)))
	if !g.q.Holds(x) {
		return nil, errRange
	}

	// y = g^x mod p, and g has the prime order q.
	y := private.Y.FillBytes(make([]byte, len(g.p)))
	if !bytes.Equal(g.power(x), y) || !bytes.Equal(nat.Trim(g.power(g.q)), []byte{1}) || !private.Q.ProbablyPrime(0) {
		return nil, errors.New("the parts of the DSA key do not belong together")
	}
	return &Key{dev: dev, group: g, y: y, x: hidden.NewSecret(x)}, nil
}

func (k *Key) check() error {
	if k == nil || k.group == nil {
		return errNilKey
	}
	return nil
}

func number(x []byte) *big.Int { return new(big.Int).SetBytes(x) }

func (k *Key) publicKey() *dsa.PublicKey {
	return &dsa.PublicKey{Parameters: dsa.Parameters{P: number(k.group.p), Q: number(k.group.q), G: number(k.group.g)}, Y: number(k.y)}
}

// Public returns the key's [*dsa.PublicKey].
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	return k.publicKey()
}

// Sign implements [crypto.Signer]. Concurrent calls are gathered into batches. It ignores
// random, and hedges nonces with crypto/rand.
func (k *Key) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	o, err := optionsOf(opts)
	if err := cmp.Or(k.check(), err); err != nil {
		return nil, err
	}
	return k.signs.Do(o, digest, func(sigs, digests *device.Batch) error {
		return k.SignBatch(context.Background(), sigs, digests, &o)
	})
}

// SignBatch sets sigs[i] to the signature of digests[i]. A digest longer than q is cut to its length.
func (k *Key) SignBatch(ctx context.Context, sigs, digests *device.Batch, opts crypto.SignerOpts) error {
	if err := k.check(); err != nil {
		return call.Refuse(sigs, err)
	}
	o := &signOperation{key: k}
	return o.run(ctx, sigs, digests, opts)
}

// String describes the key without its secret, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "DSA key (invalid)"
	}
	return fmt.Sprintf("DSA-%d key", 8*len(k.group.p))
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
