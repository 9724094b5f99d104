package program

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
)

// Target is what a kernel may use.
type Target struct {
	Wide      bool // 64-bit integers; without them, core WGSL only
	Subgroups bool
	Float64   bool
	// Subnormals is set where such doubles are presumed to work, and at full speed. On a CPU they do not.
	Subnormals bool
	// Software adapters compile slowly, and gain little from unrolled code.
	Software bool
}

// The methods that can be forced. The RNS pairs are named "rns-X-Y".
const (
	Auto        = "auto"
	Serial      = "serial"
	CIOS        = "cios"
	Cooperative = "cooperative"
	RNS         = "rns"
	Ladder      = "ladder"
	Ladder7     = "ladder7"
	Jacobian    = "jacobian"
	Window      = "window"
)

// ExpMethods and CurveMethods list the methods for exponentiation and for scalar multiplication.
var (
	ExpMethods = []string{Serial, CIOS, Cooperative, RNS,
		"rns-mrs-mrs", "rns-mrs-shenoy", "rns-mrs-kawamura", "rns-bajard-mrs", "rns-bajard-shenoy", "rns-bajard-kawamura"}
	CurveMethods = []string{Ladder, Ladder7, Jacobian, Window}
)

// Variant is one way to do a task on the GPU. Until it has timed them, the runner takes the
// first variant of a list that suits the batch size.
type Variant struct {
	Method string
	Name   string // tells a method's variants apart
	UpTo   int    // the largest batch that it is presumed to suit; 0 means any
	Trial  bool   // chosen only once it has been measured to win
	Spare  bool   // chosen only if the others fail on this adapter
	Target Target // the runner fills it in
	Plan   any    // for the task's Build
}

// Family describes a kind of task. It outlives the call, so it holds none of the call's data.
type Family interface {
	// Name is equal for tasks that use the same kernels and cost about the same for each item.
	Name() string
	Variants(t Target, method string) ([]Variant, error)
	// Sample returns a task of a few items, always the same, on public data. It is the
	// known-answer test and the load for timings. A brief one may cut long loops short.
	Sample(brief bool) *Task
}

// Task is a scheme's request to compute some items of a call.
type Task struct {
	Family  Family
	Results *batch.Results
	// Index lists the items to compute. Nil means all.
	Index []int
	Build func(v Variant) (*Job, error)
	// CPU computes item i on the host, with the same outcome as any job.
	CPU func(i int) error
}

// Items returns the number of items to compute.
func (t *Task) Items() int {
	if t.Index == nil {
		return t.Results.Len()
	}
	return len(t.Index)
}

// Item returns the index, within the call, of the task's k-th item.
func (t *Task) Item(k int) int {
	if t.Index == nil {
		return k
	}
	return t.Index[k]
}

// Group sorts the items 0..n-1 by key, in order of first appearance. Items for which classify
// fails are recorded in results and left out. A nil index means that all share one key;
// if `same` is set, the caller knows that they do. classify is called from several goroutines.
func Group[K comparable](results *batch.Results, same bool, classify func(i int) (K, error)) (keys []K, index map[K][]int) {
	index = map[K][]int{}
	n := results.Len()
	if n == 0 {
		return nil, index
	}
	if first, err := classify(0); err == nil && (same || allAre(first, n, classify)) { // most calls need no index
		return []K{first}, index
	}
	for i := range n {
		key, err := classify(i)
		if err != nil {
			results.Fail(i, err)
			continue
		}
		if index[key] == nil {
			keys = append(keys, key)
		}
		index[key] = append(index[key], i)
	}
	return keys, index
}

func allAre[K comparable](first K, n int, classify func(i int) (K, error)) bool {
	var differs atomic.Bool
	parallel.Blocks(n, 4096, func(lo, hi int) {
		for i := lo; i < hi && !differs.Load(); i++ {
			if key, err := classify(i); err != nil || key != first {
				differs.Store(true)
			}
		}
	})
	return !differs.Load()
}

// SampleBytes returns n bytes that depend only on seed, for samples.
func SampleBytes(seed, n int) []byte {
	out := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(out)
	return out
}
