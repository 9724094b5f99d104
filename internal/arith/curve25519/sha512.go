package curve25519

import (
	"crypto/sha512"
	"encoding/binary"
	"math/big"
	"sync"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Message is each item's string, of a length of its own. The zero value is empty.
type Message struct{ text, bytes program.Num }

// Messages adds a message of at most `longest` bytes for each item.
func (b *Builder) Messages(longest int, at func(i int) []byte) Message {
	both := b.Input(4+4*program.Words(longest), func(i int, dst []byte) error {
		message := at(i)
		binary.BigEndian.PutUint32(dst, uint32(len(message)))
		Reverse(dst, message)
		return nil
	})
	return Message{text: both.Slice(0, both.Words-1), bytes: both.Slice(both.Words-1, both.Words)}
}

// Preimage is First ‖ Second ‖ Message. Any of them may be left out.
type Preimage struct {
	First, Second program.Num
	Message       Message
}

// Hash returns SHA-512 of one preimage, or of two side by side.
func (b *Builder) Hash(preimages ...Preimage) (digests []program.Num) {
	const blockCost = 6000
	var parts []program.Operands
	for _, p := range preimages {
		digest := b.Scratch(sha512.Size / 4)
		digests = append(digests, digest)
		parts = append(parts, program.Operands{"digest": digest, "first": p.First, "second": p.Second, "message": p.Message.text, "bytes": p.Message.bytes})
	}
	blocks := 1 + (4*preimages[0].Message.text.Words+sha512.BlockSize/2)/sha512.BlockSize
	b.Add(program.Step{Kernel: b.kernels.sha512, Table: hashConstants(), Cost: blocks * blockCost}, parts...)
	return digests
}

// hashConstants returns the table of wgsl/curve25519/sha512.wgsl. By FIPS 180-4, sections 5.3.5 and
// 4.2.3, its entries come from the square roots and then the cube roots of the first primes.
var hashConstants = sync.OnceValue(func() *program.Table {
	table := new(program.Table)
	addRoots := func(degree, count int) {
		for n := int64(2); count > 0; n++ {
			if big.NewInt(n).ProbablyPrime(0) {
				fraction := rootFraction(n, degree)
				table.Words, count = append(table.Words, uint32(fraction), uint32(fraction>>32)), count-1
			}
		}
	}
	for range program.MostParts {
		addRoots(2, kernel.Constant("curve25519/sha512", "STATE_DOUBLES"))
		addRoots(3, kernel.Constant("curve25519/sha512", "HASH_ROUNDS"))
	}
	return table
})

// rootFraction returns the first 64 bits after the point of a root of n. The root is below 8.
func rootFraction(n int64, degree int) uint64 {
	scaled := new(big.Int).Lsh(big.NewInt(n), uint(64*degree))
	root := new(big.Int)
	for bit := 64 + 2; bit >= 0; bit-- {
		if root.SetBit(root, bit, 1); new(big.Int).Exp(root, big.NewInt(int64(degree)), nil).Cmp(scaled) > 0 {
			root.SetBit(root, bit, 0)
		}
	}
	return root.Mod(root, powerOfTwo(64)).Uint64()
}
