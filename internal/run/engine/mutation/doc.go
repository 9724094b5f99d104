// Package mutation tests the known-answer test, and exports nothing.
//
// A mutant is one small, mechanical change to a hand-written WGSL file. It stands for a driver
// that compiles that line wrongly. A probe is one operation with a real batch. A trial runs one
// probe under one mutant on a fresh engine, and the rule is:
//
//	if the probe's own known-answer test passes, its batch has no wrong result or verdict.
//
// By default `go test` tries a fixed sample of the mutants. The whole sweep takes hours:
//
//	PKGPU_TEST_DEVICE=llvmpipe go test -v -timeout 0 -run TestSweep ./internal/run/engine/mutation -args -all
//
// With -all, -only REGEXP selects mutants by name, such as ^curve/ or ^power/power:120:, and
// -shard I/N takes every N-th. A sweep that -stop-after cuts short has still sampled every file
// evenly, and -from resumes it.
//
// A mutant may loop for ever, so trials run in a child process, and only on a software adapter.
package mutation
