package rsa

import (
	"bytes"
	"cmp"
	"crypto/rsa"
	"crypto/subtle"
	"errors"
)

// oaep is the encryption encoding of RFC 8017, section 7.1:
//
//	EM = 00 ‖ (seed ⊕ MGF1(maskedDB)) ‖ maskedDB,    maskedDB = DB ⊕ MGF1(seed),
//	DB = lHash ‖ 00…00 01 ‖ M
type oaep struct {
	labelHash []byte
	masks     *hashPool
	seed      randomness
}

func newOAEP(opts *rsa.OAEPOptions, seed randomness) (*oaep, error) {
	if opts == nil {
		return nil, errors.New("the OAEP options are nil; they must name a hash")
	}
	hashes, err := poolFor(opts.Hash)
	if err != nil {
		return nil, err
	}
	masks, err := poolFor(cmp.Or(opts.MGFHash, opts.Hash))
	if err != nil {
		return nil, err
	}
	return &oaep{labelHash: bytes.Clone(hashes.get().sum(opts.Label)), masks: masks, seed: seed}, nil
}

// encode writes item i's message to a zeroed block, by the steps of section 7.1.1.
func (o *oaep) encode(em []byte, i int, message []byte) error {
	hLen := len(o.labelHash)
	if len(message) > len(em)-2*hLen-2 { // step 1.b
		return rsa.ErrMessageTooLong
	}
	seed, db := em[1:1+hLen], em[1+hLen:] // step 2.i: EM = 00 ‖ maskedSeed ‖ maskedDB
	hasher := o.masks.get()
	defer o.masks.put(hasher)

	copy(db, o.labelHash) // steps 2.a to 2.c: DB = lHash ‖ PS ‖ 01 ‖ M
	db[len(db)-len(message)-1] = 1
	copy(db[len(db)-len(message):], message)
	o.seed(i, seed)       // step 2.d
	hasher.mask(db, seed) // steps 2.e and 2.f: maskedDB = DB ⊕ MGF(seed)
	hasher.mask(seed, db) // steps 2.g and 2.h: maskedSeed = seed ⊕ MGF(maskedDB)
	return nil
}

// decode moves the message to the front of a block and returns its length, by the steps of
// section 7.1.2. Until the one verdict at its end, nothing that it does depends on the block:
// knowing which test failed would let an attacker decrypt (Manger, 2001).
func (o *oaep) decode(em []byte) (int, error) {
	hLen := len(o.labelHash)
	if len(em) < 2*hLen+2 { // step 1.c
		clear(em)
		return 0, rsa.ErrDecryption
	}
	y, seed, db := em[0], em[1:1+hLen], em[1+hLen:] // step 3.b
	hasher := o.masks.get()
	defer o.masks.put(hasher)
	hasher.mask(seed, db) // steps 3.c and 3.d: seed = maskedSeed ⊕ MGF(maskedDB)
	hasher.mask(db, seed) // steps 3.e and 3.f: DB = maskedDB ⊕ MGF(seed)

	// Step 3.g: Y = 00, and DB = lHash ‖ PS ‖ 01 ‖ M. Each condition is 0 or 1.
	valid := subtle.ConstantTimeByteEq(y, 0)
	valid &= subtle.ConstantTimeCompare(db[:hLen], o.labelHash)
	rest := db[hLen:]
	inPadding, start := 1, 0
	for i, b := range rest {
		isZero, isOne := subtle.ConstantTimeByteEq(b, 0), subtle.ConstantTimeByteEq(b, 1)
		start = subtle.ConstantTimeSelect(inPadding&isOne, i+1, start)
		valid &= subtle.ConstantTimeSelect(inPadding, isZero|isOne, 1)
		inPadding &= isZero
	}
	valid &^= inPadding // the 01 never came
	if valid != 1 {
		clear(em)
		return 0, rsa.ErrDecryption
	}
	length := copy(em, rest[start:])
	clear(em[length:])
	return length, nil
}
