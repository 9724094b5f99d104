package schnorr

import (
	"cmp"
	"crypto"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
)

// Options are the options of signing. Wherever they are taken, a [crypto.Hash] or nil will do for
// the default of fresh randomness. Another scheme's options are refused, unless they name only a hash.
type Options struct {
	// Hash, if set, says that the messages are its digests, and has their length checked. It does not
	// change the signature.
	Hash crypto.Hash
	// Aux, if set, has 32 bytes of auxiliary data for each item. The signatures are then exactly those
	// of BIP-340's default algorithm, and each is verified before its release, which is several times
	// slower. By default every nonce is derived from the key, the message and fresh randomness.
	Aux *device.Batch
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
		return *own, call.CheckNonceHash(own.Hash, false)
	}
	hash, err := call.ForeignHash("BIP-340", opts)
	return Options{Hash: hash}, cmp.Or(err, call.CheckNonceHash(hash, false))
}
