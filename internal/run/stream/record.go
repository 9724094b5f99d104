package stream

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The host's side of wgsl/stream/load.wgsl and seal.wgsl.

var (
	sealed     = uint32(kernel.Constant("stream/seal", "SEALED"))
	bothHalves = uint32(kernel.Constant(kernel.Prelude, "BOTH_HALVES"))

	errUnsealed   = fmt.Errorf("%w: the output is stale or damaged", program.ErrFault)
	errIncomplete = fmt.Errorf("%w: a step did not run to its end", program.ErrFault)
)

// blockSize is the number of bytes of records that a goroutine takes at a time. No record is
// longer than twice that.
const blockSize = 32 << 10

// blocks hold zeros.
var blocks = sync.Pool{New: func() any { return new([2 * blockSize]byte) }}

// grain returns how many items with records of a size a goroutine takes at a time.
func (r *running) grain(size int) int { return max(1, blockSize/max(size+r.Program.HostBytes, 4)) }

// fill writes a chunk's upload, and enters it in the ledger. Staging memory may be uncached, so
// records are built elsewhere and copied in one pass.
func (r *running) fill(c *chunk, upload []byte) {
	p := r.Program
	constants := upload[copy(upload, p.Uniforms):]
	records := constants[copy(constants, p.Constants):]
	c.ledger -= imprint(0, p.Constants)

	var total atomic.Uint32
	size := 4 * p.InputWords
	finish := r.crew.start(c, r.grain(size), func(lo, hi int) {
		pooled := blocks.Get().(*[2 * blockSize]byte)
		block := pooled[:(hi-lo)*size]
		defer func() {
			clear(block)
			blocks.Put(pooled)
		}()
		for k := lo; k < hi; k++ {
			i, record := c.items.At(k), block[(k-lo)*size:][:size]
			if err := p.FillRecord(i, record); err != nil { // the item runs as zeros, and is never taken
				clear(record)
				if r.Results != nil {
					r.Results.Fail(i, err)
				}
			}
		}
		total.Add(imprint(c.records+lo*p.InputWords, block))
		copy(records[lo*size:], block)
	})
	finish()
	c.ledger -= total.Load()
}

// take checks a chunk's output records, hands them to the program, and wipes them if they are secret.
// The rest of the crew begins while the caller is in meanwhile, if that is set.
func (r *running) take(c *chunk, records []byte, meanwhile func() error) error {
	var mu sync.Mutex
	var damage error
	var again, faulty []int
	size := 4 * c.outputWords()
	finish := r.crew.start(c, r.grain(size), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			i := c.items.At(k)
			output, failure, err := unseal(c, records, k)
			if err != nil {
				mu.Lock()
				damage = err
				mu.Unlock()
				return
			}
			if r.Results == nil || r.Results.Err(i) != nil {
				continue
			}
			if failure == nil {
				failure = r.deliver(i, output)
			}
			switch {
			case failure == nil:
			case errors.Is(failure, program.ErrAgain):
				mu.Lock()
				again = append(again, i)
				mu.Unlock()
			case errors.Is(failure, program.ErrFault):
				mu.Lock()
				faulty = append(faulty, i)
				mu.Unlock()
			default:
				r.Results.Fail(i, failure)
			}
		}
		if !r.Program.Public {
			clear(records[lo*size : hi*size])
		}
	})
	var err error
	if meanwhile != nil {
		err = parallel.Catch(meanwhile)
	}
	finish()
	if err := cmp.Or(err, damage); err != nil {
		return err
	}
	r.report.Again = append(r.report.Again, again...)
	r.report.Faulty = append(r.report.Faulty, faulty...)
	return nil
}

// deliver hands an item's output to the program, which may still fail it.
func (r *running) deliver(i int, output []byte) error {
	if r.Program.Take == nil {
		return nil
	}
	room := r.Results.Room(i)
	n, err := r.Program.Take(i, output, room)
	if err == nil {
		r.Results.Succeed(i, len(room)-n)
	}
	return err
}

// unseal returns the output or the failure in a chunk's k-th record. It is an error if the record
// is not one that this chunk's seal wrote in this place, after all the steps.
func unseal(c *chunk, records []byte, k int) (output []byte, failure, err error) {
	words := c.outputWords()
	record := records[4*k*words:][:4*words]
	output = record[:4*(words-recordTail)]
	status, checksum := word(record, words-2)^sealed, word(record, words-1)
	bit := status & 0xffff

	switch {
	case checksum != c.sealStamp+imprint(c.outputs+k*words, record[:len(record)-4]):
		return nil, nil, errUnsealed
	case status != bit*bothHalves:
		return nil, nil, errUnbalanced
	case bit == 0:
		return output, nil, nil
	case bit&uint32(program.Incomplete) != 0:
		return nil, nil, errIncomplete
	case bits.Len32(bit) > len(c.program.Failures):
		return nil, nil, errUnbalanced
	}
	return nil, c.program.Failures[bits.TrailingZeros32(bit)], nil
}
