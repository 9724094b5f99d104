// Package keyfile reads key files as people have them, and writes PKCS #8.
//
// text.go finds the key in PEM, base64, JSON or OpenSSH's lines, and der.go tells which form DER
// has. encrypted.go and pkcs12.go decrypt. crypto/x509 then reads the key, in x509.go. What that
// package refuses, or reads only in part, goes to lenient.go, which takes the key or names the
// cause. Both give the same Key for the same file.
//
// A Key is not yet known to be sound: the schemes check that when they bind it.
package keyfile

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pkgpu/pkgpu/curve"
)

// Key has one of RSA, DSA, Curve and Curve25519. Unless Private is set, only the public half is filled in.
type Key struct {
	Private    bool
	RSA        *rsa.PrivateKey // without precomputed values
	DSA        *dsa.PrivateKey
	Curve      *curve.Curve
	Curve25519 Curve25519
	// Scalar and Point are a curve's private and public key, as the file has them. A private key's
	// file need not have the point. Ed25519 has its seed as the Scalar.
	Scalar, Point []byte
	// PSS is set if an RSA key is for PSS alone.
	PSS *PSS
	// Withheld, if set, says why the private half that the file has cannot be used.
	Withheld error
}

// Curve25519 is a use of that curve, each of which has keys of its own.
type Curve25519 string

// The uses of Curve25519.
const (
	Ed25519 Curve25519 = "Ed25519"
	X25519  Curve25519 = "X25519"
)

// Kind names the key's algorithm or curve.
func (k Key) Kind() string {
	switch {
	case k.PSS != nil:
		return "RSA-PSS"
	case k.RSA != nil:
		return "RSA"
	case k.DSA != nil:
		return "DSA"
	case k.Curve != nil:
		return k.Curve.String()
	}
	return string(k.Curve25519)
}

// Format prints only the kind of key, whatever the verb, so that logging one gives nothing away.
func (k Key) Format(state fmt.State, _ rune) {
	half := "public"
	if k.Private {
		half = "private"
	}
	_, _ = fmt.Fprintf(state, "%s %s key", k.Kind(), half)
}

// maxFile leaves room for a long chain of certificates, and stops the reading of a wrong file early.
const maxFile = 1 << 20

// No error of this package quotes a key. Those of crypto/x509 are not passed on.
var (
	errUnknown    = errors.New("this is no key or certificate in PEM, DER, PKCS #12, JWK or OpenSSH's formats")
	errMalformed  = errors.New("the key is malformed")
	errPassphrase = errors.New("the passphrase is wrong")
	errManyPrimes = errors.New("the RSA key has more than two primes, so only its public half can be used")
	errNoPrimes   = errors.New("the RSA key lacks its primes, so only its public half can be used")
	// ErrEncrypted means that a key needs a passphrase, and there is none.
	ErrEncrypted = errors.New("the key is encrypted")
)

// Reader reads key files. The zero value has no passphrase.
type Reader struct {
	// Passphrase is asked only for a file that needs one.
	Passphrase func(path string) ([]byte, error)
	// Open, if set, stands in for os.Open.
	Open func(path string) (io.ReadSeekCloser, error)

	path string
}

// Read reads a key file that is not encrypted.
func Read(path string) (*Key, error) { return Reader{}.Read(path) }

// Parse parses a key file that is not encrypted.
func Parse(data []byte) (*Key, error) { return Reader{}.Parse(data) }

// Read reads a key file.
func (r Reader) Read(path string) (*Key, error) {
	file, err := r.open(path)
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
	r.path = path
	key, err := r.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

func (r Reader) open(path string) (io.ReadCloser, error) {
	if r.Open == nil {
		return os.Open(path)
	}
	return r.Open(path)
}

// Parse parses the content of a key file. The Key shares no memory with data.
func (r Reader) Parse(data []byte) (*Key, error) {
	key, err := r.parseDER(data)
	if errors.Is(err, errUnknown) {
		return r.parseText(data)
	}
	return key, err
}

// parseDER parses the structure that data begins with. What follows is ignored, as a line end or
// a trusted certificate's uses are, unless it is another private key.
func (r Reader) parseDER(data []byte) (*Key, error) {
	der, rest := cutSequence(data)
	if next, _ := cutSequence(rest); readSequence(next).form().isPrivate() && !bytes.Equal(next, der) {
		return nil, errors.New("the file has a private key after another key or certificate; keep one")
	}
	outer := readSequence(der)
	switch outer.form() {
	case formEncrypted:
		return r.parseEncrypted(outer)
	case formPKCS12:
		return r.parsePKCS12(der)
	}
	return parsePlain(der)
}

// parsePlain parses DER that is one key or certificate, and is not encrypted.
func parsePlain(der []byte) (*Key, error) {
	outer := readSequence(der)
	if key := parseWithX509(der, outer); key != nil {
		return key, nil
	}
	return parseLeniently(outer)
}

func (r Reader) passphrase() ([]byte, error) {
	if r.Passphrase == nil {
		return nil, ErrEncrypted
	}
	return r.Passphrase(r.path)
}
