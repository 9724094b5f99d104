package mutation

import (
	"context"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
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
