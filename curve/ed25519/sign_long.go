package ed25519

import (
	"crypto/sha512"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Signing where the host hashes. It uploads the nonce, the device returns R, and the host computes S.

// commitOnDevice finishes a program that does only step 3, for keys with the public half A and messages of up to a length.
func (o *signOperation) commitOnDevice(b *curve25519.Builder, A program.Num, longest int) *program.Program {
	b.HostBytes = 3 * (longest + 2*sha512.BlockSize) // finish has three hashes
	r := b.Reduce(b.Input(2*sha512.Size, o.fillNonce).Halves())
	R := commit(b, r)
	b.Output, b.Take = b.Concatenate(R, R, r[0].Bytes(), A), o.finish
	return b.Program
}

// fillNonce is step 2. It writes the hash twice, and finish derives it anew.
func (o *signOperation) fillNonce(i int, dst []byte) error {
	var key secret
	var nonce digest
	defer key.wipe()
	defer clear(nonce[:])
	o.keys.get(&key, i, 0)
	err := o.hash(&nonce, key.prefix[:], nil, o.messages.At(i))
	curve25519.Reverse(dst[:sha512.Size], nonce[:])
	curve25519.Reverse(dst[sha512.Size:], nonce[:])
	return err
}

// finish does steps 4 to 6, from the output R ‖ R ‖ r ‖ A.
//
// The first copy takes r and A from the device, which has checked them, and the second from the key.
// That one derives its nonce last of all. So if the caller's key or message has changed at any time
// since the upload, the two do not agree.
func (o *signOperation) finish(i int, output, room []byte) (int, error) {
	var keys twins
	var sigs [2]signature
	var nonce [size]byte
	var r, k [2]edwards25519.Scalar
	defer func() {
		keys.wipe()
		clear(sigs[:])
		clear(nonce[:])
		clear(r[:])
	}()
	o.keys.get(&keys[0], i, 0)
	o.keys.get(&keys[1], i, 1)
	for n, dst := range [...]*[size]byte{&sigs[0].R, &sigs[1].R, &nonce, &keys[0].public} {
		curve25519.Reverse(dst[:], output[len(output)-(n+1)*size:][:size])
	}

	for twin := range sigs {
		if err := o.scalar(&k[twin], sigs[twin].R[:], keys[twin].public[:], o.messages.At(i)); err != nil { // step 4
			return 0, err
		}
	}
	if _, err := r[0].SetCanonicalBytes(nonce[:]); err != nil {
		return 0, program.ErrFault
	}
	if err := o.scalar(&r[1], keys[1].prefix[:], nil, o.messages.At(i)); err != nil { // step 2 again
		return 0, err
	}
	for twin := range sigs {
		sigs[twin].respond(&r[twin], &k[twin], &keys[twin])
	}
	return release(room, &sigs)
}
