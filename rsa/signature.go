package rsa

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"errors"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/random"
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

func systemRandom(_ int, dst []byte) { random.Read(dst) }

// PSSParameters are options for PSS, with what [rsa.PSSOptions] cannot say.
type PSSParameters struct {
	// Hash made the digests, and MGFHash is that of the mask function MGF1. By default it is Hash too.
	Hash, MGFHash crypto.Hash
	// SaltLength is as in rsa.PSSOptions, where 0 leaves the length open. NoSalt makes it 0 bytes.
	SaltLength int
	NoSalt     bool
}

// HashFunc implements [crypto.SignerOpts].
func (p *PSSParameters) HashFunc() crypto.Hash { return cmp.Or(p, &PSSParameters{}).Hash }

// signatureOptions is a signature's options, in a form that can be compared. PKCS #1 v1.5 has only a hash.
type signatureOptions struct {
	PSSParameters
	pss bool
}

func optionsOf(opts crypto.SignerOpts) (signatureOptions, error) {
	pss, isPSS := opts.(*rsa.PSSOptions)
	own, isOwn := opts.(*PSSParameters)
	switch {
	case opts == nil || isPSS && pss == nil || isOwn && own == nil:
		return signatureOptions{}, errors.New("the signature options are nil; give a crypto.Hash or a *rsa.PSSOptions")
	case isPSS:
		return signatureOptions{PSSParameters{Hash: pss.Hash, SaltLength: pss.SaltLength}, true}, nil
	case isOwn:
		return signatureOptions{*own, true}, nil
	}
	hash, err := call.ForeignHash("RSA", opts)
	return signatureOptions{PSSParameters: PSSParameters{Hash: hash}}, err
}

func (o signatureOptions) encoding(salt randomness) (signatureEncoding, error) {
	if o.pss {
		return newPSS(o.PSSParameters, salt)
	}
	return newPKCS1(o.Hash)
}

// encodingOf returns the hash and the encoding that the options name.
func encodingOf(opts crypto.SignerOpts, salt randomness) (crypto.Hash, signatureEncoding, error) {
	o, err := optionsOf(opts)
	if err != nil {
		return 0, nil, err
	}
	encoding, err := o.encoding(salt)
	return o.Hash, encoding, err
}
