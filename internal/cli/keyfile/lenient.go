package keyfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	encoding "encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/pkgpu/pkgpu/internal/arith/ring"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
)

// parseLeniently reads the keys that crypto/x509 does not, and names the cause for those that
// cannot be used. The first kind is:
//
//   - secp256k1 keys and compressed points, in any form;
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
		return parseWrapped(s.components[1].content, s.components[2].content, true)
	case formPublicKeyInfo:
		return parsePublicKeyInfo(s)
	case formCertificate:
		return parseCertificate(s)
	case formEncrypted:
		return nil, errEncrypted
	}
	return nil, errUnknown
}

// parseCertificate finds a certificate's key, and checks nothing else.
func parseCertificate(certificate sequence) (*Key, error) {
	signed := readComponents(certificate.components[0].content)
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

// parseWrapped parses the key inside PKCS #8 or a SubjectPublicKeyInfo. algorithm is the content
// of an AlgorithmIdentifier: an OID, and then the algorithm's parameters.
func parseWrapped(algorithm, key cryptobyte.String, private bool) (*Key, error) {
	var oid encoding.ObjectIdentifier
	hasOID := algorithm.ReadASN1ObjectIdentifier(&oid)
	if !hasOID || key.Empty() {
		return nil, errMalformed
	}
	parameters := algorithm
	switch {
	case oid.Equal(oidRSA):
		return parseRSA(readSequence(key))
	case oid.Equal(oidDSA):
		return parseWrappedDSA(readSequence(parameters), readComponents(key), private)
	case oid.Equal(oidEC):
		return parseWrappedEC(parameters, key, private)
	}
	name := cmp.Or(unsupportedAlgorithms[oid.String()], oid.String())
	return nil, fmt.Errorf("the key's algorithm (%s) is not supported; use RSA, ECDSA or DSA", name)
}

// parseRSA parses PKCS #1. It ignores the CRT values, which rsa.NewKey derives for itself.
func parseRSA(s sequence) (*Key, error) {
	key := &Key{RSA: new(rsa.PrivateKey)}
	var e *big.Int
	switch s.tags {
	case tagsRSAPublic:
		key.RSA.N, e = s.integer(0), s.integer(1)
	case tagsRSAPrivate:
		key.Private = true
		key.RSA.N, e, key.RSA.D = s.integer(1), s.integer(2), s.integer(3)
		key.RSA.Primes = []*big.Int{s.integer(4), s.integer(5)}
	case tagsRSAPrivate + "S":
		return nil, errors.New("the RSA key has more than two primes, which is not supported")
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

// parseWrappedEC parses a key that is an ECPrivateKey if it is private, and otherwise a point.
func parseWrappedEC(parameters, key cryptobyte.String, private bool) (*Key, error) {
	c, err := parseCurve(parameters)
	if err != nil {
		return nil, err
	}
	if !private {
		return &Key{Curve: c, Point: key}, nil
	}
	inner := readSequence(key)
	if inner.form() != formSEC1 {
		return nil, errMalformed
	}
	return parseSEC1(inner, c)
}

func parseCurve(parameters cryptobyte.String) (*curve.Curve, error) {
	var oid encoding.ObjectIdentifier
	isNamed := parameters.ReadASN1ObjectIdentifier(&oid)
	if !isNamed {
		return nil, errors.New("the key spells out its curve; name it with `openssl pkey -ec_param_enc named_curve`")
	}
	for c, known := range curveOIDs {
		if oid.Equal(known) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("the key's curve (%s) is not one of P-224, P-256, P-384, P-521 and secp256k1", oid)
}

// The tags of the optional components of an ECPrivateKey.
var (
	tagCurve = asn1.Tag(0).Constructed().ContextSpecific()
	tagPoint = asn1.Tag(1).Constructed().ContextSpecific()
)

// parseSEC1 parses an ECPrivateKey. outerCurve is the one that PKCS #8 names around it, or nil.
func parseSEC1(s sequence, outerCurve *curve.Curve) (*Key, error) {
	key := &Key{Private: true, Curve: outerCurve, Scalar: bytes.Clone(s.components[1].content)}
	for _, optional := range s.components[len(tagsSEC1):] {
		switch optional.tag {
		case tagCurve:
			named, err := parseCurve(optional.content)
			if err != nil {
				return nil, err
			}
			if outerCurve != nil && named != outerCurve {
				return nil, errMalformed
			}
			key.Curve = named
		case tagPoint:
			point := readComponents(optional.content)
			if point.tags == "B" {
				key.Point = point.bitString(0)
			}
		}
	}
	if key.Curve == nil {
		return nil, errors.New("the key does not name its curve")
	}
	return key, nil
}
