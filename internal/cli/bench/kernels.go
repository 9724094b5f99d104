package bench

import (
	"context"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Kernels returns the distinct kernels that an operation may use on a target. It needs no GPU:
// it runs the operation on the CPU, and asks each of its tasks.
func Kernels(ctx context.Context, op Op, t program.Target, method string) ([]*kernel.Kernel, error) {
	cpu, err := device.Open(ctx, &device.Options{Kind: device.CPU})
	if err != nil {
		return nil, err
	}
	defer func() { _ = cpu.Close() }()
	w, err := op.Prepare(ctx, cpu, 2)
	if err != nil {
		return nil, err
	}
	trace := new(engine.Trace)
	if err := w.Run(engine.WithTrace(ctx, trace), cpu); err != nil {
		return nil, err
	}
	var all []*kernel.Kernel
	for _, shape := range trace.Shapes {
		kernels, err := engine.Kernels(shape, t, method)
		if err != nil {
			return nil, err
		}
		for _, k := range kernels {
			if !slices.ContainsFunc(all, func(other *kernel.Kernel) bool { return other.Name == k.Name }) {
				all = append(all, k)
			}
		}
	}
	return all, nil
}

// Case is an operation with a method.
type Case struct{ Op, Method string }

// Cases returns cases that between them use every kind of kernel.
func Cases() []Case {
	cases := []Case{{"modadd-256", program.Auto}, {"modmul-256", program.Auto}, {"modinv-256-even", program.Auto}, {"modexp-256-each-even", program.Serial}}
	for _, method := range program.ExpMethods {
		if method != program.RNS {
			cases = append(cases, Case{"modexp-256", method})
		}
	}
	for _, op := range []string{"modexp-2048", "rsa-2048-sign", "rsa-2048-verify", "rsa-1024-decrypt", "dsa-1024-verify"} {
		cases = append(cases, Case{op, program.Serial})
	}
	for _, method := range program.CurveMethods {
		cases = append(cases, Case{"p224-ecdh", method})
	}
	cases = append(cases, Case{"p224-verify-compressed", program.Window})
	for _, name := range []string{"p224", "p256", "p384", "p521", "secp256k1"} {
		cases = append(cases, Case{name + "-sign", program.Window}, Case{name + "-verify", program.Window})
	}
	return cases
}

// Test runs a small batch of a case on dev, and checks every item.
func Test(ctx context.Context, dev *device.Device, c Case) (*engine.Trace, error) {
	const items = 5
	trace := new(engine.Trace)
	op, err := Parse(c.Op)
	if err != nil {
		return trace, err
	}
	cpu, err := device.Open(ctx, &device.Options{Kind: device.CPU})
	if err != nil {
		return trace, err
	}
	defer func() { _ = cpu.Close() }()
	w, err := op.Prepare(ctx, cpu, items)
	if err == nil && dev.Info().Kind != device.CPU {
		dev, err = dev.WithMethod(c.Method)
		dev = call.OnAdapter(dev)
	}
	if err == nil {
		err = w.Run(engine.WithTrace(ctx, trace), dev)
	}
	if err != nil {
		return trace, err
	}
	return trace, w.CheckSome(items)
}

// Trials tests the variants that Test leaves out, since they are taken only once they are timed.
// The trace is the one that Test returned.
func Trials(ctx context.Context, dev *device.Device, c Case, trace *engine.Trace) (map[string]error, error) {
	if dev.Info().Kind != device.Hardware {
		return nil, nil
	}
	dev, err := dev.WithMethod(c.Method)
	if err != nil {
		return nil, err
	}
	return call.Handle(dev).Trials(ctx, trace.Shapes[0])
}
