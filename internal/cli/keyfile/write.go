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
	var errPrivate, errPublic error
	if k.RSA != nil {
		private, errPrivate = x509.MarshalPKCS8PrivateKey(k.RSA)
		public, errPublic = x509.MarshalPKIXPublicKey(&k.RSA.PublicKey)
	} else {
		private, errPrivate = marshalSequence(k.addPKCS8)
		public, errPublic = marshalSequence(k.addPublicKeyInfo)
	}
	return private, public, errors.Join(errPrivate, errPublic)
}

func marshalSequence(addComponents cryptobyte.BuilderContinuation) ([]byte, error) {
	var b cryptobyte.Builder
	b.AddASN1(asn1.SEQUENCE, addComponents)
	return b.Bytes()
}

func (k *Key) addPKCS8(b *cryptobyte.Builder) {
	const version = 0
	b.AddASN1Int64(version)
	b.AddASN1(asn1.SEQUENCE, k.addAlgorithm)
	b.AddASN1(asn1.OCTET_STRING, func(b *cryptobyte.Builder) { b.AddASN1(asn1.SEQUENCE, k.addSEC1) })
}

func (k *Key) addSEC1(b *cryptobyte.Builder) {
	const version = 1
	b.AddASN1Int64(version)
	b.AddASN1OctetString(k.Scalar)
	b.AddASN1(tagPoint, func(b *cryptobyte.Builder) { b.AddASN1BitString(k.Point) })
}

func (k *Key) addPublicKeyInfo(b *cryptobyte.Builder) {
	b.AddASN1(asn1.SEQUENCE, k.addAlgorithm)
	b.AddASN1BitString(k.Point)
}

func (k *Key) addAlgorithm(b *cryptobyte.Builder) {
	b.AddASN1ObjectIdentifier(oidEC)
	b.AddASN1ObjectIdentifier(curveOIDs[k.Curve])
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
