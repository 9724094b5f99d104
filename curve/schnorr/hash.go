package schnorr

import (
	"context"
	"crypto/sha256"
	"encoding"
	"hash"
	"sync"
)

// BIP-340's tagged hashes:
//
//	hash_name(x) = SHA-256(SHA-256(name) ‖ SHA-256(name) ‖ x).

// tag is SHA-256's state after the first block, which depends on the name alone.
type tag []byte

var (
	auxTag       = newTag("BIP0340/aux")
	nonceTag     = newTag("BIP0340/nonce")
	challengeTag = newTag("BIP0340/challenge")
)

// resumable is what crypto/sha256 documents its hashes to be.
type resumable interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func newTag(name string) tag {
	half, sha := sha256.Sum256([]byte(name)), sha256.New().(resumable)
	sha.Write(half[:])
	sha.Write(half[:])
	state, _ := sha.MarshalBinary() // which never fails
	return state
}

// words returns the state's eight words. In the marshalled form they follow four bytes that name the hash.
func (t tag) words() []byte { return t[4:][:size] }

// hasher has buffers for what goes in and out, since all that an interface sees moves to the heap.
type hasher struct {
	sha  resumable
	head [2 * size]byte
	sum  [size]byte
}

var hashers = sync.Pool{New: func() any { return &hasher{sha: sha256.New().(resumable)} }}

// hash returns the tagged hash of first ‖ second ‖ message, where the first two have up to 32 bytes
// each. It fails only if ctx ends during a long message.
func (t tag) hash(ctx context.Context, first, second, message []byte) ([size]byte, error) {
	h := hashers.Get().(*hasher)
	defer hashers.Put(h)
	return h.hash(ctx, t, first, second, message)
}

func (h *hasher) hash(ctx context.Context, t tag, first, second, message []byte) (sum [size]byte, err error) {
	const piece = 1 << 20 // about a millisecond
	if err := h.sha.UnmarshalBinary(t); err != nil {
		return sum, err
	}
	defer h.wipe(t)
	h.sha.Write(append(append(h.head[:0], first...), second...))
	for ; len(message) > piece; message = message[piece:] {
		if err := ctx.Err(); err != nil {
			return sum, err
		}
		h.sha.Write(message[:piece])
	}
	h.sha.Write(message)
	return [size]byte(h.sha.Sum(h.sum[:0])), nil
}

// wipe loads a public state, which unlike Reset also overwrites the hash's own buffer.
func (h *hasher) wipe(t tag) {
	_ = h.sha.UnmarshalBinary(t)
	*h = hasher{sha: h.sha}
}

// challenge returns e = hash_challenge(r ‖ P ‖ m) mod n.
func challenge(ctx context.Context, r, public, message []byte) (e scalar, err error) {
	sum, err := challengeTag.hash(ctx, r, public, message)
	e.SetBytes(&sum)
	return e, err
}
