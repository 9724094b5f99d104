package ed25519

import (
	"crypto/ed25519"
	"crypto/sha512"
	"crypto/subtle"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// secret is a private key, expanded by RFC 8032, section 5.1.5.
type secret struct {
	scalar [size]byte // s, clamped
	prefix [size]byte // for nonces
	public [size]byte // A, as the key gave it
}

// expand sets the secret from a seed, and from the public key if that follows it.
func (k *secret) expand(private []byte) {
	h := sha512.Sum512(private[:size]) // step 1
	defer clear(h[:])
	copy(k.scalar[:], h[:size])
	curve25519.Clamp(&k.scalar) // step 2
	copy(k.prefix[:], h[size:])
	copy(k.public[:], private[size:])
}

func (k *secret) wipe() { *k = secret{} }

// reduce sets dst = s mod L, and returns it.
func (k *secret) reduce(dst *edwards25519.Scalar) *edwards25519.Scalar {
	_, _ = dst.SetBytesWithClamping(k.scalar[:]) // it fails only for another length
	return dst
}

// derivePublic is steps 3 and 4: A = s·B.
func (k *secret) derivePublic() []byte {
	var s edwards25519.Scalar
	defer s.Set(edwards25519.NewScalar())
	return new(edwards25519.Point).ScalarBaseMult(k.reduce(&s)).Bytes()
}

// check fails unless the public key is the seed's own.
func (k *secret) check() error {
	if subtle.ConstantTimeCompare(k.derivePublic(), k.public[:]) != 1 {
		return ErrPrivateKey
	}
	return nil
}

// twins holds a private key twice, so that damage to one copy spoils the comparison of two signatures.
type twins [2]secret

// newTwins checks a private key, and expands it once for each copy.
func newTwins(private []byte) (*twins, error) {
	if len(private) != ed25519.PrivateKeySize {
		return nil, ErrPrivateKey
	}
	t := new(twins)
	t[0].expand(private)
	t[1].expand(private)
	if err := t[0].check(); err != nil {
		t.wipe()
		return nil, err
	}
	return t, nil
}

func (t *twins) wipe() { *t = twins{} }

// deviceSecret is each item's secret, in a program.
type deviceSecret struct{ scalar, prefix, public program.Num }

func (k *secret) addTo(b *curve25519.Builder) deviceSecret {
	return deviceSecret{scalar: b.SharedString(k.scalar[:]), prefix: b.SharedString(k.prefix[:]), public: b.SharedString(k.public[:])}
}

// expandOnDevice is expand for one private key of each item, or for two side by side.
func expandOnDevice(b *curve25519.Builder, privateKeys ...program.Num) (secrets []deviceSecret) {
	var seeds []curve25519.Preimage
	for _, private := range privateKeys {
		seeds = append(seeds, curve25519.Preimage{First: private.Slice(0, size/4)})
	}
	var scalars []program.Num
	for n, h := range b.Hash(seeds...) { // step 1
		prefix, scalar := h.Halves()
		public := privateKeys[n].Slice(size/4, privateKeys[n].Words)
		secrets, scalars = append(secrets, deviceSecret{scalar: scalar, prefix: prefix, public: public}), append(scalars, scalar)
	}
	b.Clamp(scalars...) // step 2
	return secrets
}

// derivePublic is steps 3 and 4: A = s·B.
func (k deviceSecret) derivePublic(b *curve25519.Builder) program.Num {
	return b.Encode(b.MultiplyBase(b.Reduce(k.scalar)[0])).Num
}
