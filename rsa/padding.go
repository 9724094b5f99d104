package rsa

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"errors"
	"fmt"
)

// scheme is a signature's options, in a form that can be compared.
type scheme struct {
	hash       crypto.Hash
	pss        bool
	saltLength int
}

// padding is a signature encoding of RFC 8017, section 9.
type padding struct {
	scheme
	prefix []byte // the DigestInfo that precedes a PKCS #1 v1.5 digest
	hashes *hashPool
}

// nistHashes gives the last arc of each hash's OID under 2.16.840.1.101.3.4.2.
var nistHashes = map[crypto.Hash]byte{
	crypto.SHA256: 1, crypto.SHA384: 2, crypto.SHA512: 3, crypto.SHA224: 4, crypto.SHA512_224: 5, crypto.SHA512_256: 6,
	crypto.SHA3_224: 7, crypto.SHA3_256: 8, crypto.SHA3_384: 9, crypto.SHA3_512: 10,
}

func digestInfo(h crypto.Hash, oid ...byte) []byte {
	algorithm := append(append([]byte{0x30, byte(len(oid) + 4), 0x06, byte(len(oid))}, oid...), 0x05, 0x00)
	return append(append([]byte{0x30, byte(len(algorithm) + 2 + h.Size())}, algorithm...), 0x04, byte(h.Size()))
}

func newPadding(opts crypto.SignerOpts) (*padding, error) {
	pss, isPSS := opts.(*rsa.PSSOptions)
	if opts == nil || isPSS && pss == nil {
		return nil, errors.New("the signature options are nil; give a crypto.Hash or a *rsa.PSSOptions")
	}
	p := &padding{scheme: scheme{hash: opts.HashFunc(), pss: isPSS}}
	var err error
	switch arc, known := nistHashes[p.hash]; {
	case isPSS:
		if p.hashes, err = poolFor(p.hash); err != nil {
			return nil, err
		}
		if p.saltLength = pss.SaltLength; p.saltLength == rsa.PSSSaltLengthEqualsHash {
			p.saltLength = p.hash.Size()
		} else if p.saltLength < 0 {
			return nil, errors.New("the PSS salt length is negative")
		}
	case known:
		p.prefix = digestInfo(p.hash, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, arc)
	case p.hash == crypto.SHA1:
		p.prefix = digestInfo(p.hash, 0x2b, 0x0e, 0x03, 0x02, 0x1a)
	case p.hash != 0 && p.hash != crypto.MD5SHA1: // these two are signed as they are
		return nil, fmt.Errorf("the hash %v is not supported", p.hash)
	}
	return p, nil
}

func (p *padding) checkDigest(digest []byte) error {
	if p.hash != 0 && len(digest) != p.hash.Size() {
		return fmt.Errorf("the digest has %d bytes, but %v gives %d", len(digest), p.hash, p.hash.Size())
	}
	return nil
}

var ones = bytes.Repeat([]byte{0xff}, 1024)

// encodePKCS1 writes 00 01 ff…ff 00 ‖ DigestInfo ‖ digest to a zeroed block.
func (p *padding) encodePKCS1(block, digest []byte) error {
	if err := p.checkDigest(digest); err != nil {
		return err
	}
	tail := len(block) - len(p.prefix) - len(digest)
	if tail < 11 {
		return rsa.ErrMessageTooLong
	}
	block[1] = 1
	copy(block[2:tail-1], ones)
	copy(block[tail+copy(block[tail:], p.prefix):], digest)
	return nil
}

// matchesPKCS1 compares every byte with the one encoding that is right; it parses nothing.
func (p *padding) matchesPKCS1(block, digest []byte) bool {
	tail := len(block) - len(p.prefix) - len(digest)
	return tail >= 11 && block[0] == 0 && block[1] == 1 && bytes.Equal(block[2:tail-1], ones[:tail-3]) && block[tail-1] == 0 &&
		bytes.HasPrefix(block[tail:], p.prefix) && bytes.HasSuffix(block, digest)
}

// splitPSS cuts the encoded message, which has one bit less than the modulus, into its masked
// part and its hash. topMask keeps the bits of the first byte that belong to it.
func (p *padding) splitPSS(block []byte, modulusBits int) (db, hash []byte, topMask byte) {
	message := block[len(block)-(modulusBits+6)/8:]
	end := len(message) - 1
	return message[:end-p.hash.Size()], message[end-p.hash.Size() : end], 0xff >> (8*len(message) - modulusBits + 1)
}

var eightZeros [8]byte

// encodePSS is EMSA-PSS-ENCODE into a zeroed block. An automatic salt is as long as fits.
func (p *padding) encodePSS(block []byte, modulusBits int, digest []byte, i int, fillSalt func(i int, salt []byte)) error {
	if err := p.checkDigest(digest); err != nil {
		return err
	}
	db, hash, topMask := p.splitPSS(block, modulusBits)
	saltLength := p.saltLength
	if saltLength == rsa.PSSSaltLengthAuto {
		saltLength = len(db) - 1
	}
	if saltLength >= len(db) {
		return rsa.ErrMessageTooLong
	}
	h := p.hashes.get()
	defer p.hashes.put(h)
	salt := db[len(db)-saltLength:]
	fillSalt(i, salt)
	db[len(db)-saltLength-1] = 1
	copy(hash, h.sum(eightZeros[:], digest, salt))
	h.mask(db, hash)
	db[0] &= topMask
	block[len(block)-1] = 0xbc
	return nil
}

// matchesPSS is EMSA-PSS-VERIFY. An automatic salt may have any length.
func (p *padding) matchesPSS(block []byte, modulusBits int, digest []byte) bool {
	masked, hash, topMask := p.splitPSS(block, modulusBits)
	if block[len(block)-1] != 0xbc || masked[0]&^topMask != 0 || modulusBits%8 == 1 && block[0] != 0 {
		return false
	}
	h := p.hashes.get()
	defer p.hashes.put(h)
	db := h.scratch[:copy(h.scratch[:], masked)]
	h.mask(db, hash)
	db[0] &= topMask
	rest := bytes.TrimLeft(db, "\x00")
	if len(rest) == 0 || rest[0] != 1 || p.saltLength != rsa.PSSSaltLengthAuto && p.saltLength != len(rest)-1 {
		return false
	}
	return bytes.Equal(hash, h.sum(eightZeros[:], digest, rest[1:]))
}
