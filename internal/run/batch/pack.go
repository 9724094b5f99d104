package batch

import (
	"runtime"
	"sort"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// packGrain is the number of outputs that a core moves at a time.
const packGrain = 2048

// Copy returns the outputs so far.
func (r *Results) Copy() *Batch {
	offsets, out := r.offsets(), new(Batch)
	out.own(make([]byte, offsets[len(offsets)-1]))
	out.n, out.ends = r.Len(), r.ends(make([]int, r.Len()), offsets)
	parallel.Blocks(r.Len(), packGrain, func(lo, hi int) { r.join(out.Bytes()[out.start(lo):], out, lo, hi) })
	return out.evened()
}

// Pack returns the outputs, in the memory of the rooms. Only Err and AnyFailed work afterwards.
func (r *Results) Pack() Batch {
	if !r.unused.made.Load() && !r.AnyFailed() {
		return r.rooms
	}
	packed := &Batch{buffer: r.rooms.buffer, n: r.Len()}
	if r.rooms.size == 0 { // a call with verdicts alone
		return *packed
	}
	offsets, memory := r.offsets(), r.rooms.Bytes()
	packed.size, packed.ends = offsets[len(offsets)-1], r.ends(r.unused.all(r.Len()), offsets)

	// Each core moves one span of outputs down. Those that will lie in the rooms of earlier spans
	// wait in a copy until all have been read.
	cores := runtime.GOMAXPROCS(0)
	span, waiting := max(packGrain, (r.Len()+cores-1)/cores), make([][]byte, cores)
	parallel.Blocks(r.Len(), span, func(lo, hi int) {
		inside := lo + sort.Search(hi-lo, func(k int) bool { return packed.start(lo+k) >= r.rooms.start(lo) })
		waiting[lo/span] = make([]byte, packed.start(inside)-packed.start(lo))
		r.join(waiting[lo/span], packed, lo, inside)
		r.join(memory[packed.start(inside):], packed, inside, hi)
	})
	parallel.Blocks(r.Len(), span, func(lo, _ int) {
		copy(memory[packed.start(lo):], waiting[lo/span])
		clear(waiting[lo/span])
	})
	clear(memory[packed.size:])
	return *packed.evened()
}

// offsets returns where each grain of outputs begins once they lie end to end, and last their total.
func (r *Results) offsets() []int {
	return parallel.Offsets(r.Len(), packGrain, func(lo, hi int) (size int) {
		for i := lo; i < hi; i++ {
			size += len(r.Output(i))
		}
		return size
	})
}

// ends fills a list with where each output then ends, and returns it. It may be the list of unused bytes.
func (r *Results) ends(ends, offsets []int) []int {
	parallel.Blocks(r.Len(), packGrain, func(lo, hi int) {
		end := offsets[lo/packGrain]
		for i := lo; i < hi; i++ {
			end += len(r.Output(i))
			ends[i] = end
		}
	})
	return ends
}

// join writes the outputs lo..hi-1 end to end, at the lengths that they have in packed. dst may begin
// where the first of them does.
func (r *Results) join(dst []byte, packed *Batch, lo, hi int) {
	memory := r.rooms.Bytes()
	for i := lo; i < hi; i++ {
		dst = dst[copy(dst, memory[r.rooms.start(i):][:packed.ends[i]-packed.start(i)]):]
	}
}

// evened drops the list of ends if all items have one width.
func (b *Batch) evened() *Batch {
	if b.n > 0 && parallel.All(b.n, packGrain, func(i int) bool { return b.ends[i] == (i+1)*b.ends[0] }) {
		b.width, b.ends = b.ends[0], nil
	}
	return b
}

// start returns where item i begins.
func (b *Batch) start(i int) int {
	if len(b.ends) > 0 && i > 0 {
		return b.ends[i-1]
	}
	return i * b.width
}
