package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/pkgpu/pkgpu/internal/run/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The host's side of wgsl/runner/load.wgsl and seal.wgsl.

const (
	sealed     = 0x5ea10000
	incomplete = 0x8000
	blockSize  = 32 << 10 // bytes of records that a goroutine takes at a time
)

var (
	errUnsealed   = fmt.Errorf("%w: the output is stale or damaged", program.ErrFault)
	errIncomplete = fmt.Errorf("%w: a step did not run to its end", program.ErrFault)
)

func absorb(sum, value uint32) uint32 { return bits.RotateLeft32((sum^value)*0x9e3779b1, 13) }

func wordBytes(words []uint32) []byte {
	out := make([]byte, 0, 4*len(words))
	for _, w := range words {
		out = binary.LittleEndian.AppendUint32(out, w)
	}
	return out
}

var blocks = sync.Pool{New: func() any { return new([2 * blockSize]byte) }}

// fill writes a chunk's input records. Staging memory may be uncached, so they are built
// elsewhere and copied in one pass. An item that is refused runs as zeros, and is never taken.
func (s *stream) fill(c *chunk, records []byte) {
	size := 4 * s.job.InputWords
	if size == 0 {
		return
	}
	parallel.Blocks(c.count, max(1, blockSize/size), func(lo, hi int) {
		pooled := blocks.Get().(*[2 * blockSize]byte)
		block := pooled[:(hi-lo)*size]
		for k := lo; k < hi; k++ {
			i, record := s.item(c.first+k), block[(k-lo)*size:][:size]
			for _, f := range s.job.Fields { // the first field ends the record, which load reverses
				if err := f.Fill(i, record[size-4*(f.First+f.Words):size-4*f.First]); err != nil {
					s.fail(i, err)
					clear(record)
					break
				}
			}
		}
		copy(records[lo*size:], block)
		clear(block)
		blocks.Put(pooled)
	})
}

// take checks a chunk's output records and hands them to the job.
func (s *stream) take(c *chunk, records []byte) error {
	size := 4 * c.outputWords
	var mu sync.Mutex
	var damaged error
	var again, faulty []int
	parallel.Blocks(c.count, max(1, blockSize/size), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			i := s.item(c.first + k)
			output, flags, broken := unseal(records[k*size:][:size], absorb(c.seal, uint32(k)), len(s.job.Flags))
			var err error
			switch {
			case broken != nil || s.timed || s.results.Err(i) != nil:
			case flags != 0:
				err = s.job.Flags[bits.TrailingZeros32(flags)]
			default:
				err = s.job.Take(i, output)
			}
			if err == nil && broken == nil {
				continue
			}
			mu.Lock()
			switch {
			case broken != nil:
				damaged = broken
			case errors.Is(err, program.ErrAgain):
				again = append(again, i)
			case errors.Is(err, program.ErrFault):
				faulty = append(faulty, i)
			default:
				s.fail(i, err)
			}
			mu.Unlock()
		}
	})
	if damaged == nil {
		s.again, s.faulty = append(s.again, again...), append(s.faulty, faulty...)
	}
	return damaged
}

func (s *stream) fail(i int, err error) {
	if !s.timed {
		s.results.Fail(i, err)
	}
}

// unseal checks one record against the seed of its checksum.
func unseal(record []byte, sum uint32, flagCount int) (output []byte, flags uint32, err error) {
	end := len(record) - 4
	for rest := record[:end]; len(rest) >= 4; rest = rest[4:] {
		sum = absorb(sum, binary.LittleEndian.Uint32(rest))
	}
	flags = binary.LittleEndian.Uint32(record[end-4:]) ^ sealed
	switch {
	case sum != binary.LittleEndian.Uint32(record[end:]) || (flags&^incomplete)>>flagCount != 0:
		return nil, 0, errUnsealed
	case flags&incomplete != 0:
		return nil, 0, errIncomplete
	}
	return record[:end-4], flags, nil
}
