package testenv

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Target returns what kernels may use on the adapter under test.
func Target(t testing.TB) program.Target { return call.Handle(Adapter(t)).Engine().Link().Target }

// RunProgram runs a program that a test has built itself, with no known-answer test, and returns
// each item's output.
func RunProgram(t testing.TB, p *program.Program, items int) *batch.Batch {
	t.Helper()
	results := batch.NewResults(nil, items, 4*p.Output.Words)
	p.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
	report, err := call.Handle(Adapter(t)).Engine().Link().Queue.Run(t.Context(), stream.Stream{Program: p, Items: batch.All(items), Results: results})
	require.NoError(t, err)
	require.False(t, results.AnyFailed())
	require.Empty(t, report.Faulty)
	return results.Copy()
}
