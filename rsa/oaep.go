package rsa

import (
	"bytes"
	"cmp"
	"crypto/rsa"
	"crypto/subtle"
	"errors"
)

// oaep is the encryption encoding of RFC 8017, section 7.1. A block is
//
//	00 ‖ masked seed ‖ masked (label hash ‖ 00…00 01 ‖ message)
type oaep struct {
	labelHash []byte
	masks     *hashPool
}

func newOAEP(opts *rsa.OAEPOptions) (*oaep, error) {
	if opts == nil {
		return nil, errors.New("the OAEP options are nil; they must name a hash")
	}
	hashes, err := poolFor(opts.Hash)
	if err != nil {
		return nil, err
	}
	masks, err := poolFor(cmp.Or(opts.MGFHash, opts.Hash))
	return &oaep{bytes.Clone(hashes.get().sum(opts.Label)), masks}, err
}

func (o *oaep) encode(block, message []byte, i int, fillSeed func(i int, seed []byte)) error {
	size := len(o.labelHash)
	if len(message) > len(block)-2*size-2 {
		return rsa.ErrMessageTooLong
	}
	seed, db := block[1:1+size], block[1+size:]
	fillSeed(i, seed)
	copy(db, o.labelHash)
	db[len(db)-len(message)-1] = 1
	copy(db[len(db)-len(message):], message)
	h := o.masks.get()
	defer o.masks.put(h)
	h.mask(db, seed)
	h.mask(seed, db)
	return nil
}

// decode moves the message to the front of block and returns its length. Until the one verdict
// at its end, nothing that it does depends on the block: knowing which test failed would let
// an attacker decrypt (Manger, 2001).
func (o *oaep) decode(block []byte) (int, error) {
	size := len(o.labelHash)
	if len(block) < 2*size+2 {
		return 0, rsa.ErrDecryption
	}
	seed, db := block[1:1+size], block[1+size:]
	h := o.masks.get()
	defer o.masks.put(h)
	h.mask(seed, db)
	h.mask(db, seed)

	valid := subtle.ConstantTimeByteEq(block[0], 0) & subtle.ConstantTimeCompare(db[:size], o.labelHash)
	rest, searching, start := db[size:], 1, 0
	for i, b := range rest {
		isZero, isOne := subtle.ConstantTimeByteEq(b, 0), subtle.ConstantTimeByteEq(b, 1)
		start = subtle.ConstantTimeSelect(searching&isOne, i+1, start)
		valid &= searching ^ 1 | isZero | isOne
		searching &= isZero
	}
	if valid&^searching != 1 {
		clear(block)
		return 0, rsa.ErrDecryption
	}
	return copy(block, rest[start:]), nil
}
