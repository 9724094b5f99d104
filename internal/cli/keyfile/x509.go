package keyfile

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/subtle"
	"crypto/x509"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
)

// parseWithX509 returns the key if crypto/x509 reads all of it, and otherwise nil. outer is der
// as a sequence.
func parseWithX509(der []byte, outer sequence) *Key {
	switch outer.form() {
	case formRSAPublic:
		return roundTrip(der, x509.ParsePKCS1PublicKey, neverFails(x509.MarshalPKCS1PublicKey))
	case formRSAPrivate:
		if isQuickToValidate(outer) {
			return roundTrip(der, x509.ParsePKCS1PrivateKey, neverFails(x509.MarshalPKCS1PrivateKey))
		}
	case formSEC1:
		return roundTrip(der, x509.ParseECPrivateKey, x509.MarshalECPrivateKey)
	case formPKCS8:
		inner := readSequence(outer.components[2].content)
		if inner.form() == formSEC1 || isQuickToValidate(inner) {
			return roundTrip(der, x509.ParsePKCS8PrivateKey, x509.MarshalPKCS8PrivateKey)
		}
	case formPublicKeyInfo:
		return roundTrip(der, x509.ParsePKIXPublicKey, x509.MarshalPKIXPublicKey)
	case formCertificate:
		certificate, err := x509.ParseCertificate(der)
		if err == nil {
			return roundTrip(certificate.RawSubjectPublicKeyInfo, x509.ParsePKIXPublicKey, x509.MarshalPKIXPublicKey)
		}
	}
	return nil
}

// roundTrip returns the key that parse finds, if marshal writes it as the same bytes again.
//
// crypto/x509 ignores the point in a curve private key, and whatever follows the last integer of
// a public key. Without this check, a file with a damaged scalar or a damaged length would pass
// as some other key.
func roundTrip[K any](der []byte, parse func([]byte) (K, error), marshal func(K) ([]byte, error)) *Key {
	parsed, err := parse(der)
	if err != nil {
		return nil
	}
	written, err := marshal(parsed)
	defer clear(written)
	if err != nil || subtle.ConstantTimeCompare(written, der) == 0 {
		return nil
	}
	return fromStandard(parsed)
}

func neverFails[K any](marshal func(K) []byte) func(K) ([]byte, error) {
	return func(key K) ([]byte, error) { return marshal(key), nil }
}

// isQuickToValidate reports whether s is an RSA private key with two primes, its CRT values, and
// no number over the supported size. crypto/x509 validates a key of any size, in quadratic time,
// or cubic time without CRT values, and a file may hold numbers of a million bits.
func isQuickToValidate(s sequence) bool {
	const maxInteger = modexp.MaxBits/8 + 1 // bytes, with DER's leading zero
	for _, c := range s.components {
		if len(c.content) > maxInteger {
			return false
		}
	}
	return s.tags == tagsRSAPrivate
}

// fromStandard converts a key of Go's packages. It returns nil for a type that is not supported.
func fromStandard(standard any) *Key {
	switch k := standard.(type) {
	case *rsa.PublicKey:
		return &Key{RSA: &rsa.PrivateKey{PublicKey: *k}}
	case ed25519.PublicKey:
		return &Key{Curve25519: Ed25519, Point: bytes.Clone(k)}
	case *ed25519.PrivateKey:
		return fromStandard(*k)
	case ed25519.PrivateKey:
		return &Key{Private: true, Curve25519: Ed25519, Scalar: k.Seed(), Point: k.Public().(ed25519.PublicKey)}
	case *rsa.PrivateKey:
		if len(k.Primes) > 2 {
			return &Key{RSA: &rsa.PrivateKey{PublicKey: k.PublicKey}, Withheld: errManyPrimes}
		}
		return &Key{Private: true, RSA: &rsa.PrivateKey{PublicKey: k.PublicKey, D: k.D, Primes: k.Primes}}
	case *ecdsa.PublicKey:
		c, point, err := curve.MarshalPublicKey(k)
		if err == nil {
			return &Key{Curve: c, Point: point}
		}
	case *ecdsa.PrivateKey:
		c, point, errPoint := curve.MarshalPublicKey(&k.PublicKey)
		scalar, errScalar := k.Bytes()
		if errPoint == nil && errScalar == nil {
			return &Key{Private: true, Curve: c, Scalar: scalar, Point: point}
		}
	}
	return nil
}
