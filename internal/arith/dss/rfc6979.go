package dss

import (
	"crypto"
	"crypto/subtle"
	"hash"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/sha2"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Deterministic returns the nonces of RFC 6979 for each item's key and digest, with the hash h.
func (n Order) Deterministic(h crypto.Hash, key, digest func(i int) []byte) Nonces {
	generators := sync.Pool{New: func() any { return &generator{hash: h.New()} }}
	nonces := Nonces{Given: func(i int, dst []byte) {
		g := generators.Get().(*generator)
		g.nonce(dst, n, key(i), digest(i))
		g.wipe()
		generators.Put(g)
	}}
	if sha2.Has(h) {
		nonces.KernelHash = h
	}
	return nonces
}

// The most bytes in a digest, in a hash's block, and in an order.
const (
	maxDigest = 64
	maxBlock  = 144
	maxOrder  = 66
)

// hashedForANonce is about the bytes that a nonce takes: five HMACs of at least four blocks.
const hashedForANonce = 5 * 4 * maxBlock

// generator is RFC 6979's HMAC_DRBG. It has its own HMAC, since crypto/hmac allocates for every
// key, and cannot be wiped.
type generator struct {
	hash        hash.Hash
	k, v, inner [maxDigest]byte
	pad         [maxBlock]byte
	marker      [1]byte
	material    [2 * maxOrder]byte
	t           [maxOrder + maxDigest]byte
}

// wipe leaves a block of zeros in the hash, which Reset alone does not overwrite.
func (g *generator) wipe() {
	*g = generator{hash: g.hash}
	g.hash.Reset()
	g.hash.Write(g.pad[:g.hash.BlockSize()-1])
}

// mac sets dst = HMAC_K(V ‖ more), by RFC 2104.
func (g *generator) mac(dst []byte, more ...[]byte) {
	size := g.hash.Size()
	begin := func(filler byte) {
		pad := g.pad[:g.hash.BlockSize()]
		for i := range pad {
			pad[i] = filler
		}
		subtle.XORBytes(pad, pad, g.k[:size])
		g.hash.Reset()
		g.hash.Write(pad)
	}
	begin(0x36)
	g.hash.Write(g.v[:size])
	for _, part := range more {
		g.hash.Write(part)
	}
	inner := g.hash.Sum(g.inner[:0])
	begin(0x5c)
	g.hash.Write(inner)
	g.hash.Sum(dst[:0])
}

// rekey sets K = HMAC_K(V ‖ marker ‖ material), and then V = HMAC_K(V).
func (g *generator) rekey(marker byte, material []byte) {
	g.marker[0] = marker
	g.mac(g.k[:], g.marker[:], material)
	g.mac(g.v[:])
}

// nonce follows the steps of section 3.2. The generator starts wiped.
func (g *generator) nonce(k []byte, n Order, key, digest []byte) {
	// material = int2octets(x) ‖ bits2octets(h1)
	material, size := g.material[:2*len(n)], g.hash.Size()
	program.Align(material[:len(n)], key)
	n.Truncate(material[len(n):], digest)
	n.reduceOnce(material[len(n):])

	for i := range size { // b: V = 01 01 ... 01, and c: K = 00 00 ... 00
		g.v[i] = 1
	}
	g.rekey(0, material) // d and e
	g.rekey(1, material) // f and g
	for {
		t := g.t[:0] // h.1
		for len(t) < len(n) {
			g.mac(g.v[:]) // h.2: V = HMAC_K(V), and T = T ‖ V
			t = append(t, g.v[:size]...)
		}
		n.Truncate(k, t) // h.3: k = bits2int(T), if that is in range
		if n.Holds(k) {
			return
		}
		g.rekey(0, nil)
	}
}

// reduceOnce sets x = x mod n, for an x below 2n with as many bytes as n.
func (n Order) reduceOnce(x []byte) {
	var difference [maxOrder]byte
	borrow := 0
	for i := len(x) - 1; i >= 0; i-- {
		d := int(x[i]) - int(n[i]) - borrow
		difference[i], borrow = byte(d), d>>8&1
	}
	subtle.ConstantTimeCopy(1-borrow, x, difference[:len(x)])
}
