package curve25519

import (
	"crypto"
	"crypto/sha512"
	"encoding/binary"

	"github.com/pkgpu/pkgpu/internal/arith/sha2"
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
	var parts []program.Operands
	for _, p := range preimages {
		digest := b.Scratch(sha512.Size / 4)
		digests = append(digests, digest)
		parts = append(parts, program.Operands{"digest": digest, "first": p.First, "second": p.Second, "message": p.Message.text, "bytes": p.Message.bytes})
	}
	blocks := 1 + (4*preimages[0].Message.text.Words+sha512.BlockSize/2)/sha512.BlockSize
	b.Add(program.Step{Kernel: b.kernels.sha512, Table: sha2.Table(crypto.SHA512), Cost: blocks * sha2.BlockCost(crypto.SHA512)}, parts...)
	return digests
}
