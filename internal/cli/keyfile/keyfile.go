// Package keyfile reads and writes key files: PKCS #1, PKCS #8, SEC 1, OpenSSL's DSA form,
// public keys and certificates, in PEM or DER.
//
// A file is unwrapped in pem.go, and der.go tells which form it has. crypto/x509 then reads it,
// in x509.go. What that package refuses, or reads only in part, goes to lenient.go, which takes
// the key or names the cause. Both give the same Key for the same file.
//
// A Key is not yet known to be sound: the NewKey of rsa, dsa and curve check that.
package keyfile

import (
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pkgpu/pkgpu/curve"
)

// Key has one of RSA, DSA and Curve. Unless Private is set, only the public half is filled in.
type Key struct {
	Private bool
	RSA     *rsa.PrivateKey // without precomputed values
	DSA     *dsa.PrivateKey
	Curve   *curve.Curve
	// Scalar and Point belong to Curve, and are as the file has them. A private key's file need
	// not have the point.
	Scalar, Point []byte
}

// Format prints only the kind of key, whatever the verb, so that logging one gives nothing away.
func (k Key) Format(state fmt.State, _ rune) {
	kind := "empty"
	switch {
	case k.RSA != nil:
		kind = "RSA"
	case k.DSA != nil:
		kind = "DSA"
	case k.Curve != nil:
		kind = k.Curve.String()
	}
	half := "public"
	if k.Private {
		half = "private"
	}
	_, _ = fmt.Fprintf(state, "%s %s key", kind, half)
}

// maxFile leaves room for a long chain of certificates, and stops the reading of a wrong file early.
const maxFile = 1 << 20

// No error of this package quotes a key. Those of crypto/x509 are not passed on.
var (
	errUnknown   = errors.New("this is no key or certificate in PEM or DER")
	errMalformed = errors.New("the key is malformed")
	errEncrypted = errors.New("the key is encrypted; decrypt it first, for example with `openssl pkey`")
)

// Read reads a key file.
func Read(path string) (*Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	defer clear(data)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s: over %d bytes is too large for a key file", path, maxFile)
	}
	key, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// Parse parses the content of a key file. Of several PEM blocks it takes the private key; or
// else the first certificate, as in a chain; or else the public key. The Key shares no memory
// with data.
func Parse(data []byte) (*Key, error) {
	key, err := parseDER(data)
	if !errors.Is(err, errUnknown) {
		return key, err
	}
	der, err := unwrapPEM(data)
	if err != nil {
		return nil, err
	}
	defer clear(der)
	return parseDER(der)
}

func parseDER(der []byte) (*Key, error) {
	outer := readSequence(der)
	if key := parseWithX509(der, outer); key != nil {
		return key, nil
	}
	return parseLeniently(outer)
}
