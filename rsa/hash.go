package rsa

import (
	"crypto"
	"crypto/subtle"
	"encoding/binary"
	"hash"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
)

// hasher is a hash with the memory that padding needs, so that an item allocates nothing.
type hasher struct {
	hash.Hash
	digest  [64]byte
	counter [4]byte
	scratch [modexp.MaxBits / 8]byte
}

// hashPool holds the hashers of one call.
type hashPool struct {
	sync.Pool
	size int // of a digest
}

func poolFor(h crypto.Hash) (*hashPool, error) {
	if err := call.CheckHash(h); err != nil {
		return nil, err
	}
	return &hashPool{Pool: sync.Pool{New: func() any { return &hasher{Hash: h.New()} }}, size: h.Size()}, nil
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

// mask XORs data with MGF1(seed) = Hash(seed ‖ 0) ‖ Hash(seed ‖ 1) ‖ …, of RFC 8017, appendix B.2.1.
func (h *hasher) mask(data, seed []byte) {
	for counter := uint32(0); len(data) > 0; counter++ {
		binary.BigEndian.PutUint32(h.counter[:], counter)
		masked := subtle.XORBytes(data, data, h.sum(seed, h.counter[:]))
		data = data[masked:]
	}
}
