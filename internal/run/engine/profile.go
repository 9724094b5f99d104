package engine

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// profile holds a variant's host-to-host times, by rising batch size.
type profile []timing

type timing struct {
	items int
	time  time.Duration
}

// with adds timings. Noise only adds time, so none stays longer than one of as many items or more.
func (p profile) with(more profile) profile {
	p = slices.Concat(p, more)
	slices.SortFunc(p, func(a, b timing) int { return cmp.Or(cmp.Compare(a.items, b.items), cmp.Compare(a.time, b.time)) })
	p = slices.CompactFunc(p, func(a, b timing) bool { return a.items == b.items })
	for i := len(p) - 2; i >= 0; i-- {
		p[i].time = min(p[i].time, p[i+1].time)
	}
	return p
}

// at predicts the time for n items. Past the last timing, it follows the best rate that was seen.
func (p profile) at(n int) time.Duration {
	each := math.Inf(1)
	for i, hi := range p {
		if n <= hi.items && i == 0 {
			return hi.time
		}
		if n <= hi.items {
			lo := p[i-1]
			return lo.time + (hi.time-lo.time)*time.Duration(n-lo.items)/time.Duration(hi.items-lo.items)
		}
		each = min(each, float64(hi.time)/float64(hi.items))
	}
	return time.Duration(each * float64(n))
}
