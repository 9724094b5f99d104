package engine

import "time"

// PreferGPU makes the CPU look so slow that it gets only the work that the GPU fails at.
func (e *Engine) PreferGPU() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, f := range e.families {
		f.cpuTime.Store(int64(time.Hour))
	}
}

// SetPatience changes how long a submission may take.
func (e *Engine) SetPatience(d time.Duration) {
	e.queue.turn <- struct{}{}
	e.Patience = d
	e.queue.release()
}

// AssumeSlow makes the adapter look so slow that the next job starts with the shortest slices.
func (e *Engine) AssumeSlow() {
	e.queue.turn <- struct{}{}
	defer e.queue.release()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range e.pipelines {
		p.pace.nanos = 1e9
	}
}
