package stream

import "encoding/binary"

// imprint returns the sum of the imprints of little-endian words, of which the first has the address at.
// Every uploaded and downloaded word passes through here.
func imprint(at int, words []byte) uint32 {
	sum, done := imprintInBulk(at, words)
	return sum + imprintInGo(at+done/4, words[done:])
}

func imprintInGo(at int, words []byte) (sum uint32) {
	weight := uint32(2*at + 1)
	// Four words share a multiplication:
	// a·w + b·(w + 2) + c·(w + 4) + d·(w + 6) = (a + b + c + d)·w + 2(b + 2c + 3d).
	for ; len(words) >= 16; words = words[16:] {
		ab, cd := mixPair(binary.LittleEndian.Uint64(words)), mixPair(binary.LittleEndian.Uint64(words[8:]))
		a, b, c, d := uint32(ab), uint32(ab>>32), uint32(cd), uint32(cd>>32)
		sum += (a+b+c+d)*weight + 2*(b+2*c+3*d)
		weight += 8
	}
	for ; len(words) >= 4; words = words[4:] {
		value := binary.LittleEndian.Uint32(words)
		sum += (value ^ value>>16) * weight
		weight += 2
	}
	return sum
}

// mixPair returns value ^ value>>16 for each of two words.
func mixPair(pair uint64) uint64 { return pair ^ pair>>16&0x0000ffff_0000ffff }
