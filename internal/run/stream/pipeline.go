package stream

import (
	"context"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The stream's own kernels, which begin and end every program.
var (
	loadKernel  = kernel.New(kernel.Recipe{Name: "load", File: "stream/load"})
	sealKernel  = kernel.New(kernel.Recipe{Name: "seal", File: "stream/seal"})
	auditKernel = kernel.New(kernel.Recipe{Name: "audit", File: "stream/audit"})
)

// Kernels returns the distinct kernels that running p takes.
func Kernels(p *program.Program) []*kernel.Kernel {
	list := []*kernel.Kernel{loadKernel, sealKernel, auditKernel}
	for _, s := range p.Steps {
		if !slices.ContainsFunc(list, func(k *kernel.Kernel) bool { return k.Name == s.Kernel.Name }) {
			list = append(list, s.Kernel)
		}
	}
	return list
}

// pipeline is a compiled kernel.
type pipeline struct {
	compiled *parallel.Promise
	handle   gpu.Pipeline
	pace     pace // belongs to whoever has the turn
	// lastPace is a copy for streams that wait, under the queue's lock.
	lastPace pace
}

// Compile compiles p's kernels, all at once, and waits for them. A kernel is compiled only once,
// and goes on compiling if the context ends.
func (q *Queue) Compile(ctx context.Context, p *program.Program) error {
	if err := p.Err(); err != nil {
		return err
	}
	var started []*pipeline
	for _, k := range Kernels(p) {
		started = append(started, q.pipeline(k))
	}
	for _, pipeline := range started {
		if err := pipeline.compiled.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// pipeline returns the kernel's pipeline, and starts compiling it if it is new.
func (q *Queue) pipeline(k *kernel.Kernel) *pipeline {
	q.mu.Lock()
	defer q.mu.Unlock()
	if p := q.pipelines[k.Name]; p != nil {
		return p
	}
	if err := q.Ended(); err != nil {
		return &pipeline{compiled: parallel.Settled(err)}
	}
	p := &pipeline{pace: newPace(q.Info.Software), lastPace: newPace(q.Info.Software)}
	p.compiled = parallel.Go(func() error {
		source, err := k.Source()
		if err == nil {
			p.handle, err = q.GPU.Compile(source)
		}
		if err != nil {
			return fmt.Errorf("cannot compile the kernel %s: %w", k.Name, q.failed(err))
		}
		return nil
	})
	q.pipelines[k.Name] = p
	return p
}
