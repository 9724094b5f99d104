package field_test

import (
	"context"
	"math/big"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// under returns op with a change to the context of its calls.
func (op operation) under(change func(context.Context) context.Context) operation {
	run := op.run
	op.run = func(ctx context.Context, dev *device.Device, out, x, y, m *device.Batch) error {
		return run(change(ctx), dev, out, x, y, m)
	}
	return op
}

var fixedBase = exp.under(modexp.CombAnyBatch)

func powersOf(base, modulus *big.Int, exponents ...*big.Int) (cases []triple) {
	for _, e := range exponents {
		cases = append(cases, triple{base, e, modulus})
	}
	return cases
}

func TestAwkwardFixedBases(t *testing.T) {
	Each(t, []string{"auto", "cios", "cooperative", "rns"}, func(t *testing.T, dev *device.Device) {
		r, few := NewRandom(t), 8
		if path.Base(t.Name()) == "auto" {
			few = 60
		}
		cases := append(awkward(r, 256), tinyModuli(r)...)
		for _, c := range append(Sample(dev, few, cases), triple{r.Exact(300), nil, modexp.P224}, triple{r.Exact(256), nil, new(big.Int).SetBytes(modexp.UnluckyModulus(32))}) {
			fixedBase.check(t, dev, powersOf(c[0], c[2], Power(72, -1), r.Exact(72), r.Exact(65)), 0, 2)
		}
	})
}

func TestFixedBasesWithExponentsOfEveryLength(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		base, modulus := r.Exact(256), r.Exact(256)
		var everyBit, mixed []*big.Int
		for bit := range 256 {
			everyBit = append(everyBit, new(big.Int).SetBit(Power(255, 0), bit, 1))
		}
		fixedBase.check(t, dev, powersOf(base, modulus, everyBit...), 0, 2)
		for _, bits := range []int{0, 1, 8, 9, 56, 64, 65, 136, 200, 1032, 16384} {
			mixed = append(mixed, Power(bits, -1), r.Runs(bits))
		}
		fixedBase.check(t, dev, powersOf(base, modulus, mixed...), 0, 2)
		varTime.under(modexp.CombAnyBatch).check(t, dev, powersOf(base, modulus, mixed[:8]...), 0, 2)
	})
}

func TestFixedBasesOfEverySize(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		for _, bits := range Sample(dev, 2, []int{257, 768, 1024, 1025, 2048, 3072, 4096}) {
			fixedBase.check(t, dev, powersOf(r.Exact(bits), r.Exact(bits), r.Exact(96), Power(96, -1)), 0, 2)
		}
	})
}

func TestOnlyALargeBatchWithOneBaseGetsTables(t *testing.T) {
	r, dev := NewRandom(t), CPU(t)
	for _, c := range []struct {
		op          operation
		items, bits int
		shared      []int
		tables      bool
	}{
		{exp, 1024, 256, []int{0, 2}, true},
		{exp, 1024, 4096, []int{0, 1, 2}, true},
		{varTime, 1024, 256, []int{0, 2}, true},
		{exp, 1023, 256, []int{0, 2}, false},
		{exp, 1024, 4097, []int{0, 2}, false},
		{exp, 1024, 256, []int{0}, false},
		{exp, 1024, 256, []int{2}, false},
		{varTime, 1024, 256, []int{0, 1, 2}, false},
		{mul, 1024, 256, []int{0, 2}, false},
	} {
		var trace engine.Trace
		in := [3]*device.Batch{device.Wrap(r.Bytes(c.items), 1), device.Wrap(r.Bytes(c.items), 1), Batch()}
		for modulus := r.Exact(c.bits).Bytes(); in[2].Len() < c.items; {
			in[2].Append(modulus)
		}
		for _, k := range c.shared {
			in[k] = device.Repeat(in[k].At(0), c.items)
		}
		assert.NoError(t, c.op.run(engine.WithTrace(t.Context(), &trace), dev, Batch(), in[0], in[1], in[2]))
		assert.Equal(t, c.tables, strings.Contains(trace.Shapes[0].Name(), "one base"), "%+v", c)
	}
}
