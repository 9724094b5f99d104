package keyfile

import (
	"cmp"
	"context"
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
)

// parseLeniently reads the keys that crypto/x509 does not, and names the cause for those that
// cannot be used. The first kind is:
//
//   - secp256k1 keys, compressed and hybrid points, and curves that are spelt out, in any form;
//   - RSA keys for PSS alone, and certificate requests;
//   - DSA keys: crypto/x509 reads no private one, and writes no public one for roundTrip;
//   - curve private keys whose point is absent or must be checked, or whose scalar is not padded;
//   - RSA keys with wrong CRT values, an e of over 31 bits, or no NULL as their parameters;
//   - PKCS #8 with attributes, and integers with a leading zero too many or too few;
//   - certificates with a fault outside the key, such as a negative serial number.
func parseLeniently(s sequence) (*Key, error) {
	switch s.form() {
	case formRSAPublic, formRSAPrivate:
		return parseRSA(s)
	case formDSAPrivate:
		key := new(dsa.PrivateKey)
		key.P, key.Q, key.G = s.integer(1), s.integer(2), s.integer(3)
		key.Y, key.X = s.integer(4), s.integer(5)
		return &Key{Private: true, DSA: key}, nil
	case formSEC1:
		return parseSEC1(s, nil)
	case formPKCS8:
		return parsePKCS8(s)
	case formPublicKeyInfo:
		return parsePublicKeyInfo(s)
	case formCertificate:
		return parseCertificate(s)
	}
	return nil, errUnknown
}

// tagPublicKey is that of the public key in version 2 of PKCS #8 (RFC 5958).
var tagPublicKey = asn1.Tag(1).ContextSpecific()

func parsePKCS8(s sequence) (*Key, error) {
	key, err := parseWrapped(s.components[1].content, s.components[2].content, true)
	if last := len(s.components) - 1; err == nil && key.Curve25519 != "" && s.components[last].tag == tagPublicKey {
		key.Point = s.bitString(last) // for the caller to check
	}
	return key, err
}

// parseCertificate finds the key of a certificate or of a request for one, and checks nothing else.
func parseCertificate(certificate sequence) (*Key, error) {
	signed := readComponents(certificate.components[0].content)
	if signed.tags == tagsRequest {
		return parsePublicKeyInfo(readComponents(signed.components[2].content))
	}
	serial := strings.Index(signed.tags, tagsSerialToKey)
	if serial < 0 {
		return nil, errUnknown
	}
	info := signed.components[serial+len(tagsSerialToKey)-1]
	return parsePublicKeyInfo(readComponents(info.content))
}

func parsePublicKeyInfo(info sequence) (*Key, error) {
	if info.tags != tagsPublicKeyInfo {
		return nil, errUnknown
	}
	return parseWrapped(info.components[0].content, info.bitString(1), false)
}

// parseWrapped parses the key inside PKCS #8 or a SubjectPublicKeyInfo.
func parseWrapped(algorithm, key cryptobyte.String, private bool) (*Key, error) {
	oid, parameters := readAlgorithm(algorithm)
	switch {
	case oid == "" || key.Empty():
		return nil, errMalformed
	case oid == oidRSA.String():
		return parseRSA(readSequence(key))
	case oid == oidPSS.String():
		return parseWrappedPSS(parameters, key)
	case oid == oidEd25519.String():
		return parseWrapped25519(Ed25519, key, private)
	case oid == oidX25519.String():
		return parseWrapped25519(X25519, key, private)
	case oid == oidDSA.String():
		return parseWrappedDSA(readSequence(parameters), readComponents(key), private)
	case oid == oidEC.String():
		return parseWrappedEC(parameters, key, private)
	}
	name := cmp.Or(unsupportedAlgorithms[oid], oid)
	return nil, fmt.Errorf("the key's algorithm (%s) is not supported; use RSA, ECDSA, Ed25519 or DSA", name)
}

// parseRSA parses PKCS #1. It ignores the CRT values, which rsa.NewKey derives for itself.
func parseRSA(s sequence) (*Key, error) {
	key := &Key{RSA: new(rsa.PrivateKey)}
	var e *big.Int
	switch s.tags {
	case tagsRSAPublic:
		key.RSA.N, e = s.integer(0), s.integer(1)
	case tagsRSAPrivate:
		key.RSA.N, e = s.integer(1), s.integer(2)
		if p, q := s.integer(4), s.integer(5); p.Sign() == 0 || q.Sign() == 0 {
			key.Withheld = errNoPrimes
		} else {
			key.Private, key.RSA.D, key.RSA.Primes = true, s.integer(3), []*big.Int{p, q}
		}
	case tagsRSAPrivate + "S":
		key.RSA.N, e, key.Withheld = s.integer(1), s.integer(2), errManyPrimes
	default:
		return nil, errMalformed
	}
	if e.BitLen() >= strconv.IntSize {
		return nil, errors.New("the RSA key's public exponent is too large")
	}
	key.RSA.E = int(e.Int64())
	return key, nil
}

// parseWrappedDSA parses a key that is one INTEGER: x if it is private, and otherwise y.
func parseWrappedDSA(parameters, value sequence, private bool) (*Key, error) {
	if parameters.tags != tagsDSAParameters || value.tags != "I" {
		return nil, errMalformed
	}
	key := new(dsa.PrivateKey)
	key.P, key.Q, key.G = parameters.integer(0), parameters.integer(1), parameters.integer(2)
	if !private {
		key.Y = value.integer(0)
		return &Key{DSA: key}, nil
	}
	key.X = value.integer(0)
	if err := deriveDSAPublic(key); err != nil {
		return nil, err
	}
	return &Key{Private: true, DSA: key}, nil
}

// deriveDSAPublic sets y = g^x mod p, which PKCS #8 leaves out.
func deriveDSAPublic(key *dsa.PrivateKey) error {
	bits := key.P.BitLen()
	if bits < 2 || bits > modexp.MaxBits || key.X.BitLen() > bits || key.G.BitLen() > bits {
		return errMalformed
	}
	// x is padded to the longest standard q, so that the time does not tell its length.
	const longestQ = 256 / 8
	x := key.X.FillBytes(make([]byte, max(longestQ, (key.X.BitLen()+7)/8)))
	defer clear(x)
	y, err := ring.New(key.P.Bytes()).Exp(context.Background(), key.G.Bytes(), x)
	key.Y = new(big.Int).SetBytes(y)
	return err
}
