package keyfile

import (
	"bytes"
	"cmp"
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	"crypto/x509"
	encoding "encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"filippo.io/bigmod"
	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
)

var (
	errUnknown   = errors.New("this is no key or certificate in PEM or DER")
	errMalformed = errors.New("the key is malformed")

	oidRSA    = encoding.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1}
	oidDSA    = encoding.ObjectIdentifier{1, 2, 840, 10040, 4, 1}
	oidEC     = encoding.ObjectIdentifier{1, 2, 840, 10045, 2, 1}
	curveOIDs = map[*curve.Curve]encoding.ObjectIdentifier{
		curve.P224(): {1, 3, 132, 0, 33}, curve.P256(): {1, 2, 840, 10045, 3, 1, 7}, curve.P384(): {1, 3, 132, 0, 34},
		curve.P521(): {1, 3, 132, 0, 35}, curve.Secp256k1(): {1, 3, 132, 0, 10},
	}
	otherAlgorithms = map[string]string{"1.2.840.113549.1.1.10": "RSA restricted to PSS", "1.3.101.110": "X25519", "1.3.101.112": "Ed25519", "1.3.101.113": "Ed448"}
)

// element is one member of a SEQUENCE.
type element struct {
	tag     asn1.Tag
	content cryptobyte.String
}

// members splits the content of a SEQUENCE, and spells its tags as letters: I for an INTEGER,
// S for a SEQUENCE, O and B for strings of octets and bits, and ? for the rest.
func members(content cryptobyte.String) (list []element, shape string) {
	for !content.Empty() {
		var e element
		if !content.ReadAnyASN1(&e.content, &e.tag) || len(list) > 16 {
			return nil, ""
		}
		letter := map[asn1.Tag]string{asn1.INTEGER: "I", asn1.SEQUENCE: "S", asn1.OCTET_STRING: "O", asn1.BIT_STRING: "B"}[e.tag]
		list, shape = append(list, e), shape+cmp.Or(letter, "?")
	}
	return list, shape
}

func sequence(der cryptobyte.String) ([]element, string) {
	var content cryptobyte.String
	if !der.ReadASN1(&content, asn1.SEQUENCE) || !der.Empty() {
		return nil, ""
	}
	return members(content)
}

// number reads an INTEGER as unsigned, since some writers leave out the leading zero.
func (e element) number() *big.Int { return new(big.Int).SetBytes(e.content) }

// bits returns the content of a BIT STRING of whole bytes, or nil.
func (e element) bits() []byte {
	if e.tag != asn1.BIT_STRING || len(e.content) == 0 || e.content[0] != 0 {
		return nil
	}
	return bytes.Clone(e.content[1:])
}

// parseDER tells the formats apart by the shape of their outer SEQUENCE.
func parseDER(der []byte) (*Key, error) {
	m, shape := sequence(der)
	switch {
	case shape == "II" || strings.HasPrefix(shape, "IIIIIIIII"):
		return parseRSA(m, shape)
	case shape == "IIIIII":
		return newDSA(m[1:4], m[4].number(), m[5].number())
	case strings.HasPrefix(shape, "ISO"):
		return parseWrapped(m[1].content, m[2].content, true)
	case strings.HasPrefix(shape, "IO"):
		return parseSEC1(m, nil)
	case shape == "SB":
		return parseWrapped(m[0].content, m[1].bits(), false)
	case shape == "SO":
		return nil, errEncrypted
	case shape == "SSB": // a certificate, whose key follows its serial number and four other fields
		fields, shape := members(m[0].content)
		if at := strings.Index(shape, "ISSSSS"); at >= 0 {
			if info, shape := members(fields[at+5].content); shape == "SB" {
				return parseWrapped(info[0].content, info[1].bits(), false)
			}
		}
	}
	return nil, errUnknown
}

func parseRSA(m []element, shape string) (*Key, error) {
	key := &Key{RSA: new(rsa.PrivateKey), Private: len(shape) >= 9}
	switch shape {
	case "IIIIIIIII":
		m = m[1:]
		key.RSA.D, key.RSA.Primes = m[2].number(), []*big.Int{m[3].number(), m[4].number()}
	case "IIIIIIIIIS":
		return nil, errors.New("the RSA key has more than two primes, which is not supported")
	case "II":
	default:
		return nil, errMalformed
	}
	if m[1].number().BitLen() >= strconv.IntSize {
		return nil, errors.New("the RSA key's public exponent is too large")
	}
	key.RSA.N, key.RSA.E = m[0].number(), int(m[1].number().Int64())
	return key, nil
}

