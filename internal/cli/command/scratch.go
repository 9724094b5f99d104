package command

import (
	"hash"

	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// scratch is what one goroutine parses many rows with, so that a row allocates next to nothing.
type scratch struct {
	rows.Finisher
	hashers map[hashName]hash.Hash
	message []byte // the latest row's
	spare   []byte // for operands
}

// operand returns an empty slice with room for n bytes, which stays the row's own.
func (s *scratch) operand(n int) []byte {
	const manyOperands = 16 << 10
	if n > len(s.spare) {
		s.spare = make([]byte, max(n, manyOperands))
	}
	room := s.spare[:0:n]
	s.spare = s.spare[n:]
	return room
}

// hasher returns a hash in its first state.
func (s *scratch) hasher(h hashName) hash.Hash {
	hasher := s.hashers[h]
	if hasher == nil {
		hasher = h.New()
		s.hashers[h] = hasher
	}
	hasher.Reset()
	return hasher
}
