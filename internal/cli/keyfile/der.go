package keyfile

import (
	"bytes"
	encoding "encoding/asn1"
	"math/big"
	"strings"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// sequence is the components of an ASN.1 SEQUENCE. It is empty if they could not be read.
type sequence struct {
	components []component
	// tags has a letter for each component: I for an INTEGER, S for a SEQUENCE, O for an OCTET
	// STRING, B for a BIT STRING, and ? for any other.
	tags string
}

type component struct {
	tag     asn1.Tag
	content cryptobyte.String
}

// The tags of each structure, and what its components are.
const (
	// RSAPublicKey of PKCS #1: n, e.
	tagsRSAPublic = "II"
	// RSAPrivateKey of PKCS #1: version, n, e, d, p, q, dP, dQ, qInv. A list of more primes may follow.
	tagsRSAPrivate = "IIIIIIIII"
	// OpenSSL's DSA private key: version, p, q, g, y, x.
	tagsDSAPrivate = "IIIIII"
	// The parameters of a DSA key: p, q, g.
	tagsDSAParameters = "III"
	// ECPrivateKey of SEC 1: version, scalar. The curve and the point may follow.
	tagsSEC1 = "IO"
	// PrivateKeyInfo of PKCS #8: version, algorithm, key. Attributes may follow.
	tagsPKCS8 = "ISO"
	// EncryptedPrivateKeyInfo of PKCS #8: cipher, ciphertext.
	tagsEncrypted = "SO"
	// PFX of PKCS #12: version, content. A MAC usually follows.
	tagsPKCS12 = "IS"
	// SubjectPublicKeyInfo of X.509: algorithm, key.
	tagsPublicKeyInfo = "SB"
	// Certificate of X.509: TBSCertificate, signature algorithm, signature.
	tagsCertificate = "SSB"
	// Within a TBSCertificate: serial number, signature algorithm, issuer, validity, subject,
	// SubjectPublicKeyInfo. A version may come before these, and extensions after.
	tagsSerialToKey = "ISSSSS"
	// A certificate request has a certificate's tags. Within it: version, subject,
	// SubjectPublicKeyInfo, attributes.
	tagsRequest = "ISS?"
)

// form is the structure of a whole file.
type form int

const (
	formUnknown form = iota
	formRSAPublic
	formRSAPrivate
	formDSAPrivate
	formSEC1
	formPKCS8
	formEncrypted
	formPKCS12
	formPublicKeyInfo
	formCertificate
)

func (f form) isPrivate() bool { return formRSAPrivate <= f && f <= formPKCS12 }

// form tells the forms apart by their tags, since a DER file has no label and that of a PEM
// block may be wrong.
func (s sequence) form() form {
	switch {
	case s.tags == tagsRSAPublic:
		return formRSAPublic
	case strings.HasPrefix(s.tags, tagsRSAPrivate):
		return formRSAPrivate
	case s.tags == tagsDSAPrivate:
		return formDSAPrivate
	case strings.HasPrefix(s.tags, tagsSEC1):
		return formSEC1
	case strings.HasPrefix(s.tags, tagsPKCS8):
		return formPKCS8
	case s.tags == tagsEncrypted:
		return formEncrypted
	case s.tags == tagsPKCS12 || s.tags == tagsPKCS12+"S":
		return formPKCS12
	case s.tags == tagsPublicKeyInfo:
		return formPublicKeyInfo
	case s.tags == tagsCertificate:
		return formCertificate
	}
	return formUnknown
}

// maxComponents bounds the work on a file that is no key. No structure above has over 10.
const maxComponents = 17

// cutSequence returns the SEQUENCE that data begins with, or nil, and what follows it.
func cutSequence(data cryptobyte.String) (der, rest cryptobyte.String) {
	if !data.ReadASN1Element(&der, asn1.SEQUENCE) {
		return nil, nil
	}
	return der, data
}

// readSequence reads DER that is one SEQUENCE and nothing more.
func readSequence(der cryptobyte.String) sequence {
	var content cryptobyte.String
	isSequence := der.ReadASN1(&content, asn1.SEQUENCE)
	if !isSequence || !der.Empty() {
		return sequence{}
	}
	return readComponents(content)
}

// readComponents reads the content of a SEQUENCE.
func readComponents(content cryptobyte.String) sequence {
	var s sequence
	for !content.Empty() {
		var c component
		ok := content.ReadAnyASN1(&c.content, &c.tag)
		if !ok || len(s.components) == maxComponents {
			return sequence{}
		}
		s.components = append(s.components, c)
		s.tags += letter(c.tag)
	}
	return s
}

func letter(tag asn1.Tag) string {
	switch tag {
	case asn1.INTEGER:
		return "I"
	case asn1.SEQUENCE:
		return "S"
	case asn1.OCTET_STRING:
		return "O"
	case asn1.BIT_STRING:
		return "B"
	}
	return "?"
}

// integer reads an INTEGER as unsigned, since some writers leave out the leading zero.
func (s sequence) integer(i int) *big.Int { return new(big.Int).SetBytes(s.components[i].content) }

// algorithm reads component i as an AlgorithmIdentifier. The OID is "" if it is none.
func (s sequence) algorithm(i int) (oid string, parameters cryptobyte.String) {
	return readAlgorithm(s.components[i].content)
}

// readAlgorithm reads the content of an AlgorithmIdentifier: an OID, and then the algorithm's parameters.
func readAlgorithm(content cryptobyte.String) (oid string, parameters cryptobyte.String) {
	var id encoding.ObjectIdentifier
	if !content.ReadASN1ObjectIdentifier(&id) {
		return "", nil
	}
	return id.String(), content
}

// bitString returns a copy of a BIT STRING, or nil unless it is whole bytes.
func (s sequence) bitString(i int) []byte {
	content := s.components[i].content
	if len(content) == 0 || content[0] != 0 { // the first byte counts the unused bits
		return nil
	}
	return bytes.Clone(content[1:])
}
