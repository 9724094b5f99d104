package stream

import (
	"runtime"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// sliceFor returns the time that a submission aims at. Watchdogs allow a few hundred milliseconds.
// A software adapter has none, and is so slow that it would spend a short slice on resuming.
func sliceFor(adapter gpu.Info) time.Duration {
	if adapter.Software {
		return 400 * time.Millisecond
	}
	return 50 * time.Millisecond
}

// pace is what has been observed of the programs in which a kernel does most of the work.
type pace struct {
	// wave is the number of workgroups that the GPU runs at once, or a guess until known.
	// A chunk of whole waves leaves no multiprocessor idle.
	wave  int
	known bool
	// nanos is the time for a program.Step.Cost of 1 with up to one wave at work. It was
	// measured with `groups` workgroups.
	nanos  float64
	groups int
}

func newPace(software bool) pace {
	if software {
		return pace{wave: runtime.NumCPU(), known: true, nanos: 100}
	}
	return pace{wave: 256, nanos: 50} // a weak integrated GPU
}

// estimate returns the time for cost in a chunk whose main step has the given workgroups.
func (p *pace) estimate(cost float64, groups int) time.Duration {
	// Below a wave, more workgroups slow each other down by an unknown but small factor.
	const mostCrowding = 4
	crowding := float64(min(groups, p.wave)) / float64(max(p.groups, 1))
	return time.Duration(cost * p.nanos * max(1, min(crowding, mostCrowding)))
}

// observe takes a submission's time. If it is not exact it is an upper bound.
func (p *pace) observe(cost float64, groups int, took time.Duration, exact bool) {
	const (
		impossible     = 10 * time.Microsecond // nothing comes back sooner, so the clock has not moved
		mostlyOverhead = 2 * time.Millisecond  // a time below this is an upper bound too
		mostFall       = 8                     // so one false reading leaves a submission below any watchdog's limit
	)
	if took < impossible {
		return
	}
	nanos := max(float64(took)/cost, p.nanos/mostFall)
	if nanos < p.nanos || exact && took > mostlyOverhead {
		p.nanos, p.groups = nanos, min(groups, p.wave)
	}
}

// census takes the number of workgroups that were seen to run at once, out of those dispatched.
func (p *pace) census(resident, dispatched int) {
	switch {
	case resident <= 0 || resident > dispatched:
	case p.known || resident == dispatched:
		p.wave = max(p.wave, resident)
	default:
		p.wave, p.known = resident, true
	}
}

// waveItems returns how many items fill the GPU once in the main step.
func (r *running) waveItems() int {
	return max(1, r.pace.wave/len(r.main.Parts)*r.main.Kernel.Group/r.main.Lanes)
}

// chunkSize returns how many items the next chunk takes, after those that were sent. It is whole
// waves where it can be, since a dispatch ends with a partly idle GPU.
func (r *running) chunkSize(sent int) int {
	wave, remaining := r.waveItems(), r.Items.Len()-sent
	size := min(r.chunkWaves(sent, remaining, wave)*wave, r.capacity)
	if size >= remaining {
		return remaining
	}
	if !r.pace.known {
		return size
	}
	for _, whole := range []int{wave, wave / 2, wave / 4} {
		if whole > 0 && size >= whole {
			return size / whole * whole
		}
	}
	return size
}

// workOfAThread returns the program's cost for each thread of its main step.
func (r *running) workOfAThread() float64 {
	return float64(r.Program.Work()) / float64(r.main.Lanes*len(r.main.Parts))
}

// timeFor returns how long the GPU should take for a chunk, or 0 if that is not known yet.
func (r *running) timeFor(c *chunk) time.Duration {
	if !r.pace.known {
		return 0
	}
	return r.pace.estimate(r.workOfAThread(), r.pace.wave) * time.Duration(ceilDiv(c.count, r.waveItems()))
}

func (r *running) chunkWaves(sent, remaining, wave int) int {
	if !r.pace.known {
		return 4 // more than the guess, so that the census can find the truth
	}
	perWave := r.pace.estimate(r.workOfAThread(), r.pace.wave) + 1

	inSlice := int(r.slice() * 9 / 10 / perWave) // so that most chunks are one submission
	// The host's work on the first and the last chunk is not hidden, so chunks grow and shrink.
	growing := 3*sent/wave + 1
	shrinking := remaining * 3 / 4 / wave
	worthSubmitting := int(max(time.Millisecond, r.longSlice/1000) / perWave) // the second only if slicing is stopped
	return max(1, worthSubmitting, min(inSlice, growing, shrinking))
}
