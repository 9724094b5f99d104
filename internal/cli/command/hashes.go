package command

import (
	"crypto"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/crypto/sha3"
)

// hashName is a crypto.Hash, or keccak256. It is 0 where none has been named.
type hashName uint8

const (
	// keccak256 is Ethereum's hash, which differs from SHA3-256 in its padding.
	keccak256   hashName = 255
	defaultHash          = hashName(crypto.SHA256)
)

var hashNames = map[string]crypto.Hash{
	"sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
	"sha512224": crypto.SHA512_224, "sha512256": crypto.SHA512_256,
	"sha3224": crypto.SHA3_224, "sha3256": crypto.SHA3_256, "sha3384": crypto.SHA3_384, "sha3512": crypto.SHA3_512,
	"keccak256": crypto.Hash(keccak256), "": 0,
}

var plainHashName = strings.NewReplacer("sha2-", "sha", "-", "", "_", "", " ", "", "/", "")

// parseHash takes the usual spellings, such as SHA-256, sha256 and SHA2-256.
func parseHash(name string) (hashName, error) {
	h, known := hashNames[plainHashName.Replace(strings.ToLower(name))]
	if !known {
		return 0, fmt.Errorf("unknown hash %.40q; the hashes are SHA-1, SHA-224, SHA-256, SHA-384, SHA-512, SHA-512/224, SHA-512/256, "+
			"SHA3-224, SHA3-256, SHA3-384, SHA3-512 and keccak256", name)
	}
	return hashName(h), nil
}

func (h hashName) New() hash.Hash {
	if h == keccak256 {
		return sha3.NewLegacyKeccak256()
	}
	return crypto.Hash(h).New()
}

// forOptions returns the hash for the library. Keccak's digests pass as those of SHA-256, which
// Ethereum's signers also derive their nonces with.
func (h hashName) forOptions() crypto.Hash {
	if h == keccak256 {
		return crypto.SHA256
	}
	return crypto.Hash(h)
}

func (h hashName) String() string {
	if h == keccak256 {
		return "keccak256"
	}
	return crypto.Hash(h).String()
}
