package rsa

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"errors"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// signatureEncoding is an encoding method of RFC 8017, section 9. A block has the modulus's length.
type signatureEncoding interface {
	// encode writes the encoding of item i's digest to a zeroed block.
	encode(block []byte, modulusBits, i int, digest []byte) error
	// matches reports whether a block is an encoding of the digest.
	matches(block []byte, modulusBits int, digest []byte) bool
	// matcher names the kernel that does the same, if there is one.
	matcher() matcher
	// requireMatch adds that kernel, which fails item i unless em is an encoding of its digest.
	requireMatch(b *words.Builder, em, modulus program.Num, digest func(i int) []byte)
}

// randomness fills dst with item i's random bytes. Only tests use other than [systemRandom].
type randomness func(i int, dst []byte)

func systemRandom(_ int, dst []byte) { _, _ = rand.Read(dst) }

// signatureOptions is a signature's options, in a form that can be compared.
type signatureOptions struct {
	hash       crypto.Hash
	pss        bool
	saltLength int
}

func optionsOf(opts crypto.SignerOpts) (signatureOptions, error) {
	pss, isPSS := opts.(*rsa.PSSOptions)
	switch {
	case opts == nil || isPSS && pss == nil:
		return signatureOptions{}, errors.New("the signature options are nil; give a crypto.Hash or a *rsa.PSSOptions")
	case isPSS:
		return signatureOptions{hash: pss.Hash, pss: true, saltLength: pss.SaltLength}, nil
	}
	hash, err := call.ForeignHash("RSA", opts)
	return signatureOptions{hash: hash}, err
}

func (o signatureOptions) encoding(salt randomness) (signatureEncoding, error) {
	if o.pss {
		return newPSS(o.hash, o.saltLength, salt)
	}
	return newPKCS1(o.hash)
}

// encodingOf returns the hash and the encoding that the options name.
func encodingOf(opts crypto.SignerOpts, salt randomness) (crypto.Hash, signatureEncoding, error) {
	o, err := optionsOf(opts)
	if err != nil {
		return 0, nil, err
	}
	encoding, err := o.encoding(salt)
	return o.hash, encoding, err
}
