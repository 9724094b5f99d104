package mutation

import (
	"context"
	"maps"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// fixedPowers has one base and one modulus for all items.
func fixedPowers(items int) operation {
	r := newRandom("one base")
	base, modulus := r.Exact(smallest), r.Exact(smallest)
	var exponents column
	for range items {
		exponents.add(r.awkward(smallest, modulus), smallest)
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		return field.Exp(modexp.CombAnyBatch(ctx), dev, out, device.Repeat(base.Bytes(), n), exponents.first(n), device.Repeat(modulus.Bytes(), n))
	}
}

func init() {
	maps.Copy(probes, map[string]*probe{
		"comb":           {inputs: fixedPowers},
		"comb-portable":  {inputs: fixedPowers, portable: true},
		"comb-shuffle":   {inputs: fixedPowers, method: program.Cooperative, multiplier: "-shuffle", inGroup: fewInGroup},
		"fermat-shuffle": {inputs: rsaPublicEach, method: program.Cooperative, multiplier: "-shuffle", inGroup: fewInGroup},
		"comb-floats":    {inputs: fixedPowers, method: program.Serial, multiplier: "-f64-", asGPU: true, timed: true},
	})
	maps.Copy(probesOfFile, map[string]string{
		"power/comb":    "comb comb-portable comb-shuffle comb-floats dsa-sign",
		"power/cut":     "comb comb-portable comb-shuffle comb-floats rsa-public fermat-shuffle",
		"power/fermat":  "rsa-public rsa-each fermat-shuffle",
		"power/numbers": "exp comb loops",
	})
}
