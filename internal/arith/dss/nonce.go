package dss

import (
	"bytes"
	"crypto"
	"crypto/hmac"
	"crypto/rand"
	_ "crypto/sha1" // the hashes that work without an import by the caller
	"crypto/sha256"
	_ "crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// SeedSize is the number of fresh random bytes behind a call's hedged nonces.
const SeedSize = 32

// NewSeed returns such bytes.
func NewSeed() []byte {
	seed := make([]byte, SeedSize)
	_, _ = rand.Read(seed)
	return seed
}

// HedgedSize returns the length of a hedged nonce before its reduction: whole SHA-256 blocks,
// at least 64 bits more than the order, which leaves a bias below 2^-64.
func (n Order) HedgedSize() int { return (n.Bits() + 64 + 255) / 256 * sha256.Size }

// Hedged returns the unreduced nonce of wgsl/curve/nonce.wgsl, for the truncated digest z.
// A repeated seed repeats a nonce only for the same key, digest and index, which is harmless.
func (n Order) Hedged(seed, key []byte, index int, z []byte) []byte {
	size := 4 * program.Words(len(n))
	message := make([]byte, 4+SeedSize+size+8+size)
	defer clear(message)
	rest := message[4+copy(message[4:], seed):]
	program.Align(rest[:size], key)
	binary.BigEndian.PutUint64(rest[size:], uint64(index))
	program.Align(rest[size+8:], z)
	nonce := make([]byte, 0, n.HedgedSize())
	for counter := uint32(1); len(nonce) < cap(nonce); counter++ {
		binary.BigEndian.PutUint32(message, counter)
		block := sha256.Sum256(message)
		nonce = append(nonce, block[:]...)
	}
	return nonce
}

// Deterministic returns the nonce of RFC 6979, section 3.2. m is the order.
func (n Order) Deterministic(h crypto.Hash, m *bigmod.Modulus, key, digest []byte) []byte {
	input := make([]byte, 2*len(n)) // int2octets(key) ‖ bits2octets(digest)
	defer clear(input)
	program.Align(input[:len(n)], key)
	n.Truncate(input[len(n):], digest)
	copy(input[len(n):], nat.Reduce(input[len(n):], m).Bytes(m))

	mac, v := hmac.New(h.New, make([]byte, h.Size())), bytes.Repeat([]byte{1}, h.Size())
	sum := func(parts ...[]byte) []byte {
		mac.Reset()
		for _, part := range parts {
			mac.Write(part)
		}
		return mac.Sum(nil)
	}
	rekey := func(marker byte, data []byte) {
		mac = hmac.New(h.New, sum(v, []byte{marker}, data))
		v = sum(v)
	}
	rekey(0, input)
	rekey(1, input)
	for nonce := make([]byte, len(n)); ; rekey(0, nil) {
		var stream []byte
		for len(stream) < len(n) {
			v = sum(v)
			stream = append(stream, v...)
		}
		n.Truncate(nonce, stream)
		if clear(stream); n.Holds(nonce) {
			return nonce
		}
	}
}

// CheckHash fails if deterministic nonces are asked for without a hash to derive them with.
func CheckHash(h crypto.Hash, deterministic bool) error {
	if (deterministic || h != 0) && (h == 0 || h >= crypto.BLAKE2b_512+1 || deterministic && !h.Available()) {
		return fmt.Errorf("the options' hash (%v) is unknown or not imported; RFC 6979 needs the one that made the digests", h)
	}
	return nil
}

// CheckDigest fails if the digest is empty or, unless h is 0, cannot have come from h.
func CheckDigest(h crypto.Hash, digest []byte) error {
	switch {
	case len(digest) == 0:
		return errEmptyDigest
	case h != 0 && len(digest) != h.Size():
		return fmt.Errorf("the digest has %d bytes, but %v gives %d", len(digest), h, h.Size())
	}
	return nil
}

var errEmptyDigest = errors.New("the digest is empty")
