package call

import (
	"context"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// groupingGrain is the number of items whose shapes a goroutine compares at a time.
const groupingGrain = 4096

type group[S Shape] struct {
	shape S
	items batch.Items
}

// groups sorts the items by shape, in order of first appearance. It fails those that have none. It
// stops early if ctx ends, since a shape may take long to find.
func groups[S Shape](ctx context.Context, op Operation[S], results *batch.Results) []group[S] {
	n := results.Len()
	first, err := op.Shape(0)
	if err != nil && op.Alike() {
		for i := range n {
			results.Fail(i, err)
		}
		return nil
	}
	likeFirst := func(i int) bool {
		s, err := op.Shape(i)
		return err == nil && s == first && ctx.Err() == nil
	}
	if err == nil && (op.Alike() || parallel.All(n, groupingGrain, likeFirst)) { // as in most calls
		return []group[S]{{first, batch.All(n)}}
	}

	// Each grain is sorted by itself, and then they are joined.
	grains := make([]sorting[S], (n+groupingGrain-1)/groupingGrain)
	parallel.Blocks(n, groupingGrain, func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			if s, err := op.Shape(i); err != nil {
				results.Fail(i, err)
			} else {
				grains[i/groupingGrain].add(s, i)
			}
		}
	})
	var all sorting[S]
	for _, grain := range grains {
		for k, s := range grain.shapes {
			all.add(s, grain.indices[k]...)
		}
	}
	var list []group[S]
	for k, s := range all.shapes {
		list = append(list, group[S]{s, batch.Listed(all.indices[k])})
	}
	return list
}

// sorting holds the indices of items for each shape, in order of first appearance.
type sorting[S Shape] struct {
	shapes  []S
	indices [][]int
	places  map[S]int
}

func (t *sorting[S]) add(s S, indices ...int) {
	k, known := t.places[s]
	if !known {
		if k = len(t.shapes); k == 0 {
			t.places = map[S]int{}
		}
		t.shapes, t.indices, t.places[s] = append(t.shapes, s), append(t.indices, nil), k
	}
	t.indices[k] = append(t.indices[k], indices...)
}
