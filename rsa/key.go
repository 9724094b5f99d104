package rsa

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"errors"
	"fmt"
	"math/big"
	"sync"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call/gather"
	"github.com/pkgpu/pkgpu/internal/run/engine"
)

const (
	minBits      = 1024
	minPrimeBits = 128 // a random blinding factor must not be a multiple of a prime
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// It is deliberately no crypto.Decrypter, which crypto/tls would take as an offer of RSA key exchange.
type Key struct {
	dev    *engine.Handle
	public rsa.PublicKey
	bits   int
	e      []byte
	n      modulus
	primes [2]prime
	signs  gather.Queue[scheme]
}

type modulus struct {
	bytes []byte
	*bigmod.Modulus
	squares sync.Map // R² mod this, for each Montgomery radix R so far
}

type prime struct {
	modulus
	exponent    []byte // d mod p-1
	coefficient []byte // the inverse of the other prime
}

func (m *modulus) set(x *big.Int) (err error) {
	m.bytes = x.Bytes()
	m.Modulus, err = bigmod.NewModulus(m.bytes)
	return err
}

func (m *modulus) radixSquared(radix string) []byte {
	square, ok := m.squares.Load(radix)
	if !ok {
		square, _ = m.squares.LoadOrStore(radix, nat.RadixSquared([]byte(radix), m.bytes))
	}
	return square.([]byte)
}

// NewKey checks a private key with two primes and binds a copy of it to dev. It does no work
// on the GPU, and ignores the key's precomputed values.
func NewKey(dev *device.Device, private *rsa.PrivateKey) (*Key, error) {
	if err := (*engine.Handle)(dev).Check(); err != nil {
		return nil, err
	}
	return newKey((*engine.Handle)(dev), private, minBits)
}

func newKey(dev *engine.Handle, private *rsa.PrivateKey, leastBits int) (*Key, error) {
	if private == nil {
		return nil, errNilKey
	}
	if err := checkPublic(&private.PublicKey, leastBits); err != nil {
		return nil, err
	}
	if len(private.Primes) != 2 {
		return nil, fmt.Errorf("the RSA key has %d primes, and only keys with two are supported", len(private.Primes))
	}
	k := &Key{dev: dev, public: rsa.PublicKey{N: new(big.Int).Set(private.N), E: private.E}, bits: private.N.BitLen(), e: exponentBytes(private.E)}
	for _, x := range []*big.Int{private.D, private.Primes[0], private.Primes[1]} {
		if x == nil || x.Sign() <= 0 || x.BitLen() > k.bits {
			return nil, errors.New("the RSA key's private exponent or a prime is missing or out of range")
		}
	}
	if err := errors.Join(k.n.set(private.N), k.primes[0].set(private.Primes[0]), k.primes[1].set(private.Primes[1])); err != nil {
		return nil, errInconsistent
	}
	product, err := bigmod.NewModulusProduct(k.primes[0].bytes, k.primes[1].bytes)
	if err != nil || !bytes.Equal(product.Nat().Bytes(product), k.n.bytes) {
		return nil, errInconsistent
	}
	d := private.D.FillBytes(make([]byte, k.n.Size()))
	defer clear(d)
	for i := range k.primes {
		if err := k.primes[i].derive(d, k.e, k.primes[1-i].bytes); err != nil {
			return nil, err
		}
	}
	return k, nil
}

var (
	errNilKey       = errors.New("the RSA key is nil, or did not come from NewKey")
	errInconsistent = errors.New("the parts of the RSA key do not belong together")
)

func (p *prime) derive(d, e, other []byte) error {
	if p.BitLen() < minPrimeBits {
		return fmt.Errorf("the RSA key has a prime of under %d bits", minPrimeBits)
	}
	order, err := bigmod.NewModulus(withoutLowBit(p.bytes))
	if err != nil {
		return errInconsistent
	}
	exponent := nat.Reduce(d, order)
	coefficient, ok := nat.Inverse(nat.Reduce(other, p.Modulus), p.Modulus)
	if !ok || nat.Reduce(e, order).Mul(exponent, order).IsOne() != 1 {
		return errInconsistent
	}
	p.exponent, p.coefficient = exponent.Bytes(order), coefficient.Bytes(p.Modulus)
	return nil
}

// withoutLowBit returns x - 1 for an odd x.
func withoutLowBit(x []byte) []byte {
	x = bytes.Clone(x)
	x[len(x)-1] &^= 1
	return x
}

func exponentBytes(e int) []byte { return big.NewInt(int64(e)).Bytes() }

func checkPublic(key *rsa.PublicKey, leastBits int) error {
	switch {
	case key == nil || key.N == nil:
		return errNilKey
	case key.N.BitLen() < leastBits || key.N.BitLen() > modexp.MaxBits:
		return fmt.Errorf("the RSA key has %d bits, outside the supported %d to %d", key.N.BitLen(), minBits, modexp.MaxBits)
	case key.N.Sign() < 0 || key.N.Bit(0) == 0:
		return errors.New("the RSA key's modulus is even or negative")
	case key.E < 3 || key.E%2 == 0:
		return errors.New("the RSA key's public exponent is even or below 3")
	}
	return nil
}

func (k *Key) check() error {
	if k == nil || k.bits == 0 {
		return errNilKey
	}
	return nil
}

// Public returns the key's *rsa.PublicKey.
func (k *Key) Public() crypto.PublicKey {
	if k.check() != nil {
		return nil
	}
	return &rsa.PublicKey{N: new(big.Int).Set(k.public.N), E: k.public.E}
}

// String describes the key without its secrets, so that logging one gives nothing away.
func (k *Key) String() string {
	if k.check() != nil {
		return "RSA key (invalid)"
	}
	return fmt.Sprintf("RSA-%d key", k.bits)
}

// GoString is String, for the %#v verb.
func (k *Key) GoString() string { return k.String() }
