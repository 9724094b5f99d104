package dss

import (
	"crypto"
	"crypto/sha256"
	"encoding/binary"

	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/host/random"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Nonces says where a call's nonces come from.
type Nonces struct {
	// Given, if set, writes item i's nonce to dst, which is as long as the order. Such nonces are
	// deterministic, so each signature must be verified before its release.
	Given func(i int, dst []byte)
	// KernelHash is set if Given is RFC 6979 with that hash, and a program can derive it itself.
	KernelHash crypto.Hash
	// Seed otherwise returns the randomness for hedged nonces: those of one program, or of one
	// item on the CPU.
	Seed func() []byte
}

// SeedSize is the number of bytes in such a seed.
const SeedSize = 32

// Hedged draws its seeds from crypto/rand.
var Hedged = Nonces{Seed: func() []byte {
	seed := make([]byte, SeedSize)
	random.Read(seed)
	return seed
}}

// SampleNonces returns given or hedged nonces that are always the same, for samples.
func (n Order) SampleNonces(given bool) Nonces {
	if given {
		return Nonces{Given: func(i int, dst []byte) { copy(dst[1:], program.SampleBytes(i+1000, len(n))) }}
	}
	return Nonces{Seed: func() []byte { return program.SampleBytes(0, SeedSize) }}
}

const indexSize = 8

// hedgedSize returns the length of a hedged nonce before its reduction: whole SHA-256 blocks,
// at least 64 bits more than the order, which leaves a bias below 2^-64.
func (n Order) hedgedSize() int { return (n.Bits() + 64 + 255) / 256 * sha256.Size }

// OnHost returns item i's nonce, not yet reduced, for a key and the truncated digest z.
//
// A hedged one is that of wgsl/dss/nonce.wgsl. A repeated seed repeats a nonce only for the same
// key, digest and index, which is harmless.
func (s Nonces) OnHost(n Order, i int, key, z []byte) []byte {
	if s.Given != nil {
		nonce := make([]byte, len(n))
		s.Given(i, nonce)
		return nonce
	}
	seed, size := s.Seed(), 4*program.Words(len(n))
	defer clear(seed)

	// message = counter ‖ seed ‖ key ‖ index ‖ digest
	message := make([]byte, 4+SeedSize+size+indexSize+size)
	defer clear(message)
	copy(message[4:], seed)
	rest := message[4+SeedSize:]
	program.Align(rest[:size], key)
	binary.BigEndian.PutUint64(rest[size:], uint64(i))
	program.Align(rest[size+indexSize:], z)

	nonce := make([]byte, 0, n.hedgedSize())
	for counter := uint32(1); len(nonce) < cap(nonce); counter++ {
		binary.BigEndian.PutUint32(message, counter)
		block := sha256.Sum256(message)
		nonce = append(nonce, block[:]...)
	}
	return nonce
}

// PairOnHost returns item i's nonce modulo the order, once for computing r and once for s. A given
// nonce is derived twice, for the reason at OnDevice.
func (s Nonces) PairOnHost(n Order, order *ring.Ring, i int, key, z []byte) (forR, forS []byte) {
	derive := func() []byte {
		nonce := s.OnHost(n, i, key, z)
		defer clear(nonce)
		return order.Reduce(nonce)
	}
	forR = derive()
	if s.Given == nil {
		return forR, forR
	}
	return forR, derive()
}

var nonceKernel = kernel.New(kernel.Recipe{Name: "nonce", File: "dss/nonce"})

// OnDevice adds each item's nonce to a program, once for computing r and once for s. The order,
// the key and the truncated digest z are already in it.
//
// A given nonce is derived twice, and the two copies never meet. If a fault changed a single copy
// before its first use, the signature would be valid, with a nonce close to the right one; that
// and the right signature give away the key. With two copies the signature fails its verification.
func (s Nonces) OnDevice(b *words.Builder, n Order, order, key, z program.Num) (forR, forS program.Num) {
	if s.KernelHash != 0 {
		return n.deterministicOnDevice(b, s.KernelHash, order, key, z)
	}
	if s.Given != nil {
		size := 4 * program.Words(len(n))
		b.HostBytes += 2 * hashedForANonce
		return b.Input(2*size, func(i int, dst []byte) error {
			s.Given(i, dst[size-len(n):size])
			s.Given(i, dst[2*size-len(n):])
			return nil
		}).Halves()
	}

	const costPerWord = 800
	seed := s.Seed()
	defer clear(seed)
	index := b.Input(indexSize, func(i int, dst []byte) error {
		binary.BigEndian.PutUint64(dst, uint64(i))
		return nil
	})
	wide := b.Scratch(n.hedgedSize() / 4)
	b.Add(program.Step{Kernel: nonceKernel, Cost: costPerWord * wide.Words},
		program.Operands{"nonce": wide, "seed": b.Constant(seed), "key": key, "index": index, "digest": z})
	k := b.Remainder(wide, order)
	return k, k
}
