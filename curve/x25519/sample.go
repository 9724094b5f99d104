package x25519

import (
	"bytes"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public.

const typicalItems = 3

func (s shape) Typical() program.Sample { return s.sample(typicalItems) }

func (s shape) Samples() []program.Sample {
	return []program.Sample{s.sample(2*typicalItems, edgeCases()...)}
}

// edgeCases returns keys with their peers: the ends of both ranges, and points of low order.
func edgeCases() [][2][]byte {
	zeros, ones, key := make([]byte, size), bytes.Repeat([]byte{0xff}, size), program.SampleBytes(0, size)
	besideP := func(offset int) []byte { // p = 2^255 - 19
		u := bytes.Clone(ones)
		u[0], u[size-1] = byte(0x100-19+offset), 0x7f
		return u
	}
	return [][2][]byte{{zeros, ones}, {ones, besideP(-2)}, {key, besideP(baseU)},
		{key, zeros}, {key, besideP(-1)}, {key, besideP(0)}, {key, besideP(1)}}
}

// sample has some ordinary items, about half of them on the twist, and then more.
func (s shape) sample(ordinary int, more ...[2][]byte) program.Sample {
	o := &operation{shape: s, keys: new(batch.Batch), peers: new(batch.Batch)}
	for i := range ordinary {
		o.keys.Append(program.SampleBytes(1+i, size))
		o.peers.Append(program.SampleBytes(100+i, size))
	}
	for _, item := range more {
		o.keys.Append(item[0])
		o.peers.Append(item[1])
	}
	return call.Sample(o, s, o.keys.Len())
}
