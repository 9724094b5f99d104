package rsa

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/subtle"
	"errors"
	"fmt"
	"math/big"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/ring"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
)

const (
	minBits      = 1024
	minPrimeBits = 128 // a random blinding factor must not be a multiple of a prime
)

var (
	errNilKey       = errors.New("the RSA key is nil, or did not come from NewKey")
	errInconsistent = errors.New("the parts of the RSA key do not belong together")
	errEvenModulus  = errors.New("the RSA key's modulus is even or negative")
	errExponent     = errors.New("the RSA key's public exponent is even or below 3")
)

// Key is a private key bound to a device. It is a [crypto.Signer], and safe for concurrent use.
// It is deliberately no crypto.Decrypter, which crypto/tls would take as an offer of RSA key exchange.
// No verb of package fmt prints its secrets, wherever it lies.
type Key struct {
	dev    *device.Device
	public rsa.PublicKey
	bits   int
	e      []byte
	n      modulus
	primes hidden.Secret[*[2]prime] // p and q
	signs  call.Gatherer[signatureOptions]
}

type modulus struct {
	bytes []byte
	*bigmod.Modulus
	squares sync.Map // R² mod this, for each Montgomery radix R so far
}

type prime struct {
	modulus
	exponent    []byte // d mod p-1
	coefficient []byte // the inverse of the other prime, mod p
}

func (m *modulus) set(x *big.Int) (err error) {
	m.bytes = x.Bytes()
	m.Modulus, err = bigmod.NewModulus(m.bytes)
	return err
}

// radixSquared returns R² mod m. The radix is its bytes as a string, already in an interface so
// that looking it up allocates nothing.
func (m *modulus) radixSquared(radix any) []byte {
	square, ok := m.squares.Load(radix)
	if !ok {
		r := []byte(radix.(string))
		square, _ = m.squares.LoadOrStore(radix, ring.New(m.bytes).Mul(r, r))
	}
	return square.([]byte)
}

// NewKey checks a private key with two primes and binds a copy of it to dev. It does no work
// on the GPU, and ignores the key's precomputed values.
func NewKey(dev *device.Device, private *rsa.PrivateKey) (*Key, error) {
	if err := call.Handle(dev).Check(); err != nil {
		return nil, err
	}
	if private == nil {
		return nil, errNilKey
	}
	if err := checkPublic(&private.PublicKey); err != nil {
		return nil, err
	}
	return newKey(dev, private)
}

// newKey is NewKey once the public half has been checked.
func newKey(dev *device.Device, private *rsa.PrivateKey) (*Key, error) {
	if len(private.Primes) != 2 {
		return nil, fmt.Errorf("the RSA key has %d primes, and only keys with two are supported", len(private.Primes))
	}
	primes := new([2]prime)
	p, q := &primes[0], &primes[1]
	k := &Key{dev: dev, public: rsa.PublicKey{N: new(big.Int).Set(private.N), E: private.E},
		bits: private.N.BitLen(), e: exponentBytes(private.E), primes: hidden.NewSecret(primes)}
	for _, x := range []*big.Int{private.D, private.Primes[0], private.Primes[1]} {
		if x == nil || x.Sign() <= 0 || x.BitLen() > k.bits {
			return nil, errors.New("the RSA key's private exponent or a prime is missing or out of range")
		}
	}
	if errors.Join(k.n.set(private.N), p.set(private.Primes[0]), q.set(private.Primes[1])) != nil {
		return nil, errInconsistent
	}

	// n = p·q
	product, err := bigmod.NewModulusProduct(p.bytes, q.bytes)
	if err != nil || subtle.ConstantTimeCompare(product.Nat().Bytes(product), k.n.bytes) != 1 {
		return nil, errInconsistent
	}
	d := private.D.FillBytes(make([]byte, k.n.Size()))
	defer clear(d)
	if err := cmp.Or(p.derive(d, k.e, q.bytes), q.derive(d, k.e, p.bytes)); err != nil {
		return nil, err
	}
	return k, nil
}

// derive sets the prime's CRT values (RFC 8017, section 3.2), and checks that they work.
func (p *prime) derive(d, e, other []byte) error {
	if p.BitLen() < minPrimeBits {
		return fmt.Errorf("the RSA key has a prime of under %d bits", minPrimeBits)
	}
	order := ring.New(lessOne(p.bytes))
	// dP = d mod p-1, and e·dP = 1 mod p-1
	exponent := order.Reduce(d)
	if !nat.IsZero(order.Sub(order.Mul(e, exponent), []byte{1})) {
		return errInconsistent
	}
	// qInv = 1/q mod p
	coefficient, ok := ring.New(p.bytes).Inverse(other)
	if !ok {
		return errInconsistent
	}
	p.exponent, p.coefficient = exponent, coefficient
	return nil
}

// lessOne returns x - 1 for an odd x.
func lessOne(x []byte) []byte {
	x = bytes.Clone(x)
	x[len(x)-1] &^= 1
	return x
}

func exponentBytes(e int) []byte { return big.NewInt(int64(e)).Bytes() }

type unsupportedBits int

func (bits unsupportedBits) Error() string {
	return fmt.Sprintf("the RSA key has %d bits, outside the supported %d to %d", int(bits), minBits, modexp.MaxBits)
}

func checkPublic(key *rsa.PublicKey) error {
	if key == nil || key.N == nil {
		return errNilKey
	}
	switch bits := key.N.BitLen(); {
	case bits < minBits || bits > modexp.MaxBits:
		return call.Intern(unsupportedBits(bits))
	case key.N.Sign() < 0 || key.N.Bit(0) == 0:
		return errEvenModulus
	case key.E < 3 || key.E%2 == 0:
		return errExponent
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
