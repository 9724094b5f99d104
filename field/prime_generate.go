package field

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// GeneratePrimes sets out to n random primes of exactly so many bits, from 16 to 8192. As with
// [crypto/rand.Prime], their top two bits are set, so the product of two has twice the length. Each is
// uniform among such primes, and is composite with a chance below 2^-128. n is at most 2^20.
//
// The time and the addresses depend only on candidates that are thrown away, which have nothing in
// common with those that are kept. The host confirms each prime, and a device that has passed a
// composite ends the call with [device.ErrFault]. After any error, out is empty.
//
// The time of a search varies widely. [device.WithProgress] counts the primes that have been found.
func GeneratePrimes(ctx context.Context, dev *device.Device, out *device.Batch, bits, n int) error {
	return generatePrimes(ctx, dev, out, prime.Form{Bits: bits}, n)
}

// GenerateSafePrimes is [GeneratePrimes] for primes p where (p - 1)/2 is prime too. One of 1024 bits
// takes 30 to 50 times as many exponentiations as another prime, and that factor grows with the length.
func GenerateSafePrimes(ctx context.Context, dev *device.Device, out *device.Batch, bits, n int) error {
	return generatePrimes(ctx, dev, out, prime.Form{Bits: bits, Safe: true}, n)
}

func generatePrimes(ctx context.Context, dev *device.Device, out *device.Batch, form prime.Form, n int) error {
	const mostPrimes = 1 << 20 // so that the size of no batch overflows
	refusal := cmp.Or(call.Handle(dev).Check(), context.Cause(ctx))
	switch {
	case refusal != nil:
	case form.Bits < prime.LeastBits || form.Bits > modexp.MaxBits:
		refusal = fmt.Errorf("cannot generate primes of %d bits, outside the supported %d to %d", form.Bits, prime.LeastBits, modexp.MaxBits)
	case n < 0 || n > mostPrimes:
		refusal = fmt.Errorf("cannot generate %d primes in one call, outside the supported 0 to %d", n, mostPrimes)
	}

	var primes []byte
	if refusal == nil && out != nil && n > 0 {
		primes = make([]byte, n*form.Size())
		defer clear(primes)
		refusal = progress.Track(ctx, n, 1, func(ctx context.Context) error { return primeSearch{dev, form}.fill(ctx, primes) })
	}
	c := call.Call{Inputs: []call.Input{{Name: "primes", Batch: device.Repeat(nil, n)}}, Refusal: refusal}
	return call.OnHost(ctx, c, out, form.Size(), func(i int, room []byte) error {
		copy(room, primes[i*len(room):])
		return nil
	})
}
