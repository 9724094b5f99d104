package ec

import "slices"

// Group is a curve's arithmetic on the CPU, in constant time but for CombineVarTime.
// Points are SEC 1, and scalars have the curve's size.
type Group interface {
	// Combine returns the uncompressed g·G + k·point, where g or k may be nil to leave its term
	// out. The result has one byte if it is infinity. It fails if the point is not on the curve.
	Combine(g, k, point []byte) ([]byte, error)
	// CombineVarTime is Combine for public scalars, with both terms.
	CombineVarTime(g, k, point []byte) ([]byte, error)
	// Add returns p + q, in the form that Combine does. It fails if either is not on the curve.
	Add(p, q []byte) ([]byte, error)
	// Decode returns a point uncompressed, if it is on the curve.
	Decode(point []byte) ([]byte, error)
}

// IsInfinity reports whether a result of Combine is the point at infinity.
func IsInfinity(point []byte) bool { return len(point) == 1 }

// hostPoint is the interface of filippo.io/nistec's points.
type hostPoint[P any] interface {
	SetBytes([]byte) (P, error)
	Bytes() []byte
	Add(p, q P) P
	ScalarMult(p P, k []byte) (P, error)
	ScalarBaseMult(k []byte) (P, error)
}

type group[P hostPoint[P]] func() P

func hostGroup[P hostPoint[P]](infinity func() P) Group { return group[P](infinity) }

func (infinity group[P]) Combine(g, k, point []byte) ([]byte, error) {
	sum := infinity()
	if k != nil {
		p, err := infinity().SetBytes(point)
		if err != nil {
			return nil, err
		}
		if _, err := sum.ScalarMult(p, k); err != nil {
			return nil, err
		}
	}
	if g != nil {
		term, err := infinity().ScalarBaseMult(g)
		if err != nil {
			return nil, err
		}
		sum.Add(sum, term)
	}
	return sum.Bytes(), nil
}

func (infinity group[P]) CombineVarTime(g, k, point []byte) ([]byte, error) {
	return infinity.Combine(g, k, point) // nistec has no faster way
}

func (infinity group[P]) Add(p, q []byte) ([]byte, error) {
	first, err := infinity().SetBytes(p)
	if err != nil {
		return nil, err
	}
	second, err := infinity().SetBytes(q)
	if err != nil {
		return nil, err
	}
	return first.Add(first, second).Bytes(), nil
}

func (infinity group[P]) Decode(point []byte) ([]byte, error) {
	p, err := infinity().SetBytes(point)
	if err != nil {
		return nil, err
	}
	if point[0] == Uncompressed { // which has just one form, and Bytes would invert z
		return slices.Clone(point), nil
	}
	return p.Bytes(), nil
}
