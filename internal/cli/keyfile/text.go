package keyfile

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

const pemStart = "-----BEGIN "

// foreignFormats are those that are not read, by how they start, with what to do about each.
var foreignFormats = map[string]string{
	"-----BEGIN PGP ":                 "this is an OpenPGP key, which is not supported",
	"---- BEGIN SSH2 PUBLIC KEY ----": "this is an SSH public key in the form of RFC 4716; `ssh-keygen -i -f FILE` prints it in OpenSSH's",
	"\xfe\xed\xfe\xed":                "this is a Java key store; `keytool -importkeystore -srckeystore FILE -destkeystore NEW.p12` converts it",
	"-----BEGIN PKCS7-----":           "this is a bundle of certificates; `openssl pkcs7 -print_certs -in FILE` prints them as PEM",
	"PuTTY-User-Key-File-":            "this is a key of PuTTY; export it as an OpenSSH key with PuTTYgen",
}

func (r Reader) parseText(data []byte) (*Key, error) {
	text, err := cleanText(data)
	if err != nil {
		return nil, errUnknown
	}
	defer clear(text)
	start := bytes.TrimSpace(text)
	for prefix, refusal := range foreignFormats {
		if bytes.HasPrefix(start, []byte(prefix)) {
			return nil, errors.New(refusal)
		}
	}
	switch {
	case bytes.HasPrefix(start, []byte(pemStart)) || bytes.Contains(start, []byte("\n"+pemStart)):
		return r.parsePEM(text)
	case bytes.HasPrefix(start, []byte("{")):
		return parseJWK(start)
	case sshKeyType.Match(start):
		return parseSSHPublic(text)
	}
	der, err := base64.StdEncoding.AppendDecode(nil, start)
	defer clear(der)
	if err != nil {
		return nil, errUnknown
	}
	if bytes.Contains(der, []byte(pemStart)) { // as a secret of a build system often is
		return r.parseText(der)
	}
	return r.parseDER(der)
}

// escapedLineEnds are those of PEM that has been a string in JSON or in a variable.
var escapedLineEnds = strings.NewReplacer(`\r\n`, "\n", `\n`, "\n")

// cleanText returns UTF-8 with LF as the line end, and without what editors and mail put around
// a line: spaces, byte order marks and no-break spaces.
func cleanText(data []byte) ([]byte, error) {
	lines, err := rows.Lines(data)
	if err != nil {
		return nil, err
	}
	text := make([]byte, 0, len(data)+1)
	for _, line := range lines {
		line = strings.Trim(line, " \t\r\ufeff\u00a0")
		if unquoted := strings.Trim(line, `"'`); strings.HasPrefix(unquoted, pemStart) {
			line = escapedLineEnds.Replace(unquoted)
		}
		text = append(append(text, line...), '\n')
	}
	return text, nil
}

// parsePEM takes the private key; or else the first certificate, as in a chain; or else the public
// key; or else the request for a certificate.
func (r Reader) parsePEM(text []byte) (*Key, error) {
	var blocks []*pem.Block
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		defer clear(block.Bytes)
		blocks = append(blocks, block)
	}
	// pem.Decode passes over a damaged block without a word, and that may be the key that was meant.
	if len(blocks) < bytes.Count(text, []byte(pemStart)) {
		return nil, errors.New("a PEM block is damaged or cut short, or has lost its line ends")
	}
	for _, label := range []string{"PRIVATE KEY", "PKCS12", "CERTIFICATE", "PUBLIC KEY", "CERTIFICATE REQUEST"} {
		found := slices.DeleteFunc(slices.Clone(blocks), func(b *pem.Block) bool { return !strings.HasSuffix(b.Type, label) }) // as in "RSA PRIVATE KEY"
		found = slices.CompactFunc(found, func(a, b *pem.Block) bool { return bytes.Equal(a.Bytes, b.Bytes) })
		if len(found) > 1 && label != "CERTIFICATE" {
			return nil, fmt.Errorf("the file has %d %ss; keep one", len(found), strings.ToLower(label))
		}
		if len(found) > 0 {
			return r.parseBlock(found[0])
		}
	}
	return nil, fmt.Errorf("the file has %.40q, and no key or certificate", blocks[0].Type)
}

func (r Reader) parseBlock(block *pem.Block) (*Key, error) {
	switch {
	case block.Type == "OPENSSH PRIVATE KEY":
		return r.parseSSHPrivate(block)
	case strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED"):
		return r.parseEncryptedPEM(block)
	}
	return r.parseDER(block.Bytes)
}
