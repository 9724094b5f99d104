package keyfile

import (
	"bytes"
	"crypto"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"

	"golang.org/x/crypto/cryptobyte"
)

// PSS is the parameters of an RSA key that is for PSS alone. Hash is 0 if the key leaves them open.
type PSS struct {
	Hash, MGF1Hash crypto.Hash
	SaltLength     int

	written []byte // as the file has them
}

var hashOIDs = map[string]crypto.Hash{
	"":                        crypto.SHA1, // the default
	"1.3.14.3.2.26":           crypto.SHA1,
	"2.16.840.1.101.3.4.2.1":  crypto.SHA256,
	"2.16.840.1.101.3.4.2.2":  crypto.SHA384,
	"2.16.840.1.101.3.4.2.3":  crypto.SHA512,
	"2.16.840.1.101.3.4.2.4":  crypto.SHA224,
	"2.16.840.1.101.3.4.2.5":  crypto.SHA512_224,
	"2.16.840.1.101.3.4.2.6":  crypto.SHA512_256,
	"2.16.840.1.101.3.4.2.7":  crypto.SHA3_224,
	"2.16.840.1.101.3.4.2.8":  crypto.SHA3_256,
	"2.16.840.1.101.3.4.2.9":  crypto.SHA3_384,
	"2.16.840.1.101.3.4.2.10": crypto.SHA3_512,
}

// parseWrappedPSS parses an RSA key with RSASSA-PSS-params, or with none (RFC 4055, section 3.1).
func parseWrappedPSS(parameters, rsaKey cryptobyte.String) (*Key, error) {
	key, err := parseRSA(readSequence(rsaKey))
	if err != nil {
		return nil, err
	}
	key.PSS = &PSS{written: bytes.Clone(parameters)}
	if parameters.Empty() || bytes.Equal(parameters, asn1.NullBytes) {
		return key, nil
	}
	var p struct {
		Hash pkix.AlgorithmIdentifier `asn1:"optional,explicit,tag:0"`
		Mask struct {
			Function asn1.ObjectIdentifier
			Hash     pkix.AlgorithmIdentifier
		} `asn1:"optional,explicit,tag:1"`
		SaltLength int `asn1:"optional,explicit,tag:2,default:20"`
		Trailer    int `asn1:"optional,explicit,tag:3,default:1"`
	}
	if rest, err := asn1.Unmarshal(parameters, &p); err != nil || len(rest) > 0 || p.SaltLength < 0 {
		return nil, errMalformed
	}
	const mgf1 = "1.2.840.113549.1.1.8"
	key.PSS.Hash, key.PSS.MGF1Hash = hashOIDs[p.Hash.Algorithm.String()], hashOIDs[p.Mask.Hash.Algorithm.String()]
	key.PSS.SaltLength = p.SaltLength
	if key.PSS.Hash == 0 || key.PSS.MGF1Hash == 0 || p.Mask.Function != nil && p.Mask.Function.String() != mgf1 || p.Trailer != 1 {
		return nil, errors.New("the key's PSS parameters name a hash, a mask or a trailer that is not supported")
	}
	return key, nil
}
