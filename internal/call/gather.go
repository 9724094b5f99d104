package call

import (
	"bytes"
	"runtime"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// Gatherer turns concurrent calls on single items, with equal keys, into batches. It never waits
// for more calls to arrive: a batch is whatever came in while earlier batches ran. It has no
// goroutine of its own, since the first caller of a batch runs it. The zero value is ready to use.
type Gatherer[K comparable] struct {
	mu      sync.Mutex
	waiting []*gathering[K] // oldest first
	batches int             // running now
	items   int             // in those
}

type gathering[K comparable] struct {
	key         K
	in, out     device.Batch
	err         error
	start, done chan struct{}
}

// hasRoom reports whether another batch may start. Two large ones keep a GPU busy, while
// small ones run on the CPU, which has room for an item on each core.
func (q *Gatherer[K]) hasRoom() bool { return q.batches < 2 || q.items < runtime.GOMAXPROCS(0) }

// startWaiting starts the waiting batches that there is room for.
func (q *Gatherer[K]) startWaiting() {
	for len(q.waiting) > 0 && q.hasRoom() {
		g := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.batches, q.items = q.batches+1, q.items+g.in.Len()
		close(g.start)
	}
}

// Do returns the output for item. Calls with equal keys must pass equivalent run functions.
func (q *Gatherer[K]) Do(key K, item []byte, run func(out, in *device.Batch) error) ([]byte, error) {
	q.mu.Lock()
	var g *gathering[K]
	for _, candidate := range q.waiting {
		if candidate.key == key {
			g = candidate
		}
	}
	if g == nil {
		g = &gathering[K]{key: key, start: make(chan struct{}), done: make(chan struct{})}
		q.waiting = append(q.waiting, g)
	}
	i := g.in.Len()
	g.in.Append(item)
	q.startWaiting()
	q.mu.Unlock()

	if i == 0 {
		<-g.start
		g.err = parallel.Catch(func() error { return run(&g.out, &g.in) }) // or the others would wait for ever
		q.mu.Lock()
		q.batches, q.items = q.batches-1, q.items-g.in.Len()
		q.startWaiting()
		q.mu.Unlock()
		close(g.done)
	}
	<-g.done
	if err := device.ItemErr(g.err, i); err != nil {
		return nil, err
	}
	return bytes.Clone(g.out.At(i)), nil
}
