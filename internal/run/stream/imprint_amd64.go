//go:build !purego

package stream

import "golang.org/x/sys/cpu"

// imprintInBulk returns the imprint of as many leading bytes as fill vector registers, and their number.
func imprintInBulk(at int, words []byte) (sum uint32, done int) {
	const vector = 32 // bytes
	if !cpu.X86.HasAVX2 || len(words) < vector {
		return 0, 0
	}
	done = len(words) / vector * vector
	return imprintInAssembly(uint32(2*at+1), words[:done]), done
}

//go:noescape
func imprintInAssembly(weight uint32, words []byte) uint32
