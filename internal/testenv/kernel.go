package testenv

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Target returns what kernels may use on the adapter under test.
func Target(t testing.TB) program.Target { return (*engine.Handle)(Adapter(t)).Engine().Target() }

// RunJob runs a job that a test has built itself, and returns each item's output.
func RunJob(t testing.TB, j *program.Job, items int) *batch.Batch {
	t.Helper()
	results, out := batch.NewResults(nil, items, 4*j.Output.Words), new(batch.Batch)
	j.Take = func(i int, output []byte) error { copy(results.Slot(i), output); return nil }
	require.NoError(t, results.Finish(out, (*engine.Handle)(Adapter(t)).Engine().RunUntested(t.Context(), j, results)))
	return out
}
