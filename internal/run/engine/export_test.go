package engine

import (
	"maps"
	"time"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// PreferGPU makes the CPU look so slow that it gets only the work that the GPU fails at.
func (e *Engine) PreferGPU() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range e.rosters {
		r.cpuTime.Store(int64(time.Hour))
	}
}

// KeepVariant leaves a shape, before its first use, only the first of its variants that suits. With
// one variant nothing is timed in the background. It reports whether there was such a variant.
func (h Handle) KeepVariant(shape program.Shape, suits func(program.Variant) bool) bool {
	r, err := h.engine.roster(shape, h.method)
	if err != nil {
		return false
	}
	for _, v := range r.variants {
		if suits(v.Variant) {
			if len(r.variants) > 1 {
				v.Trial, r.variants = false, []*variant{v}
			}
			return true
		}
	}
	return false
}

// AwaitCleanUp waits for the wiping that follows a failed call in the background.
func (e *Engine) AwaitCleanUp() { e.Queue.SetPatience(e.Queue.Patience) }

// ForgetPath makes it seem that no known-answer test has taken a step's path.
func (e *Engine) ForgetPath(matches func(path string) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range e.rosters {
		for _, v := range r.variants {
			maps.DeleteFunc(v.paths, func(path string, _ bool) bool { return matches(path) })
		}
	}
}
