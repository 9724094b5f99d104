package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// cpuShare returns how many of a task's remaining items the CPU should take next, and their counter.
// The roster is nil while no adapter works.
func (e *Engine) cpuShare(t program.Task, r *roster, remaining int) (int, *int64) {
	const (
		roundTrip = 500 * time.Microsecond // no GPU answers much sooner
		loneItem  = 4 * time.Millisecond   // a single item is worth a compile only above this
		// How often to look whether a compile has ended, and whether an adapter or its timings have changed.
		compiling, lost = 10 * time.Millisecond, 100 * time.Millisecond
	)
	cores, pace := runtime.GOMAXPROCS(0), e.cpuPace(t.Shape)
	each := pace.each()
	if each == 0 || pace.isDoubtful() && remaining == t.Items.Len() { // the first items show what the CPU can do
		return min(remaining, cores), &e.stats.CPUSmall
	}
	block := func(length time.Duration) int { return min(remaining, cores*int(length/each+1)) }
	onCPU := each * time.Duration((remaining+cores-1)/cores)
	if onCPU < roundTrip || remaining == 1 && onCPU < loneItem {
		return remaining, &e.stats.CPUSmall
	}
	switch {
	case r == nil && e.expectsAdapter():
		e.noteDemand(min(onCPU, max(compiling, each)))
		return block(compiling), &e.stats.CPUCompiling
	case r == nil && e.Link() == nil:
		return block(lost), &e.stats.CPUDevice
	case r == nil:
		return block(lost), &e.stats.CPUFault
	}
	switch onGPU, err := r.choose(remaining); {
	case err != nil:
		return block(lost), &e.stats.CPUFault
	case !onGPU.ready:
		return block(compiling), &e.stats.CPUCompiling
	case onCPU < onGPU.time:
		if remaining == t.Items.Len() {
			r.noteUse()
		}
		r.noteCeded(onCPU)
		return block(lost), &e.stats.CPUSmall
	}
	return 0, nil
}

// Calls share the cores in turns, first come first served. Left to Go's scheduler, each would put a
// goroutine on every core, and a small or cancelled call would wait 10 ms for each of those. Calls
// of a few quick items have a line of their own.
const (
	coreTurn  = 5 * time.Millisecond
	fewItems  = 32
	quickItem = 4 * coreTurn
)

// line has an element for each call that has a turn on a core.
type line chan struct{}

func newLine() line { return make(line, runtime.GOMAXPROCS(0)) }

// onCPU computes some of a task's items on all cores.
func (e *Engine) onCPU(ctx context.Context, t program.Task, items batch.Items, results *batch.Results, counter *int64) error {
	const (
		blocksPerCore = 8 // so that the cores end together
		largestBlock  = 64
	)
	cores, pace, n := runtime.GOMAXPROCS(0), e.cpuPace(t.Shape), items.Len()
	if pace.isDoubtful() && n > fewItems { // the first items show how many fit in a turn
		var first batch.Items
		first, items = items.Cut(min(cores, n))
		e.inBlocks(ctx, t, first, 1, results)
	}
	inTurn := int(coreTurn / (pace.each() + 1))
	e.inBlocks(ctx, t, items, max(1, min(largestBlock, inTurn, n/(blocksPerCore*cores))), results)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	e.count(counter, n)
	traceOf(ctx).note(program.Variant{Method: "cpu"}, nil, n)
	return nil
}

// inBlocks computes items, a block of them in each turn on a core, until they or ctx end.
func (e *Engine) inBlocks(ctx context.Context, t program.Task, items batch.Items, block int, results *batch.Results) {
	cores, pace := e.largeCalls, e.cpuPace(t.Shape)
	if n, each := t.Items.Len(), pace.each(); n <= fewItems && each <= quickItem && (each != 0 || n == 1) {
		cores = e.smallCalls
	}
	var busy, failed atomic.Int64
	compute := func(lo, hi int) {
		select {
		case cores <- struct{}{}:
			defer func() { <-cores }()
		case <-ctx.Done():
		}
		start, failures := clock.Now(), int64(0)
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			i := items.At(k)
			length, err := t.CPU(ctx, i, results.Room(i))
			if results.Record(i, length, err); err != nil {
				failures++
			}
		}
		failed.Add(failures)
		busy.Add(int64(clock.Since(start)))
	}
	meter := progress.Of(ctx)
	parallel.BlocksWithin(ctx, items.Len(), block, func(lo, hi int) {
		if compute(lo, hi); ctx.Err() == nil {
			meter.Add(hi - lo)
		}
	})
	if ctx.Err() == nil {
		pace.note(time.Duration(busy.Load()), items.Len(), int(failed.Load()))
	}
}

// cpuPace is the time that one core takes for an item of a shape.
type cpuPace struct {
	mu       sync.Mutex
	estimate time.Duration // 0 until known
	sound    bool          // it comes from items that mostly succeeded; a malformed one fails in no time
	// What has run since the last reading that was long enough to believe.
	busy          time.Duration
	items, failed int
}

func (e *Engine) cpuPace(shape program.Shape) *cpuPace {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.cpuPaces[shape] == nil {
		e.cpuPaces[shape] = new(cpuPace)
	}
	return e.cpuPaces[shape]
}

func (p *cpuPace) each() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.estimate
}

func (p *cpuPace) isDoubtful() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.sound
}

// note follows a faster time at once and a slower one by degrees, as noise only adds time. Items
// that the clock has not seen share the next time that it does see.
func (p *cpuPace) note(busy time.Duration, items, failed int) {
	const (
		believable        = time.Microsecond
		longest           = time.Minute // so that a jump of the clock cannot overflow a product
		mostRise, degrees = 16, 4
	)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy, p.items, p.failed = p.busy+busy, p.items+items, p.failed+failed
	if p.busy < believable {
		return
	}
	each, old := min(p.busy/time.Duration(p.items), longest), p.estimate
	sound := 2*p.failed <= p.items
	switch {
	case !p.sound: // any reading is as good as the one before
	case each > old:
		each = old + (min(each, mostRise*old)-old)/degrees
	case !sound:
		each = old
	}
	p.estimate, p.sound, p.busy, p.items, p.failed = max(each, 1), p.sound || sound, 0, 0, 0
}
