package engine

import "time"

// PreferGPU makes the CPU look so slow that it gets only the work that the GPU fails at.
func (e *Engine) PreferGPU() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range e.rosters {
		r.cpuTime.Store(int64(time.Hour))
	}
}
