package engine

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// profile holds a variant's host-to-host times, by rising batch size. They leave out the encoding of items.
type profile []timing

type timing struct {
	Items int
	Time  time.Duration
}

// each returns the nanoseconds for an item.
func (t timing) each() float64 { return float64(t.Time) / float64(t.Items) }

// with adds timings. Noise only adds time, so none stays longer than one of as many items or more.
func (p profile) with(more profile) profile {
	p = slices.Concat(p, more)
	slices.SortFunc(p, func(a, b timing) int { return cmp.Or(cmp.Compare(a.Items, b.Items), cmp.Compare(a.Time, b.Time)) })
	p = slices.CompactFunc(p, func(a, b timing) bool { return a.Items == b.Items })
	for i := len(p) - 2; i >= 0; i-- {
		p[i].Time = min(p[i].Time, p[i+1].Time)
	}
	return p
}

// behind returns the timings that the prediction for n items rests on: those on either side of n, or the
// first, or past the last timing, the one with the best rate.
func (p profile) behind(n int) profile {
	best := 0
	for i, t := range p {
		if t.Items >= n {
			return p[max(i-1, 0) : i+1]
		}
		if t.each() < p[best].each() {
			best = i
		}
	}
	return p[best : best+1]
}

// at predicts the time for n items.
func (p profile) at(n int) time.Duration {
	behind := p.behind(n)
	switch lo, hi := behind[0], behind[len(behind)-1]; {
	case n > hi.Items:
		return time.Duration(min(hi.each()*float64(n), math.MaxInt64/4))
	case lo == hi:
		return hi.Time
	default:
		return lo.Time + time.Duration(float64(hi.Time-lo.Time)*float64(n-lo.Items)/float64(hi.Items-lo.Items))
	}
}

// cheapSample returns the longest timing that is cheap to repeat, or else the first.
func (p profile) cheapSample() timing {
	const cheap = 60 * time.Millisecond
	sample := p[0]
	for _, t := range p {
		if t.Time <= cheap {
			sample = t
		}
	}
	return sample
}

// valid reports whether p could have come from timings.
func (p profile) valid() bool {
	var previous timing
	for _, t := range p {
		if t.Items <= previous.Items || t.Items > mostTimedItems || t.Time < max(previous.Time, 1) || t.Time > time.Minute {
			return false
		}
		previous = t
	}
	return true
}

// rivals reports whether p takes at most `factor` times as long as every other profile, at one of
// the sizes.
func (p profile) rivals(others []profile, factor float64, sizes []int) bool {
	return slices.ContainsFunc(sizes, func(n int) bool {
		return !slices.ContainsFunc(others, func(other profile) bool { return float64(p.at(n)) > factor*float64(other.at(n)) })
	})
}
