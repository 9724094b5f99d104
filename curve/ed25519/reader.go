package ed25519

import (
	"context"
	"crypto/ed25519"
	"crypto/sha512"
	"errors"
	"hash"
	"io"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// Messages that do not fit in memory. Hashing is nearly all of the work, so none goes to a GPU.

var errChanged = errors.New("the message changed while it was signed, or the computation was faulty")

// SignReader returns the Ed25519 signature of all that a reader holds, such as a large file. It works
// on the CPU, and reads the message twice from its start. If the two readings differ it fails, since
// that signature would give the key away.
func (k *Key) SignReader(ctx context.Context, message io.ReadSeeker) ([]byte, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	if err := call.Handle(k.dev).Check(); err != nil {
		return nil, err
	}
	keys := *k.private.Reveal()
	var sigs [2]signature
	var r, challenge [2]edwards25519.Scalar
	defer func() {
		keys.wipe()
		clear(sigs[:])
		clear(r[:])
	}()
	fromStart := func(hashes ...streamedHash) error {
		if _, err := message.Seek(0, io.SeekStart); err != nil {
			return err
		}
		return hashStream(ctx, message, hashes...)
	}

	// The steps of signOperation, and its two copies. The second derives its nonce last, from the
	// very bytes that the challenges have had.
	if err := fromStart(beginHash(&r[0], keys[0].prefix[:])); err != nil { // step 2
		return nil, err
	}
	copy(sigs[0].R[:], new(edwards25519.Point).ScalarBaseMult(&r[0]).Bytes()) // step 3
	if err := fromStart(
		beginHash(&challenge[0], sigs[0].R[:], keys[0].public[:]), // step 4
		beginHash(&challenge[1], sigs[0].R[:], keys[1].public[:]),
		beginHash(&r[1], keys[1].prefix[:]), // step 2 again
	); err != nil {
		return nil, err
	}
	copy(sigs[1].R[:], new(edwards25519.Point).ScalarBaseMult(&r[1]).Bytes())
	for twin := range sigs {
		sigs[twin].respond(&r[twin], &challenge[twin], &keys[twin]) // step 5
	}
	sig := make([]byte, ed25519.SignatureSize)
	if _, err := release(sig, &sigs); err != nil { // step 6
		return nil, errChanged
	}
	return sig, nil
}

// VerifyReader is [VerifyEach] for one Ed25519 signature of all that is left in a reader. It works on the CPU.
func VerifyReader(ctx context.Context, publicKey ed25519.PublicKey, message io.Reader, sig []byte) error {
	var S, k edwards25519.Scalar
	minusA := opposite(publicKey)
	if minusA == nil {
		return ErrPublicKey
	}
	if len(sig) != ed25519.SignatureSize {
		return ErrSignature
	}
	if _, err := S.SetCanonicalBytes(sig[size:]); err != nil { // step 1
		return ErrSignature
	}
	if err := hashStream(ctx, message, beginHash(&k, sig[:size], publicKey)); err != nil { // step 2
		return err
	}
	if !(verifyShape{}).accepts(new(edwards25519.Point).VarTimeDoubleScalarBaseMult(&k, minusA, &S), sig[:size]) { // step 3
		return ErrSignature
	}
	return nil
}

// streamedHash is a SHA-512 that waits for the message, and the scalar that it is to become.
type streamedHash struct {
	state hash.Hash
	dst   *edwards25519.Scalar
}

func beginHash(dst *edwards25519.Scalar, parts ...[]byte) streamedHash {
	h := streamedHash{sha512.New(), dst}
	for _, part := range parts {
		h.state.Write(part)
	}
	return h
}

// hashStream gives each piece of a message to the hashes, in their order, and then reduces them modulo L.
func hashStream(ctx context.Context, message io.Reader, hashes ...streamedHash) error {
	piece := make([]byte, 32<<10)
	for ended := false; !ended; {
		n, err := message.Read(piece)
		if ended = err == io.EOF; err != nil && !ended { // an error that wraps EOF has cut the message short
			return err
		}
		if ctx.Err() != nil {
			return batch.OfWholeCall(context.Cause(ctx))
		}
		for _, h := range hashes {
			h.state.Write(piece[:n])
		}
	}
	var wide digest
	defer clear(wide[:])
	for _, h := range hashes {
		_, _ = h.dst.SetUniformBytes(h.state.Sum(wide[:0])) // it fails only for another length
	}
	return nil
}
