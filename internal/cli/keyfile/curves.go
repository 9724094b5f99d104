package keyfile

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
)

const knownCurves = "P-224, P-256, P-384, P-521 and secp256k1"

// parseWrappedEC parses a key that is an ECPrivateKey if it is private, and otherwise a point.
func parseWrappedEC(parameters, key cryptobyte.String, private bool) (*Key, error) {
	c, err := parseCurve(parameters)
	if err != nil {
		return nil, err
	}
	if !private {
		return &Key{Curve: c, Point: withoutHybridForm(key)}, nil
	}
	inner := readSequence(key)
	if inner.form() != formSEC1 {
		return nil, errMalformed
	}
	return parseSEC1(inner, c)
}

func parseCurve(parameters cryptobyte.String) (*curve.Curve, error) {
	oid, _ := readAlgorithm(parameters)
	if oid == "" {
		return matchCurve(readSequence(parameters))
	}
	for c, known := range curveOIDs {
		if oid == known.String() {
			return c, nil
		}
	}
	return nil, fmt.Errorf("the key's curve (%s) is not one of %s", oid, knownCurves)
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
				key.Point = withoutHybridForm(point.bitString(0))
			}
		}
	}
	if key.Curve == nil {
		return nil, errors.New("the key does not name its curve")
	}
	return key, nil
}

// hybrid plus y's lowest bit is the first byte of a point in the hybrid form of ANSI X9.62.
const hybrid = 6

// withoutHybridForm returns a point that gives y and also its lowest bit, if they agree, as uncompressed.
func withoutHybridForm(point []byte) []byte {
	if len(point) > 1 && point[0] == hybrid+point[len(point)-1]&1 {
		point[0] = ec.Uncompressed
	}
	return point
}

// matchCurve returns the curve that ECParameters spell out (SEC 1, section C.2): a version, the
// field, the coefficients, the generator, its order, and perhaps the cofactor.
func matchCurve(s sequence) (*curve.Curve, error) {
	if s.tags != "ISSOI" && s.tags != "ISSOII" {
		return nil, errMalformed
	}
	const primeField = "1.2.840.10045.1.1"
	fieldType, fieldParameters := s.algorithm(1)
	prime, coefficients := readComponents(fieldParameters), readComponents(s.components[2].content)
	wellFormed := fieldType == primeField && prime.tags == "I" && (coefficients.tags == "OO" || coefficients.tags == "OOB")
	if wellFormed && (len(s.tags) == 5 || s.integer(5).Cmp(big.NewInt(1)) == 0) {
		given := []*big.Int{prime.integer(0), coefficients.integer(0), coefficients.integer(1), s.integer(4)}
		generator := withoutHybridForm(bytes.Clone(s.components[3].content))
		for _, setUp := range ec.All {
			known := setUp()
			a := new(big.Int).Mod(big.NewInt(-known.MinusA), known.P)
			equal := func(x, y *big.Int) bool { return x.Cmp(y) == 0 }
			if slices.EqualFunc(given, []*big.Int{known.P, a, known.B, known.N}, equal) && isGenerator(generator, known) {
				return curve.ByName(known.Name)
			}
		}
	}
	return nil, errors.New("the key spells out a curve that is none of " + knownCurves)
}

func isGenerator(point []byte, c *ec.Curve) bool {
	compressed := make([]byte, 1+c.Size)
	c.Compress(compressed, c.Generator)
	return bytes.Equal(point, c.Generator) || bytes.Equal(point, compressed)
}

// key25519Size is that of the private and the public keys of Ed25519 and X25519.
const key25519Size = 32

// parseWrapped25519 parses a key of RFC 8410, in which a private one is an OCTET STRING once more.
func parseWrapped25519(use Curve25519, key cryptobyte.String, private bool) (*Key, error) {
	switch inner := readComponents(key); {
	case !private && len(key) == key25519Size:
		return &Key{Curve25519: use, Point: key}, nil
	case private && inner.tags == "O" && len(inner.components[0].content) == key25519Size:
		return &Key{Private: true, Curve25519: use, Scalar: bytes.Clone(inner.components[0].content)}, nil
	}
	return nil, errMalformed
}
