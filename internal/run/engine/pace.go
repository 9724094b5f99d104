package engine

import (
	"runtime"
	"time"
)

// slice returns the time that a submission aims at. Watchdogs allow a few hundred milliseconds.
// A software adapter has none, and is so slow that it would spend a short slice on resuming.
func (c *Config) slice() time.Duration {
	if c.Info.Software {
		return 400 * time.Millisecond
	}
	return 50 * time.Millisecond
}

// pace is what has been observed of the jobs in which a kernel does most of the work.
type pace struct {
	// wave is the number of workgroups that the GPU runs at once, or a guess until known.
	// A chunk of whole waves leaves no multiprocessor idle.
	wave  int
	known bool
	// nanos is the time for a unit of program.Step.Cost with up to one wave at work. It was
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
	crowding := float64(min(groups, p.wave)) / float64(max(p.groups, 1))
	return time.Duration(cost * p.nanos * max(1, min(crowding, 4)))
}

// observe takes a submission's time. If it is not exact it is an upper bound.
func (p *pace) observe(cost float64, groups int, took time.Duration, exact bool) {
	nanos := float64(took) / cost
	// A short submission is mostly overhead, and so an upper bound too.
	if nanos < p.nanos || exact && took > 2*time.Millisecond {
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
