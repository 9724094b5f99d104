// Package keyfile reads and writes key files: PKCS #1, PKCS #8, SEC 1, OpenSSL's DSA form,
// public keys and certificates, in PEM or DER. crypto/x509 would not do, since it knows neither
// secp256k1 nor private DSA keys.
package keyfile

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // legacy keys are read on purpose
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Key has one of RSA, DSA and Curve. Unless Private is set, only the public half is filled in.
type Key struct {
	Private bool
	RSA     *rsa.PrivateKey
	DSA     *dsa.PrivateKey
	Curve   *curve.Curve
	// Scalar and Point belong to Curve. A private key's file need not have the point.
	Scalar, Point []byte
}

const maxFile = 1 << 20

var errEncrypted = errors.New("the key is encrypted; decrypt it first, for example with `openssl pkey`")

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
// else the first certificate, as in a chain; or else the public key.
func Parse(data []byte) (*Key, error) {
	if key, err := parseDER(data); !errors.Is(err, errUnknown) {
		return key, err
	}
	rest := cleanText(data)
	found, begun := map[string][][]byte{}, bytes.Count(rest, []byte("-----BEGIN "))
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		begun--
		if block.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED") {
			return nil, errEncrypted
		}
		if block.Type == "OPENSSH PRIVATE KEY" {
			return nil, errors.New("the key is in OpenSSH's format; convert a copy with `ssh-keygen -p -m PEM`")
		}
		for _, kind := range kinds {
			if strings.HasSuffix(block.Type, kind) {
				found[kind] = append(found[kind], block.Bytes)
			}
		}
	}
	if begun > 0 {
		return nil, errors.New("a PEM block is damaged or cut short")
	}
	for _, kind := range kinds {
		blocks := slices.CompactFunc(found[kind], bytes.Equal)
		if len(blocks) > 1 && kind != "CERTIFICATE" {
			return nil, fmt.Errorf("the file has %d %ss; keep one", len(blocks), strings.ToLower(kind))
		}
		if len(blocks) > 0 {
			return parseDER(blocks[0])
		}
	}
	return nil, errUnknown
}

var kinds = []string{"PRIVATE KEY", "CERTIFICATE", "PUBLIC KEY"}

// cleanText returns UTF-8 with plain line ends, and no space around lines.
func cleanText(data []byte) (clean []byte) {
	lines, _ := rows.Lines(data)
	for _, line := range lines {
		clean = append(append(clean, strings.Trim(line, " \t\r\ufeff\u00a0")...), '\n')
	}
	return clean
}

// Write creates a file that only its owner can read. It never replaces another, and leaves
// nothing behind if it fails.
func Write(path, blockType string, der []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never written over another file", path)
	} else if err != nil {
		return err
	}
	err = errors.Join(pem.Encode(file, &pem.Block{Type: blockType, Bytes: der}), file.Sync(), file.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
