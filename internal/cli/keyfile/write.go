package keyfile

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// Marshal returns an RSA or curve key as PKCS #8, and its public half as a SubjectPublicKeyInfo.
// Curve keys are written here, and not by crypto/x509, which does not know secp256k1.
func (k *Key) Marshal() (private, public []byte, err error) {
	if k.RSA != nil {
		private, err = x509.MarshalPKCS8PrivateKey(k.RSA)
	} else {
		private, err = marshalSequence(k.addPKCS8)
	}
	public, errPublic := k.MarshalPublic()
	return private, public, errors.Join(err, errPublic)
}

// MarshalPublic returns any key's public half as a SubjectPublicKeyInfo. A curve key needs its Point.
func (k *Key) MarshalPublic() ([]byte, error) { return marshalSequence(k.addPublicKeyInfo) }

func marshalSequence(addComponents cryptobyte.BuilderContinuation) ([]byte, error) {
	var b cryptobyte.Builder
	b.AddASN1(asn1.SEQUENCE, addComponents)
	return b.Bytes()
}

func (k *Key) addPKCS8(b *cryptobyte.Builder) {
	const version = 0
	b.AddASN1Int64(version)
	b.AddASN1(asn1.SEQUENCE, k.addAlgorithm)
	b.AddASN1(asn1.OCTET_STRING, func(b *cryptobyte.Builder) {
		if k.Curve25519 != "" {
			b.AddASN1OctetString(k.Scalar)
		} else {
			b.AddASN1(asn1.SEQUENCE, k.addSEC1)
		}
	})
}

func (k *Key) addSEC1(b *cryptobyte.Builder) {
	const version = 1
	b.AddASN1Int64(version)
	b.AddASN1OctetString(k.Scalar)
	b.AddASN1(tagPoint, func(b *cryptobyte.Builder) { b.AddASN1BitString(k.Point) })
}

func (k *Key) addPublicKeyInfo(b *cryptobyte.Builder) {
	b.AddASN1(asn1.SEQUENCE, k.addAlgorithm)
	b.AddASN1(asn1.BIT_STRING, func(b *cryptobyte.Builder) {
		b.AddUint8(0) // unused bits
		switch {
		case k.RSA != nil:
			b.AddBytes(x509.MarshalPKCS1PublicKey(&k.RSA.PublicKey))
		case k.DSA != nil:
			b.AddASN1BigInt(k.DSA.Y)
		default:
			b.AddBytes(k.Point)
		}
	})
}

func (k *Key) addAlgorithm(b *cryptobyte.Builder) {
	switch {
	case k.PSS != nil:
		b.AddASN1ObjectIdentifier(oidPSS)
		b.AddBytes(k.PSS.written)
	case k.RSA != nil:
		b.AddASN1ObjectIdentifier(oidRSA)
		b.AddASN1NULL()
	case k.DSA != nil:
		b.AddASN1ObjectIdentifier(oidDSA)
		b.MarshalASN1(k.DSA.Parameters)
	case k.Curve != nil:
		b.AddASN1ObjectIdentifier(oidEC)
		b.AddASN1ObjectIdentifier(curveOIDs[k.Curve])
	case k.Curve25519 == Ed25519:
		b.AddASN1ObjectIdentifier(oidEd25519)
	default:
		b.AddASN1ObjectIdentifier(oidX25519)
	}
}

// Write creates a PEM file that only its owner can read. It never replaces another, and leaves
// nothing behind if it fails.
func Write(path, blockType string, der []byte) error {
	const ownerOnly = 0o600
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never written over another file", path)
	}
	if err != nil {
		return err
	}
	errWrite := pem.Encode(file, &pem.Block{Type: blockType, Bytes: der})
	errSync := file.Sync()
	errClose := file.Close()
	err = errors.Join(errWrite, errSync, errClose)
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
