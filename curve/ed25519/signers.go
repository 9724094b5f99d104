package ed25519

import (
	"crypto/ed25519"

	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// signers is the private keys of a call. Just one of its members is set.
type signers struct {
	shared *twins       // checked already
	each   *batch.Batch // checked with each signature
	err    error        // of a key that all items share
}

// signersOf returns signers that hold a copy of a shared key, which the caller must wipe.
func signersOf(keys *batch.Batch) signers {
	if !keys.Shared() {
		return signers{each: keys}
	}
	shared, err := newTwins(keys.At(0))
	return signers{shared: shared, err: err}
}

func (s signers) wipe() {
	if s.shared != nil {
		s.shared.wipe()
	}
}

func (s signers) checkLength(i int) error {
	if s.each != nil && len(s.each.At(i)) != ed25519.PrivateKeySize {
		return ErrPrivateKey
	}
	return nil
}

// get sets k to one of the two copies of item i's secret.
func (s signers) get(k *secret, i, twin int) {
	if s.shared != nil {
		*k = s.shared[twin]
	} else {
		k.expand(s.each.At(i))
	}
}

// addTo adds both copies of each item's secret to a program, which fails an item whose public half is wrong.
func (s signers) addTo(b *curve25519.Builder) [2]deviceSecret {
	if s.shared != nil {
		return [2]deviceSecret{s.shared[0].addTo(b), s.shared[1].addTo(b)}
	}
	keys := expandOnDevice(b, b.Strings(ed25519.PrivateKeySize, s.each.At), b.Strings(ed25519.PrivateKeySize, s.each.At))
	b.RequireEqual(keys[0].derivePublic(b), keys[0].public, ErrPrivateKey)
	return [2]deviceSecret(keys)
}
