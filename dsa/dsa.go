// Package dsa signs and verifies batches with DSA, at the four sizes of FIPS 186-4, and with the
// 224-bit q that OpenSSL gives keys of 1024 and 3072 bits.
//
// DSA is a legacy algorithm: FIPS 186-5 approves it only for verifying old signatures. Use
// package curve for anything new.
package dsa

import (
	"cmp"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// ErrSignature is the failure of a signature that is not valid.
var ErrSignature = newVerdict("the signature is not valid")

// Options are DSA's options. Wherever they are taken, a [crypto.Hash] or nil will do for the
// defaults: DER and hedged nonces. Another scheme's options are refused, unless they name only a hash.
type Options struct {
	// Hash made the digests. If it is set their length is checked. Deterministic needs it.
	Hash crypto.Hash
	// P1363 encodes a signature as r ‖ s at a fixed width, not in DER.
	P1363 bool
	// Deterministic derives nonces by RFC 6979, and verifies each signature before its release.
	Deterministic bool
}

// HashFunc implements [crypto.SignerOpts].
func (o *Options) HashFunc() crypto.Hash { return cmp.Or(o, &Options{}).Hash }

func optionsOf(opts crypto.SignerOpts) (Options, error) {
	if own, ok := opts.(*Options); ok && own != nil {
		return *own, call.CheckNonceHash(own.Hash, own.Deterministic)
	}
	hash, err := call.ForeignHash("DSA", opts)
	return Options{Hash: hash}, cmp.Or(err, call.CheckNonceHash(hash, false))
}

// sizes are the lengths of p and q in bits.
type sizes struct{ p, q int }

// maxQBytes is the length of the longest q.
const maxQBytes = 32

// allowedSizes are those of FIPS 186-4, section 4.2, and those that OpenSSL makes by default.
var allowedSizes = []sizes{{1024, 160}, {1024, 224}, {2048, 224}, {2048, 256}, {3072, 224}, {3072, 256}}

var (
	errIncomplete = errors.New("the DSA key is nil or incomplete")
	errOutOfRange = errors.New("the DSA key has an even modulus, or a value out of range")
)

type unsupportedSizes sizes

func (s unsupportedSizes) Error() string {
	return fmt.Sprintf("the DSA key's sizes are (%d, %d), not one of (1024, 160), (1024, 224), (2048, 224), (2048, 256), (3072, 224) and (3072, 256)", s.p, s.q)
}

// checkPublic returns a key's sizes. It makes only the checks that cost no exponentiation.
func checkPublic(key *dsa.PublicKey) (sizes, error) {
	if key == nil || key.P == nil || key.Q == nil || key.G == nil || key.Y == nil {
		return sizes{}, errIncomplete
	}
	s := sizes{key.P.BitLen(), key.Q.BitLen()}
	if !slices.Contains(allowedSizes, s) {
		return sizes{}, call.Intern(unsupportedSizes(s))
	}
	inRange := func(x *big.Int) bool { return x.Sign() > 0 && x.BitLen() > 1 && x.Cmp(key.P) < 0 } // 2..p-1
	if !inRange(key.Q) || !inRange(key.G) || !inRange(key.Y) || key.P.Bit(0) == 0 || key.Q.Bit(0) == 0 {
		return sizes{}, errOutOfRange
	}
	return s, nil
}

func newVerdict(text string) error { return batch.Verdict(text) } // so that the documentation shows no internal name
