package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The runner's own kernels, which begin and end every job.
var (
	loadKernel = kernel.Plain("load", "runner/bytes", "runner/load")
	sealKernel = kernel.Plain("seal", "runner/bytes", "runner/seal")
)

// kernels returns the distinct kernels that running j takes.
func kernels(j *program.Job) []*program.Kernel {
	list := []*program.Kernel{loadKernel, sealKernel}
	for _, s := range j.Steps {
		if !slices.ContainsFunc(list, func(k *program.Kernel) bool { return k.Name == s.Kernel.Name }) {
			list = append(list, s.Kernel)
		}
	}
	return list
}

// Kernels returns the kernels with which a family's variants run on a target.
func Kernels(f program.Family, t program.Target, method string) ([]*program.Kernel, error) {
	variants, err := f.Variants(t, method)
	var all []*program.Kernel
	for _, v := range variants {
		v.Target = t
		j, err := f.Sample(true).Build(v)
		if err != nil {
			return nil, err
		}
		all = append(all, kernels(j)...)
	}
	return all, err
}

// promise is the outcome of background work.
type promise struct {
	settled chan struct{}
	err     error
}

func newPromise() *promise { return &promise{settled: make(chan struct{})} }

func (p *promise) settle(err error) {
	p.err = err
	close(p.settled)
}

func (p *promise) done() bool {
	select {
	case <-p.settled:
		return true
	default:
		return false
	}
}

func (p *promise) wait(ctx context.Context) error {
	select {
	case <-p.settled:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// pipeline is a compiled kernel.
type pipeline struct {
	*promise
	handle gpu.Pipeline
	tested atomic.Bool
	pace   pace // belongs to whoever has the queue's turn
}

// compile returns the kernel's pipeline, and starts compiling it if it is new.
func (e *Engine) compile(k *program.Kernel) *pipeline {
	e.mu.Lock()
	p, known := e.pipelines[k.Name]
	if !known {
		p = &pipeline{promise: newPromise(), pace: newPace(e.Info.Software)}
		e.pipelines[k.Name] = p
	}
	e.mu.Unlock()
	if known {
		return p
	}
	if !e.join(&e.compilers) {
		p.settle(ErrClosed)
		return p
	}
	e.compiling.Add(1)
	go func() {
		source, err := k.Source()
		if err == nil {
			p.handle, err = e.GPU.Compile(source)
		}
		if err != nil {
			err = fmt.Errorf("cannot compile the kernel %s: %w", k.Name, e.queue.failed(err))
		}
		e.compiling.Add(-1)
		e.compilers.Done()
		p.settle(err)
	}()
	return p
}

// test compiles a variant's kernels, all at once, and compares its answers on the family's
// sample with the CPU's.
func (e *Engine) test(ctx context.Context, f program.Family, v program.Variant) error {
	got, want := f.Sample(true), f.Sample(true)
	j, err := got.Build(v)
	if err != nil {
		return err
	}
	var untested []*pipeline
	for _, k := range kernels(j) {
		if p := e.compile(k); !p.tested.Load() {
			untested = append(untested, p)
		}
	}
	if untested == nil {
		return nil
	}
	for k := range want.Items() {
		want.Results.Fail(want.Item(k), want.CPU(want.Item(k)))
	}
	for _, p := range untested {
		if err := p.wait(ctx); err != nil {
			return err
		}
	}
	s := &stream{engine: e, job: j, results: got.Results, item: got.Item, items: got.Items()}
	_, err = s.run(ctx)
	if err == nil && (len(s.faulty)+len(s.again) > 0 || !got.Results.Equal(want.Results)) {
		err = program.ErrFault
	}
	if err != nil {
		return fmt.Errorf("%s failed the known-answer test of %s (%s): %w", e.Info.Name, f.Name(), v.Name, err)
	}
	for _, p := range untested {
		p.tested.Store(true)
	}
	return nil
}

// RunUntested runs a job on all the items of results with no known-answer test, for tests that
// look at a kernel's raw output.
func (e *Engine) RunUntested(ctx context.Context, j *program.Job, results *batch.Results) error {
	for _, k := range kernels(j) {
		if err := e.compile(k).wait(ctx); err != nil {
			return err
		}
	}
	_, err := (&stream{engine: e, job: j, results: results, items: results.Len(), item: func(k int) int { return k }}).run(ctx)
	return err
}
