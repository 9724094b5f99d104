package keyfile

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"
)

// sshKeyType finds a line of a public key file, of authorized_keys or of allowed_signers.
var sshKeyType = regexp.MustCompile(`(?:^|\s)((?:ssh|ecdsa|sk)-\S+)\s+AAAA`)

// parseSSHPublic parses one public key or certificate.
func parseSSHPublic(text []byte) (*Key, error) {
	lines := sshKeyType.FindAllSubmatch(text, -1)
	switch keyType := string(lines[0][1]); {
	case len(lines) > 1:
		return nil, fmt.Errorf("the file has %d public keys; keep one", len(lines))
	case strings.HasPrefix(keyType, "sk-"):
		return nil, errSecurityKey
	case keyType == "ssh-dss":
		return nil, errors.New("OpenSSH's form of a DSA key is not supported; `ssh-keygen -e -m PKCS8 -f FILE` prints one that is")
	}
	public, _, _, _, err := ssh.ParseAuthorizedKey(text[sshKeyType.FindIndex(text)[0]:]) // without a name and options before it
	if certificate, ok := public.(*ssh.Certificate); ok {
		public = certificate.Key
	}
	standard, ok := public.(ssh.CryptoPublicKey)
	if err != nil || !ok {
		return nil, errMalformed
	}
	return convert(standard.CryptoPublicKey())
}

var errSecurityKey = errors.New("the key belongs to a hardware token, whose signatures have a form of their own")

// parseSSHPrivate parses OpenSSH's own format. The library refuses over 2,048 rounds of key derivation.
func (r Reader) parseSSHPrivate(block *pem.Block) (*Key, error) {
	text := pem.EncodeToMemory(block)
	defer clear(text)
	// The public key comes first, and is never encrypted.
	switch {
	case bytes.Contains(block.Bytes, []byte("\x00\x07ssh-dss")):
		return nil, errors.New("OpenSSH's form of a DSA key is not supported; `ssh-keygen -p -m PEM -f COPY` converts a copy")
	case bytes.Contains(block.Bytes, []byte("sk-ssh-")) || bytes.Contains(block.Bytes, []byte("sk-ecdsa-")):
		return nil, errSecurityKey
	}
	private, err := ssh.ParseRawPrivateKey(text)
	if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); encrypted {
		var passphrase []byte
		if passphrase, err = r.passphrase(); err != nil {
			return nil, err
		}
		if len(passphrase) == 0 { // which means no encryption to OpenSSH
			return nil, errPassphrase
		}
		private, err = ssh.ParseRawPrivateKeyWithPassphrase(text, passphrase)
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, errPassphrase
	case err != nil && strings.Contains(err.Error(), "unknown cipher"):
		return nil, errors.New("the key's cipher is not supported; `ssh-keygen -p -Z aes256-ctr -f COPY` converts a copy")
	case err != nil:
		return nil, fmt.Errorf("the OpenSSH key cannot be read: %.100s", err.Error())
	}
	return convert(private)
}

// convert is fromStandard for a key that a library has read.
func convert(standard any) (*Key, error) {
	if key := fromStandard(standard); key != nil {
		return key, nil
	}
	return nil, errors.New("the key's algorithm is not supported; use RSA, ECDSA, Ed25519 or DSA")
}
