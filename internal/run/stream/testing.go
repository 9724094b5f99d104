package stream

import "time"

// These serve the tests of the packages above, which cannot see this one's test files.

// SetPatience changes how long a submission may take.
func (q *Queue) SetPatience(d time.Duration) {
	defer q.alone()()
	q.Patience = d
}

// StopSlicing gives every call of a few items the same dispatches, however busy the machine is.
func (q *Queue) StopSlicing() {
	defer q.alone()()
	q.longSlice = time.Hour
}

// AssumeSlow makes the adapter look so slow that the next stream starts with the shortest slices.
func (q *Queue) AssumeSlow() {
	defer q.alone()()
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range q.pipelines {
		p.pace.nanos = float64(time.Second)
	}
}
