package schnorr

import (
	"context"
	"crypto/subtle"
	"encoding/binary"
	"errors"

	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// masks gives each item the 32 bytes that hide the key on its way into the nonce's hash.
//
// With auxiliary data a, that is BIP-340's hash_aux(a). By default it is hash_aux(seed) ⊕ index, for
// one random seed a call. That saves a hash for each item, and equal items still get different nonces.
// A seed that repeats, or is known, leaves the nonces as safe as BIP-340's are with a constant a.
type masks struct {
	aux    *batch.Batch // nil by default
	hedged [size]byte   // hash_aux(seed)
}

var errAuxLength = errors.New("the auxiliary data does not have 32 bytes")

// hedge sets the seed, and wipes it.
func (m *masks) hedge(seed []byte) (err error) {
	defer clear(seed)
	m.hedged, err = auxTag.hash(context.Background(), seed, nil, nil)
	return err
}

func (m *masks) check(i int) error {
	if m.aux != nil && len(m.aux.At(i)) != size {
		return errAuxLength
	}
	return nil
}

func (m *masks) at(i int) ([size]byte, error) {
	if m.aux != nil {
		return auxTag.hash(context.Background(), m.aux.At(i), nil, nil)
	}
	mask := m.hedged
	binary.BigEndian.PutUint64(mask[:], binary.BigEndian.Uint64(mask[:])^uint64(i))
	return mask, nil
}

// maskedKey fills t with item i's d ⊕ hash_aux(a).
func (o *signOperation) maskedKey(i int, t []byte) error {
	mask, err := o.masks.at(i)
	defer clear(mask[:])
	subtle.XORBytes(t, mask[:], o.keys.private(i))
	return err
}

// nonce fills k with item i's nonce k', whose point may have an odd y.
func (o *signOperation) nonce(i int, k []byte) error {
	var t [size]byte
	defer clear(t[:])
	if err := o.maskedKey(i, t[:]); err != nil {
		return err
	}
	rand, err := nonceTag.hash(o.ctx, t[:], o.keys.public(i), o.messages.At(i)) // rand = hash_nonce(t ‖ P ‖ m)
	defer clear(rand[:])

	var reduced scalar
	defer reduced.Zero()
	reduced.SetBytes(&rand) // k' = rand mod n
	reduced.PutBytesUnchecked(k)
	return err
}
