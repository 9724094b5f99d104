package engine_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Powers of one base, from tables.

// fixedPowers has exponents of 9 bytes, which take two columns.
func (s *suite) fixedPowers(bits int) operation {
	base, modulus := device.Repeat(s.random.Bytes(bits/8), s.n), device.Repeat(s.random.Exact(bits).Bytes(), s.n)
	exponents := s.numbers(9)
	return operation{name: "exp-one-base", method: "serial", run: func(ctx context.Context, on *bound, out *device.Batch) error {
		return field.Exp(modexp.CombAnyBatch(ctx), on.dev, out, base, exponents, modulus)
	}}
}

// What a gpu.Write carries stays in wgpu's memory, and a program.Table on the device.
func TestTheTablesOfASecretBaseGoInNoWrite(t *testing.T) {
	s := newSuite(t, sweptItems)
	dev, edge := openFaulty(t, nil)
	s.prepare(t, s.fixedPowers(256), dev, edge, forLargeBatches)
	combs := 0
	s.bindOperation(t, s.fixedPowers(256), dev, edge, forLargeBatches).worksUnder(hooks{
		commands: func(commands []gpu.Command, name func(gpu.Command) string) []gpu.Command {
			_, isTable := commands[0].(gpu.Write)
			assert.False(t, isTable)
			if slices.ContainsFunc(commands, func(c gpu.Command) bool { return strings.HasPrefix(name(c), "power-comb") }) {
				combs++
			}
			return commands
		}})
	assert.Positive(t, combs)
}

func TestTheLargestTablesFitTheLeastMemory(t *testing.T) {
	s := newSuite(t, sweptItems)
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
	largest := s.fixedPowers(4096)
	largest.method = "cooperative"
	s.prepare(t, largest, dev, edge, forLargeBatches)
}

// The comb is compiled apart from the exponent loop, so it needs a test of its own.
func TestACombRefusesFloatsThatErr(t *testing.T) {
	needFloats(t)
	s := newSuite(t, sweptItems)
	for _, bits := range []int{256, 1024} {
		op := s.fixedPowers(bits)
		run := func(dev *device.Device, trace *engine.Trace) error {
			return op.run(engine.WithTrace(t.Context(), trace), &bound{dev: dev}, Batch())
		}
		require.ErrorContains(t, run(onFloats(t, erring("62"), run), new(engine.Trace)), "failed the known-answer test")
		if bits == 256 {
			require.NoError(t, run(onFloats(t, floatsWith(), run), new(engine.Trace)))
		}
	}
}

func (s *suite) combOperations() []operation {
	verify := s.named("dsa-verify").run
	return []operation{s.fixedPowers(256), {name: "dsa-verify-tables", public: true, run: func(ctx context.Context, on *bound, out *device.Batch) error {
		return verify(modexp.CombAnyBatch(ctx), on, out)
	}}}
}
