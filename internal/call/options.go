package call

import (
	"crypto"
	"crypto/fips140"
	_ "crypto/sha1" // the hashes that work without an import by the caller
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// The checks on options, hashes and digests that all signature schemes share.

// module is this module's path, with a slash.
var module = strings.TrimSuffix(reflect.TypeFor[Call]().PkgPath(), "internal/call")

// ForeignHash returns the hash of options that are not the scheme's own type, and may be nil. It
// fails if they belong to another scheme and ask for more than a hash, which would be ignored.
func ForeignHash(scheme string, opts crypto.SignerOpts) (crypto.Hash, error) {
	if opts == nil {
		return 0, nil
	}
	t := reflect.TypeOf(opts)
	if t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Struct {
		return opts.HashFunc(), nil
	}
	refusal := func(what string) error {
		return fmt.Errorf("the options are a %T, and %s cannot do what they ask for (%s)", opts, scheme, what)
	}
	switch owner, value := t.Elem().PkgPath(), reflect.ValueOf(opts).Elem(); {
	case owner == "crypto/rsa" || owner == module+"rsa":
		return 0, refusal("PSS")
	case owner != "crypto/ed25519" && !strings.HasPrefix(owner, module): // the caller's own type
	case !value.IsValid():
		return 0, nil
	default:
		for member, setting := range value.Fields() {
			if member.IsExported() && member.Name != "Hash" && !setting.IsZero() {
				return 0, refusal(member.Name)
			}
		}
	}
	return opts.HashFunc(), nil
}

// CheckHash fails unless a scheme can compute the hash h itself.
func CheckHash(h crypto.Hash) error {
	if !h.Available() {
		return fmt.Errorf("the hash %v is unknown, or its package is not imported", h)
	}
	if fips140.Enforced() && parallel.Catch(func() error { h.New().Sum(nil); return nil }) != nil {
		return fmt.Errorf("the hash %v is not allowed in FIPS 140-only mode (GODEBUG=fips140=only)", h)
	}
	return nil
}

// CheckNonceHash checks the hash in DSA's or ECDSA's options. It may be 0, unless nonces are derived with it.
func CheckNonceHash(h crypto.Hash, deterministic bool) error {
	if h > crypto.BLAKE2b_512 || deterministic && !h.Available() {
		return fmt.Errorf("the options' hash (%v) is unknown or not imported; RFC 6979 needs the one that made the digests", h)
	}
	if deterministic {
		return CheckHash(h)
	}
	return nil
}

var errEmptyDigest = errors.New("the digest is empty")

// CheckDigest fails if the digest is empty or, unless h is 0, cannot have come from h.
func CheckDigest(h crypto.Hash, digest []byte) error {
	if len(digest) == 0 {
		return errEmptyDigest
	}
	return CheckDigestSize(h, digest)
}

// CheckDigestSize fails unless h is 0 or gives digests of this length.
func CheckDigestSize(h crypto.Hash, digest []byte) error {
	if h == 0 || len(digest) == h.Size() {
		return nil
	}
	return Intern(wrongSize{h, len(digest)})
}

type wrongSize struct {
	hash crypto.Hash
	size int
}

func (e wrongSize) Error() string {
	return fmt.Sprintf("the digest has %d bytes, but %v gives %d", e.size, e.hash, e.hash.Size())
}
