package keyfile

import (
	"cmp"
	"crypto"
	"crypto/pbkdf2"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/scrypt"
)

// The most key derivation that a file may ask for. Each takes a few seconds, and scrypt's 256 MiB.
const (
	maxIterations = 10_000_000
	maxScrypt     = 1 << 21 // N·r·p
)

var (
	errWork   = fmt.Errorf("the key asks for too much key derivation; the limits are %d iterations, and %d for scrypt's N·r·p", maxIterations, maxScrypt)
	errCipher = errors.New("the key's kind of encryption is not supported; `openssl pkey -provider legacy -provider default -aes256 -in FILE -out NEW` converts it")
)

// parseEncryptedPEM decrypts a block in OpenSSL's traditional form.
func (r Reader) parseEncryptedPEM(block *pem.Block) (*Key, error) {
	passphrase, err := r.passphrase()
	if err != nil {
		return nil, err
	}
	der, err := x509.DecryptPEMBlock(block, passphrase) //nolint:staticcheck // a weak format, but people have it
	defer clear(der)
	switch {
	case err == nil || errors.Is(err, x509.IncorrectPasswordError):
		return parseDecrypted(der)
	case strings.Contains(err.Error(), "unknown encryption mode"):
		return nil, errCipher
	}
	return nil, errMalformed
}

// parseDecrypted parses what has been decrypted. No cipher here is authenticated, so a wrong
// passphrase shows only in that this is no private key.
func parseDecrypted(plaintext []byte) (*Key, error) {
	der, _ := cutSequence(plaintext)
	if !readSequence(der).form().isPrivate() {
		return nil, errPassphrase
	}
	return parsePlain(der)
}

var pbes2Ciphers = []pkcs8.Cipher{pkcs8.AES128CBC, pkcs8.AES192CBC, pkcs8.AES256CBC, pkcs8.TripleDESCBC}

// parseEncrypted decrypts PKCS #8 by PBES2 (RFC 8018, section 6.2). It takes the ciphers from package
// pkcs8, but not its parser, which has no limit on work and knows only crypto/x509's types of key.
func (r Reader) parseEncrypted(info sequence) (*Key, error) {
	const pbes2 = "1.2.840.113549.1.5.13"
	scheme, parameters := info.algorithm(0)
	steps, ciphertext := readSequence(parameters), info.components[1].content
	if scheme != pbes2 || steps.tags != "SS" {
		return nil, errCipher
	}
	cipherOID, cipherParameters := steps.algorithm(1)
	at := slices.IndexFunc(pbes2Ciphers, func(c pkcs8.Cipher) bool { return c.OID().String() == cipherOID })
	if at < 0 {
		return nil, errCipher
	}
	cipher, iv := pbes2Ciphers[at], readComponents(cipherParameters)
	if iv.tags != "O" || len(iv.components[0].content) != cipher.IVSize() || len(ciphertext)%cipher.IVSize() != 0 {
		return nil, errMalformed
	}
	derive, err := parseDerivation(steps.algorithm(0))
	if err != nil {
		return nil, err
	}

	passphrase, err := r.passphrase()
	if err != nil {
		return nil, err
	}
	secret, errDerive := derive(passphrase, cipher.KeySize())
	defer clear(secret)
	plaintext, errDecrypt := cipher.Decrypt(secret, iv.components[0].content, ciphertext)
	defer clear(plaintext)
	if cmp.Or(errDerive, errDecrypt) != nil {
		return nil, errMalformed
	}
	return parseDecrypted(plaintext)
}

var hmacOIDs = map[string]crypto.Hash{
	"1.2.840.113549.2.7":  crypto.SHA1,
	"1.2.840.113549.2.8":  crypto.SHA224,
	"1.2.840.113549.2.9":  crypto.SHA256,
	"1.2.840.113549.2.10": crypto.SHA384,
	"1.2.840.113549.2.11": crypto.SHA512,
}

// parseDerivation returns PBKDF2 (salt, iterations, perhaps a length and an HMAC) or scrypt (salt, N, r, p).
func parseDerivation(oid string, parameters cryptobyte.String) (func(passphrase []byte, size int) ([]byte, error), error) {
	const oidPBKDF2, oidScrypt = "1.2.840.113549.1.5.12", "1.3.6.1.4.1.11591.4.11"
	s := readSequence(parameters)
	number := func(i int) int { return int(s.integer(i).Int64()) }
	switch {
	case oid == oidScrypt && strings.HasPrefix(s.tags, "OIII"):
		if !s.productIsWithin(maxScrypt, 1, 2, 3) {
			return nil, errWork
		}
		return func(passphrase []byte, size int) ([]byte, error) {
			return scrypt.Key(passphrase, s.components[0].content, number(1), number(2), number(3), size)
		}, nil
	case oid == oidPBKDF2 && strings.HasPrefix(s.tags, "OI"):
		hash := crypto.SHA1
		if strings.HasSuffix(s.tags, "S") {
			hmac, _ := s.algorithm(len(s.tags) - 1)
			hash = hmacOIDs[hmac]
		}
		if hash == 0 {
			return nil, errCipher
		}
		if !s.productIsWithin(maxIterations, 1) {
			return nil, errWork
		}
		return func(passphrase []byte, size int) ([]byte, error) {
			return pbkdf2.Key(hash.New, string(passphrase), s.components[0].content, number(1), size)
		}, nil
	}
	return nil, errCipher
}

// productIsWithin reports whether some INTEGERs multiply to a number from 1 to limit.
func (s sequence) productIsWithin(limit int64, indices ...int) bool {
	product := big.NewInt(1)
	for _, i := range indices {
		if product.Mul(product, s.integer(i)); product.Sign() == 0 || product.Cmp(big.NewInt(limit)) > 0 {
			return false
		}
	}
	return true
}
