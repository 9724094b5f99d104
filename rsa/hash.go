package rsa

import (
	"crypto"
	_ "crypto/sha1" // the hashes that work without an import by the caller
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"hash"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
)

// hasher is a hash with the memory that padding needs, so that an item allocates nothing.
type hasher struct {
	hash.Hash
	digest  [64]byte
	counter [4]byte
	scratch [modexp.MaxBits / 8]byte
}

type hashPool struct{ sync.Pool }

func poolFor(h crypto.Hash) (*hashPool, error) {
	if !h.Available() {
		return nil, fmt.Errorf("the hash %v is unknown, or its package is not imported", h)
	}
	return &hashPool{sync.Pool{New: func() any { return &hasher{Hash: h.New()} }}}, nil
}

func (p *hashPool) get() *hasher { return p.Get().(*hasher) }

func (p *hashPool) put(h *hasher) {
	clear(h.digest[:])
	p.Put(h)
}

// sum returns the hash of the parts, valid until the next call.
func (h *hasher) sum(parts ...[]byte) []byte {
	h.Reset()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(h.digest[:0])
}

// mask XORs data with MGF1 of seed.
func (h *hasher) mask(data, seed []byte) {
	for counter := uint32(0); len(data) > 0; counter++ {
		binary.BigEndian.PutUint32(h.counter[:], counter)
		data = data[subtle.XORBytes(data, data, h.sum(seed, h.counter[:])):]
	}
}
