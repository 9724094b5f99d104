package rsa

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rsa"
	"errors"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/sha2"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// pss is EMSA-PSS, of RFC 8017, section 9.1:
//
//	EM = (DB ⊕ MGF1(H)) ‖ H ‖ bc,    DB = 00…00 01 ‖ salt,    H = Hash(00×8 ‖ mHash ‖ salt)
//
// EM has one bit less than the modulus, and so may have one byte less than the block.
type pss struct {
	hash, mgfHash crypto.Hash
	hashes, masks *hashPool
	saltLength    int // or anySalt
	salt          randomness
}

var pssTrailer = byte(kernel.Constant("rsa/pss", "TRAILER"))

var eightZeros [8]byte

// anySalt is as long as fits in signing, and of any length in verification.
const anySalt = -1

func newPSS(given PSSParameters, salt randomness) (*pss, error) {
	p := &pss{hash: given.Hash, mgfHash: cmp.Or(given.MGFHash, given.Hash), saltLength: given.SaltLength, salt: salt}
	var errHash, errMask error
	p.hashes, errHash = poolFor(p.hash)
	p.masks, errMask = poolFor(p.mgfHash)
	switch err := cmp.Or(errHash, errMask); {
	case err != nil:
		return nil, err
	case given.NoSalt && given.SaltLength != 0:
		return nil, errors.New("the PSS options have both NoSalt and a salt length")
	case given.NoSalt:
	case given.SaltLength == rsa.PSSSaltLengthAuto:
		p.saltLength = anySalt
	case given.SaltLength == rsa.PSSSaltLengthEqualsHash:
		p.saltLength = p.hash.Size()
	case given.SaltLength < 0:
		return nil, errors.New("the PSS salt length is negative")
	}
	return p, nil
}

// mask XORs data with MGF1(seed).
func (p *pss) mask(data, seed []byte) {
	hasher := p.masks.get()
	defer p.masks.put(hasher)
	hasher.mask(data, seed)
}

// split finds the first two parts of EM in a block. topMask keeps the bits of the first byte that
// belong to EM. Even the smallest key leaves room for the longest hash.
func (p *pss) split(block []byte, modulusBits int) (db, h []byte, topMask byte) {
	emBits := modulusBits - 1
	em := block[len(block)-(emBits+7)/8:]
	dbLength := len(em) - p.hashes.size - 1
	return em[:dbLength], em[dbLength : len(em)-1], 0xff >> (8*len(em) - emBits)
}

// encode makes an automatic salt as long as fits.
func (p *pss) encode(block []byte, modulusBits, i int, mHash []byte) error {
	saltLength := p.saltLength
	if saltLength == anySalt {
		db, _, _ := p.split(block, modulusBits)
		saltLength = len(db) - 1
	}
	return p.encodeSalted(block, modulusBits, i, mHash, saltLength)
}

// encodeSalted has the steps of section 9.1.1.
func (p *pss) encodeSalted(block []byte, modulusBits, i int, mHash []byte, saltLength int) error {
	db, h, topMask := p.split(block, modulusBits)
	if saltLength > len(db)-1 { // step 3
		return rsa.ErrMessageTooLong
	}
	hasher := p.hashes.get()
	defer p.hashes.put(hasher)

	salt := db[len(db)-saltLength:]
	p.salt(i, salt)                                 // step 4
	copy(h, hasher.sum(eightZeros[:], mHash, salt)) // steps 5 and 6: H = Hash(M')
	db[len(db)-saltLength-1] = 1                    // steps 7 and 8: DB = PS ‖ 01 ‖ salt
	p.mask(db, h)                                   // steps 9 and 10: maskedDB = DB ⊕ MGF(H)
	db[0] &= topMask                                // step 11
	block[len(block)-1] = pssTrailer                // step 12: EM = maskedDB ‖ H ‖ bc
	return nil
}

// matches has the steps of section 9.1.2. An automatic salt may have any length.
func (p *pss) matches(block []byte, modulusBits int, mHash []byte) bool {
	if modulusBits%8 == 1 && block[0] != 0 { // section 8.1.2, step 2.c: the number must fit in EM
		return false
	}
	if block[len(block)-1] != pssTrailer { // step 4
		return false
	}
	maskedDB, h, topMask := p.split(block, modulusBits) // step 5
	if maskedDB[0]&^topMask != 0 {                      // step 6
		return false
	}
	hasher := p.hashes.get()
	defer p.hashes.put(hasher)

	db := append(hasher.scratch[:0], maskedDB...)
	p.mask(db, h)    // steps 7 and 8: DB = maskedDB ⊕ MGF(H)
	db[0] &= topMask // step 9

	salt, separated := bytes.CutPrefix(bytes.TrimLeft(db, "\x00"), []byte{1}) // steps 10 and 11
	if !separated || p.saltLength != anySalt && len(salt) != p.saltLength {
		return false
	}
	return bytes.Equal(h, hasher.sum(eightZeros[:], mHash, salt)) // steps 12 to 14: H = Hash(M')
}

var (
	pssKernels = sha2.NewKernels("pss", "rsa/pss")
	anyLength  = kernel.Constant("rsa/pss", "ANY_LENGTH")
)

func (p *pss) matcher() matcher {
	if !sha2.Has(p.hash) || p.mgfHash != p.hash {
		return noMatcher
	}
	return matcher{pssHash: p.hash}
}

func (p *pss) requireMatch(b *words.Builder, em, modulus program.Num, digest func(i int) []byte) {
	saltLength := min(p.saltLength, modexp.MaxBits) // no salt has as many bytes, and that keeps it below anyLength
	if p.saltLength == anySalt {
		saltLength = anyLength
	}
	blocks := 4*em.Words/p.hashes.size + 4*em.Words/sha2.BlockSize(p.hash) // of the mask, and of the longest salt
	b.Add(pssKernels.Step(b.Target, p.hash, blocks, program.Arguments{"salt_length": saltLength, "mismatch": b.Failure(rsa.ErrVerification)}),
		program.Operands{"em": em, "modulus": modulus, "digest": b.Number(program.Values{At: digest, Size: p.hashes.size}), "db": b.Scratch(em.Words)})
}
