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

// at predicts the time for n items. Past the last timing, it follows the best rate that was seen.
func (p profile) at(n int) time.Duration {
	each := math.Inf(1)
	for i, hi := range p {
		if n <= hi.Items && i == 0 {
			return hi.Time
		}
		if n <= hi.Items {
			lo := p[i-1]
			return lo.Time + (hi.Time-lo.Time)*time.Duration(n-lo.Items)/time.Duration(hi.Items-lo.Items)
		}
		each = min(each, float64(hi.Time)/float64(hi.Items))
	}
	return time.Duration(min(each*float64(n), math.MaxInt64/4))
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

// behind returns the timing that the prediction for n items rests on.
func (p profile) behind(n int) timing {
	if i := slices.IndexFunc(p, func(t timing) bool { return t.Items >= n }); i >= 0 {
		return p[i]
	}
	return slices.MinFunc(p, func(a, b timing) int {
		return cmp.Compare(float64(a.Time)/float64(a.Items), float64(b.Time)/float64(b.Items))
	})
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