// newDSA takes y, x or both.
func newDSA(parameters []element, y, x *big.Int) (*Key, error) {
	key := &dsa.PrivateKey{X: x}
	key.P, key.Q, key.G, key.Y = parameters[0].number(), parameters[1].number(), parameters[2].number(), y
	if y == nil { // PKCS #8 leaves it out
		p, err := bigmod.NewModulus(key.P.Bytes())
		if err != nil || key.P.BitLen() > modexp.MaxBits || max(x.BitLen(), key.G.BitLen()) > key.P.BitLen() {
			return nil, errMalformed
		}
		exponent := x.FillBytes(make([]byte, max(32, (x.BitLen()+7)/8)))
		key.Y = new(big.Int).SetBytes(nat.Exp(nat.Reduce(key.G.Bytes(), p), exponent, p).Bytes(p))
	}
	return &Key{DSA: key, Private: x != nil}, nil
}

// parseWrapped parses the key inside PKCS #8 or a SubjectPublicKeyInfo.
func parseWrapped(algorithm, inner cryptobyte.String, private bool) (*Key, error) {
	var oid encoding.ObjectIdentifier
	if !algorithm.ReadASN1ObjectIdentifier(&oid) || len(inner) == 0 {
		return nil, errMalformed
	}
	switch {
	case oid.Equal(oidRSA):
		return parseRSA(sequence(inner))
	case oid.Equal(oidDSA):
		parameters, shape := sequence(algorithm)
		value, valueShape := members(inner)
		if shape != "III" || valueShape != "I" {
			return nil, errMalformed
		}
		if private {
			return newDSA(parameters, nil, value[0].number())
		}
		return newDSA(parameters, value[0].number(), nil)
	case !oid.Equal(oidEC):
		return nil, fmt.Errorf("the key's algorithm (%s) is not supported; use RSA, ECDSA or DSA", cmp.Or(otherAlgorithms[oid.String()], oid.String()))
	}
	c, err := parseCurve(algorithm)
	if err != nil {
		return nil, err
	}
	if !private {
		return &Key{Curve: c, Point: inner}, nil
	}
	if m, shape := sequence(inner); strings.HasPrefix(shape, "IO") {
		return parseSEC1(m, c)
	}
	return nil, errMalformed
}

func parseCurve(parameters cryptobyte.String) (*curve.Curve, error) {
	var oid encoding.ObjectIdentifier
	if !parameters.ReadASN1ObjectIdentifier(&oid) {
		return nil, errors.New("the key spells out its curve; name it with `openssl pkey -ec_param_enc named_curve`")
	}
	for c, known := range curveOIDs {
		if oid.Equal(known) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("the key's curve (%s) is not one of P-224, P-256, P-384, P-521 and secp256k1", oid)
}

func parseSEC1(m []element, c *curve.Curve) (*Key, error) {
	key := &Key{Private: true, Curve: c, Scalar: bytes.Clone(m[1].content)}
	for _, e := range m[2:] {
		switch e.tag {
		case asn1.Tag(0).Constructed().ContextSpecific():
			named, err := parseCurve(e.content)
			if err != nil || c != nil && c != named {
				return nil, cmp.Or(err, errMalformed)
			}
			key.Curve = named
		case asn1.Tag(1).Constructed().ContextSpecific():
			if point, shape := members(e.content); shape == "B" {
				key.Point = point[0].bits()
			}
		}
	}
	if key.Curve == nil {
		return nil, errors.New("the key does not name its curve")
	}
	return key, nil
}

// Marshal returns an RSA or curve key as PKCS #8, and its public half as a SubjectPublicKeyInfo.
func (k *Key) Marshal() (private, public []byte, err error) {
	if k.RSA != nil {
		if private, err = x509.MarshalPKCS8PrivateKey(k.RSA); err == nil {
			public, err = x509.MarshalPKIXPublicKey(&k.RSA.PublicKey)
		}
		return private, public, err
	}
	type builder = *cryptobyte.Builder
	algorithm := func(b builder) {
		b.AddASN1ObjectIdentifier(oidEC)
		b.AddASN1ObjectIdentifier(curveOIDs[k.Curve])
	}
	var pkcs8, info cryptobyte.Builder
	pkcs8.AddASN1(asn1.SEQUENCE, func(b builder) {
		b.AddASN1Int64(0)
		b.AddASN1(asn1.SEQUENCE, algorithm)
		b.AddASN1(asn1.OCTET_STRING, func(b builder) {
			b.AddASN1(asn1.SEQUENCE, func(b builder) {
				b.AddASN1Int64(1)
				b.AddASN1OctetString(k.Scalar)
				b.AddASN1(asn1.Tag(1).Constructed().ContextSpecific(), func(b builder) { b.AddASN1BitString(k.Point) })
			})
		})
	})
	info.AddASN1(asn1.SEQUENCE, func(b builder) {
		b.AddASN1(asn1.SEQUENCE, algorithm)
		b.AddASN1BitString(k.Point)
	})
	if private, err = pkcs8.Bytes(); err == nil {
		public, err = info.Bytes()
	}
	return private, public, err
}
