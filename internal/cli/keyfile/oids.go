package keyfile

import (
	"encoding/asn1"

	"github.com/pkgpu/pkgpu/curve"
)

var (
	oidRSA = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1}  // rsaEncryption
	oidDSA = asn1.ObjectIdentifier{1, 2, 840, 10040, 4, 1}      // id-dsa
	oidEC  = asn1.ObjectIdentifier{1, 2, 840, 10045, 2, 1}      // id-ecPublicKey
	oidPSS = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 10} // id-RSASSA-PSS

	oidX25519  = asn1.ObjectIdentifier{1, 3, 101, 110}
	oidEd25519 = asn1.ObjectIdentifier{1, 3, 101, 112}
)

var curveOIDs = map[*curve.Curve]asn1.ObjectIdentifier{
	curve.P224():      {1, 3, 132, 0, 33},
	curve.P256():      {1, 2, 840, 10045, 3, 1, 7},
	curve.P384():      {1, 3, 132, 0, 34},
	curve.P521():      {1, 3, 132, 0, 35},
	curve.Secp256k1(): {1, 3, 132, 0, 10},
}

// unsupportedAlgorithms gives names to those that a user is likely to try.
var unsupportedAlgorithms = map[string]string{
	"1.3.101.111":          "X448",
	"1.2.840.113549.1.3.1": "Diffie-Hellman",
	"1.3.101.113":          "Ed448",
}
