package mutation

import (
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// primality tests primes with all manner of powers of two in n - 1, and composites that pass the base 2.
func primality(items int) operation {
	const bits = 64
	r := newRandom("primes")
	var numbers column
	for i := range items {
		n := testenv.Power([]int{29, 37, 41, 59}[i/4%4], -1)
		for twos := 1 + i%(bits-16); i%4 != 3 && !n.ProbablyPrime(0); {
			n = testenv.Int(n.Lsh(r.Exact(bits-twos), uint(twos)), 1)
		}
		numbers.add(n, bits)
	}
	return func(ctx context.Context, dev *device.Device, out *device.Batch, n int) error {
		answers, err := field.IsPrime(ctx, dev, numbers.first(n))
		for _, isPrime := range answers {
			out.Append(fmt.Append(nil, isPrime))
		}
		return err
	}
}
