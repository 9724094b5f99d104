package batch

// Items names some of a call's items by their indices.
type Items struct {
	list   []int // nil for the range lo..hi-1
	lo, hi int
}

// All returns the items 0..n-1.
func All(n int) Items { return Items{hi: n} }

// Listed returns the items with the given indices.
func Listed(indices []int) Items { return Items{list: indices, hi: len(indices)} }

// Len returns their number.
func (s Items) Len() int { return s.hi - s.lo }

// At returns the index of the k-th of them.
func (s Items) At(k int) int {
	if s.list == nil {
		return s.lo + k
	}
	return s.list[s.lo+k]
}

// Cut returns the first n of them, and the rest.
func (s Items) Cut(n int) (first, rest Items) {
	return Items{s.list, s.lo, s.lo + n}, Items{s.list, s.lo + n, s.hi}
}
