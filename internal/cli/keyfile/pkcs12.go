package keyfile

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// parsePKCS12 takes the one private key of a PFX. It tries the empty passphrase before it asks for one.
func (r Reader) parsePKCS12(der []byte) (*Key, error) {
	var contents pfxContents
	contents.search(der, 0)
	switch {
	case contents.iterations > maxIterations:
		return nil, errWork
	case len(contents.keys) > 1:
		return nil, fmt.Errorf("the file has %d private keys; keep one", len(contents.keys))
	}
	key, err := contents.open(der, nil)
	if !errors.Is(err, errPassphrase) {
		return key, err
	}
	passphrase, err := r.passphrase()
	if err != nil {
		return nil, err
	}
	return contents.open(der, passphrase)
}

func (c *pfxContents) open(der, passphrase []byte) (*Key, error) {
	var private any
	err := parallel.Catch(func() (err error) { // a cipher panics on an IV of the wrong length
		private, _, _, err = pkcs12.DecodeChain(der, string(passphrase))
		return err
	})
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, errPassphrase
	}
	if key := fromStandard(private); key != nil {
		return key, nil
	}

	// The library wants a certificate and a MAC, and knows only crypto/x509's types of key.
	if len(c.keys) == 1 && readSequence(c.keys[0]).form() != formPKCS12 {
		r := Reader{Passphrase: func(string) ([]byte, error) { return passphrase, nil }}
		if key, err := r.parseDER(c.keys[0]); !errors.Is(err, errCipher) {
			return key, err
		}
	}
	const advice = "`openssl pkcs12 -legacy -in FILE -out NEW.pem` converts what it has"
	if len(c.keys) == 0 {
		return nil, errors.New("this PKCS #12 file shows no private key; " + advice)
	}
	return nil, errors.New("this PKCS #12 file's cipher is not supported for its key; " + advice)
}

// pfxContents is what can be seen of a PFX without its passphrase.
type pfxContents struct {
	iterations int64    // of all key derivations
	keys       [][]byte // in PKCS #8, encrypted or not
}

// search looks through some DER, and through what its strings hold.
func (c *pfxContents) search(der cryptobyte.String, depth int) {
	const (
		deepest                = 24 // a key's salt lies at 16
		keyBag, shroudedKeyBag = "1.2.840.113549.1.12.10.1.1", "1.2.840.113549.1.12.10.1.2"
	)
	var content cryptobyte.String
	var tag asn1.Tag
	for depth < deepest && der.ReadAnyASN1(&content, &tag) {
		if tag == asn1.SEQUENCE {
			c.countIterations(readComponents(content))
			var bag cryptobyte.String
			if oid, rest := readAlgorithm(content); (oid == keyBag || oid == shroudedKeyBag) && rest.ReadAnyASN1(&bag, new(asn1.Tag)) {
				c.keys = append(c.keys, bag)
			}
		}
		if tag == asn1.OCTET_STRING || tag == tag.Constructed() {
			c.search(content, depth+1)
		}
	}
}

// countIterations notes a count that follows a salt, as in the parameters of a cipher and of the MAC.
func (c *pfxContents) countIterations(s sequence) {
	if s.tags != "SOI" && !strings.HasPrefix(s.tags, "OI") {
		return
	}
	count := strings.Index(s.tags, "I")
	if s.integer(count).Sign() != 0 && !s.productIsWithin(maxIterations, count) {
		c.iterations += maxIterations + 1
	} else {
		c.iterations += s.integer(count).Int64()
	}
}
