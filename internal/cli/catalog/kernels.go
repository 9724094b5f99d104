package catalog

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Kernels returns the distinct kernels that an operation may use on a target. It needs no GPU:
// it runs the operation on the CPU, and asks each shape that the run had.
func (op Op) Kernels(ctx context.Context, t program.Target, method string) ([]*kernel.Kernel, error) {
	const items = 2 // the fewest that tell a shared modulus or key from one for each item
	cpu, err := device.Open(ctx, &device.Options{Kind: device.CPU})
	if err != nil {
		return nil, err
	}
	defer func() { _ = cpu.Close() }()
	w, err := op.Prepare(ctx, cpu, items)
	if err != nil {
		return nil, err
	}
	trace := new(engine.Trace)
	if err := w.Run(engine.WithTrace(modexp.CombAnyBatch(ctx), trace), cpu); err != nil {
		return nil, err
	}
	var distinct []*kernel.Kernel
	seen := map[string]bool{}
	for _, shape := range trace.Shapes {
		kernels, err := engine.Kernels(shape, t, method)
		if err != nil {
			return nil, err
		}
		for _, k := range kernels {
			if !seen[k.Name] {
				seen[k.Name] = true
				distinct = append(distinct, k)
			}
		}
	}
	return distinct, nil
}
