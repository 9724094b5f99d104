package catalog

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Case is a part of the self-test: an operation with a method.
type Case struct{ Op, Method string }

// Cases returns cases that between them use every kind of kernel on a kind of device.
func Cases(kind device.Kind) []Case {
	var cases []Case
	add := func(method string, ops ...string) {
		for _, op := range ops {
			cases = append(cases, Case{Op: op, Method: method})
		}
	}
	add(program.Auto, "modadd-256", "modmul-256", "modinv-256-even")
	add(program.Serial, "modexp-256-each-even")
	for _, method := range program.ExpMethods {
		if method != program.RNS { // it stands for a pair of base extensions, and each pair has a case
			add(method, "modexp-256")
		}
	}
	add(program.Serial, "modexp-2048", "rsa-2048-sign", "rsa-2048-verify", "rsa-1024-verify-pss", "rsa-1024-decrypt", "dsa-1024-sign", "dsa-1024-verify",
		"prime-256-test", "prime-64-generate-safe")
	for _, method := range program.CurveMethods {
		add(method, "p224-ecdh")
	}
	add(program.Window, "p224-verify-compressed", "p224-sign-deterministic")
	for _, hash := range []string{"-sha224", "-sha384", "-sha512"} {
		add(program.Serial, "rsa-1024-verify-pss-auto"+hash)
		add(program.Window, "p224-sign-deterministic"+hash)
	}
	for _, name := range []string{"p224", "p256", "p384", "p521", "secp256k1"} {
		add(program.Window, name+"-sign", name+"-verify")
	}
	add(program.Window, "secp256k1-recover", "secp256k1-sign-recoverable", "secp256k1-schnorr-sign", "secp256k1-schnorr-verify",
		"x25519-pubkey", "ed25519-sign-each", "ed25519-verify", "ed25519-verify-zip215")
	add(program.Ladder, "x25519-ecdh")
	if kind == device.Hardware {
		add(program.Cooperative, "modexp-1024") // the smallest size with floats in several lanes
	}
	return cases
}

// Test runs a small batch of the case on dev, and checks every item. The inputs are made on the
// CPU, so that a failure is this case's own.
func (c Case) Test(ctx context.Context, dev *device.Device) (*engine.Trace, error) {
	const items = 5 // at most checkedItems
	op, err := Parse(c.Op)
	if err != nil {
		return nil, err
	}
	cpu, err := device.Open(ctx, &device.Options{Kind: device.CPU})
	if err != nil {
		return nil, err
	}
	defer func() { _ = cpu.Close() }()
	w, err := op.Prepare(ctx, cpu, items)
	if err != nil {
		return nil, err
	}
	if dev.Info().Kind != device.CPU {
		forced, err := dev.WithMethod(c.Method)
		if err != nil {
			return nil, err
		}
		dev = call.OnAdapter(forced)
	}
	trace := new(engine.Trace)
	if err := w.Run(engine.WithTrace(ctx, trace), dev); err != nil {
		return nil, err
	}
	return trace, w.CheckSome()
}

// Trials tests the variants that Test leaves out, since they are taken only once they have won,
// and returns each one's outcome by its name. The trace is the one that Test returned.
func (c Case) Trials(ctx context.Context, dev *device.Device, trace *engine.Trace) (map[string]error, error) {
	if dev.Info().Kind != device.Hardware {
		return nil, nil
	}
	forced, err := dev.WithMethod(c.Method)
	if err != nil {
		return nil, err
	}
	return call.Handle(forced).Trials(ctx, trace.Shapes[0])
}
