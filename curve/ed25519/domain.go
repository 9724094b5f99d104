package ed25519

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/sha512"
	"fmt"
	"math"
	"slices"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/call"
)

// domain tells Ed25519, Ed25519ctx and Ed25519ph apart. The zero value is Ed25519.
type domain struct {
	prehash crypto.Hash // that made the messages, or 0
	context string
}

func domainOf(opts crypto.SignerOpts) (d domain, err error) {
	if own, ok := opts.(*ed25519.Options); ok && own != nil {
		d = domain{prehash: own.Hash, context: own.Context}
	} else if d.prehash, err = call.ForeignHash("Ed25519", opts); err != nil {
		return domain{}, err
	}
	switch {
	case d.prehash != 0 && d.prehash != crypto.SHA512:
		return domain{}, fmt.Errorf("the options' hash is %v, but Ed25519 takes whole messages with the hash 0, or digests of SHA-512", d.prehash)
	case len(d.context) > math.MaxUint8:
		return domain{}, fmt.Errorf("the options' context has %d bytes, but may have at most %d", len(d.context), math.MaxUint8)
	}
	return d, nil
}

// hasher makes the hashes of one call on the host.
type hasher struct {
	domain
	// dom2 begins every hash: RFC 8032, section 2. It is empty for Ed25519.
	dom2 []byte
	// ctx ends the work on a long message.
	ctx context.Context
}

func (d domain) hasher(ctx context.Context) hasher {
	h := hasher{domain: d, ctx: ctx}
	if d != (domain{}) {
		var phflag byte
		if d.prehash != 0 {
			phflag = 1
		}
		h.dom2 = slices.Concat([]byte("SigEd25519 no Ed25519 collisions"), []byte{phflag, byte(len(d.context))}, []byte(d.context))
	}
	return h
}

// digest is the output of SHA-512.
type digest [sha512.Size]byte

// hash sets dst to SHA-512(dom2 ‖ first ‖ second ‖ message). It fails only if the call has ended.
func (h *hasher) hash(dst *digest, first, second, message []byte) error {
	const piece = 1 << 20
	state := sha512.New()
	state.Write(h.dom2)
	state.Write(first)
	state.Write(second)
	for ; len(message) > piece; message = message[piece:] {
		if err := context.Cause(h.ctx); err != nil {
			return err
		}
		state.Write(message[:piece])
	}
	state.Write(message)
	state.Sum(dst[:0])
	return nil
}

// scalar sets dst to that hash modulo the order L.
func (h *hasher) scalar(dst *edwards25519.Scalar, first, second, message []byte) error {
	var wide digest
	defer clear(wide[:])
	if err := h.hash(&wide, first, second, message); err != nil {
		return err
	}
	_, err := dst.SetUniformBytes(wide[:])
	return err
}
