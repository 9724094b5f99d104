package curve

import (
	"cmp"
	"crypto"

	"github.com/pkgpu/pkgpu/internal/call"
)

// Options are ECDSA's options. Wherever they are taken, a [crypto.Hash] or nil will do for the
// defaults: DER, hedged nonces, and s as computed. Another scheme's options are refused, unless
// they name only a hash.
type Options struct {
	// Hash made the digests. If it is set their length is checked. Deterministic needs it.
	Hash crypto.Hash
	// P1363 encodes a signature as r ‖ s at a fixed width, not in DER.
	P1363 bool
	// Deterministic derives nonces by RFC 6979, and verifies each signature before its release.
	// By default they are hedged: derived from the key, the digest and fresh randomness.
	Deterministic bool
	// LowS makes signing give, and verification demand, the smaller of s and n - s.
	LowS bool
	// Recoverable encodes a signature as r ‖ s ‖ v, whatever P1363 says. The byte v is the recovery id
	// that [Curve.Recover] needs, from 0 to 3. Signing then always gives a low s. Verification checks
	// v too, and allows it to be 27 more.
	Recoverable bool
}

// HashFunc implements [crypto.SignerOpts].
func (o *Options) HashFunc() crypto.Hash {
	if o == nil {
		return 0
	}
	return o.Hash
}

func optionsOf(opts crypto.SignerOpts) (Options, error) {
	if own, ok := opts.(*Options); ok && own != nil {
		return *own, call.CheckNonceHash(own.Hash, own.Deterministic)
	}
	hash, err := call.ForeignHash("ECDSA", opts)
	return Options{Hash: hash}, cmp.Or(err, call.CheckNonceHash(hash, false))
}
