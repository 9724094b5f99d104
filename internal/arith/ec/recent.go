package ec

import (
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// keptTables is for each curve: two of its generator's in each arithmetic, and a few shared keys'.
const keptTables = 10

// RecentTables keeps the tables of the points that were used last. The zero value is ready to use.
type RecentTables struct {
	mu      sync.Mutex
	entries []tableEntry // the latest last
}

type tableEntry struct {
	key tableKey
	get func() *program.Table
}

type tableKey struct {
	point             string
	limbWidth, window int
}

// Get returns the table of a public point, in a field's limbs and with windows of some bits. It builds
// one that it does not have.
func (r *RecentTables) Get(f limb.Field, window int, point []byte, build func() *program.Table) *program.Table {
	return r.use(tableEntry{tableKey{string(point), f.Width, window}, sync.OnceValue(build)}).get()
}

// use returns the entry with the same key, or else adds this one.
func (r *RecentTables) use(entry tableEntry) tableEntry {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch found := slices.IndexFunc(r.entries, func(e tableEntry) bool { return e.key == entry.key }); {
	case found >= 0:
		entry = r.entries[found]
		r.entries = slices.Delete(r.entries, found, found+1)
	case len(r.entries) == keptTables:
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, entry)
	return entry
}
