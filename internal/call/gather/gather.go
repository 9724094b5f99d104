// Package gather turns concurrent calls on single items into batches.
package gather

import (
	"bytes"
	"runtime"
	"sync"

	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// Queue gathers calls with equal keys. It never waits for more calls to arrive: a batch is
// whatever came in while earlier batches ran. It has no goroutine of its own, since the first
// caller of a batch runs it. The zero value is ready to use.
type Queue[K comparable] struct {
	mu      sync.Mutex
	waiting []*group[K] // oldest first
	batches int         // running now
	items   int         // in those
}

type group[K comparable] struct {
	key         K
	in, out     batch.Batch
	err         error
	start, done chan struct{}
}

// hasRoom reports whether another batch may start. Two large ones keep a GPU busy, while
// small ones run on the CPU, which has room for an item on each core.
func (q *Queue[K]) hasRoom() bool { return q.batches < 2 || q.items < runtime.GOMAXPROCS(0) }

// dispatch starts the waiting groups that there is room for.
func (q *Queue[K]) dispatch() {
	for len(q.waiting) > 0 && q.hasRoom() {
		g := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.batches, q.items = q.batches+1, q.items+g.in.Len()
		close(g.start)
	}
}

// Do returns the output for item. Calls with equal keys must pass equivalent run functions.
func (q *Queue[K]) Do(key K, item []byte, run func(out, in *batch.Batch) error) ([]byte, error) {
	q.mu.Lock()
	var g *group[K]
	for _, candidate := range q.waiting {
		if candidate.key == key {
			g = candidate
		}
	}
	if g == nil {
		g = &group[K]{key: key, start: make(chan struct{}), done: make(chan struct{})}
		q.waiting = append(q.waiting, g)
	}
	i := g.in.Len()
	g.in.Append(item)
	q.dispatch()
	q.mu.Unlock()

	if i == 0 {
		<-g.start
		g.err = run(&g.out, &g.in)
		q.mu.Lock()
		q.batches, q.items = q.batches-1, q.items-g.in.Len()
		q.dispatch()
		q.mu.Unlock()
		close(g.done)
	}
	<-g.done
	if err := batch.ItemErr(g.err, i); err != nil {
		return nil, err
	}
	return bytes.Clone(g.out.At(i)), nil
}
