package stream

import (
	"slices"
	"strings"
	"time"
)

// These serve the tests of the packages above, which cannot see this one's test files.

// SetPatience changes how long a submission may take.
func (q *Queue) SetPatience(d time.Duration) {
	defer q.alone()()
	q.Patience = d
}

// StopSlicing gives every call of a few items the same dispatches, however busy the machine is.
func (q *Queue) StopSlicing() {
	defer q.alone()()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.longSlice = time.Hour
}

// AssumeSlow makes the adapter look so slow that the next stream starts with the shortest slices.
// With prefixes, that holds only for the kernels whose names have one.
func (q *Queue) AssumeSlow(prefixes ...string) {
	defer q.alone()()
	q.mu.Lock()
	defer q.mu.Unlock()
	for name, p := range q.pipelines {
		if prefixes == nil || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			p.pace.nanos, p.lastPace.nanos = float64(time.Second), float64(time.Second)
		}
	}
}
