package catalog

import (
	"context"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"math/big"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/rsa"
)

const primePrefix = `prime-(?P<bits>\d{2,4})-`

var primeScheme = scheme{
	searches:   true,
	allowsBits: func(bits int) bool { return prime.LeastBits <= bits && bits <= modexp.MaxBits && bits%8 == 0 },
	entries: []entry{
		{pattern: primePrefix + "test(-random)?", prepare: primeTest},
		{pattern: primePrefix + "generate(-safe)?", prepare: primeGenerate},
	},
}

var rsaKeygenScheme = scheme{
	searches:   true,
	allowsBits: func(bits int) bool { return minRSABits <= bits && bits <= modexp.MaxBits && bits%2 == 0 },
	entries:    []entry{{pattern: rsaPrefix + "keygen", prepare: rsaKeygen}},
}

// isPrimeInGo is Baillie-PSW, and as many rounds as would bound the error by 2^-128 without it.
func isPrimeInGo(n *big.Int) bool { return n.ProbablyPrime(64) }

// primeTest tests primes, which cost the most, or random odd numbers.
func primeTest(ctx context.Context, r request) (*Workload, error) {
	numbers := new(device.Batch)
	if strings.HasSuffix(r.name, "-random") {
		numbers = fullLength(r.items, r.bits/8)
		for i := range r.items {
			numbers.At(i)[r.bits/8-1] |= 1
		}
	} else if err := field.GeneratePrimes(ctx, r.dev, numbers, r.bits, r.items); err != nil {
		return nil, err
	}
	var answers []bool
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) (err error) {
			answers, err = field.IsPrime(ctx, dev, numbers)
			return err
		},
		Check: func(i int) error { return agree(answers[i] == integer(numbers.At(i)).ProbablyPrime(0)) },
		Go:    func(i int) { isPrimeInGo(integer(numbers.At(i))) },
	}, nil
}

// primeGenerate finds primes or safe primes. Go has no function for the second, so it draws primes
// until one is safe.
func primeGenerate(_ context.Context, r request) (*Workload, error) {
	safe, generate, out := strings.HasSuffix(r.name, "-safe"), field.GeneratePrimes, new(device.Batch)
	if safe {
		generate = field.GenerateSafePrimes
	}
	suits := func(p *big.Int) bool { return !safe || new(big.Int).Rsh(p, 1).ProbablyPrime(0) }
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error { return generate(ctx, dev, out, r.bits, r.items) },
		Check: func(i int) error {
			p := integer(out.At(i))
			return agree(p.BitLen() == r.bits && p.ProbablyPrime(0) && suits(p))
		},
		Go: func(int) {
			for {
				if p, err := rand.Prime(rand.Reader, r.bits); err != nil || suits(p) {
					return
				}
			}
		},
	}, nil
}

// rsaKeygen makes whole keys, ready for crypto/rsa.
func rsaKeygen(_ context.Context, r request) (*Workload, error) {
	var keys []*stdrsa.PrivateKey
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) (err error) {
			keys, err = rsa.GenerateKeys(ctx, dev, r.bits, r.items)
			return err
		},
		Check: func(i int) error {
			key := keys[i]
			return agree(key.Validate() == nil && key.N.BitLen() == r.bits && key.Primes[0].ProbablyPrime(0) && key.Primes[1].ProbablyPrime(0))
		},
		Go: func(int) { _, _ = stdrsa.GenerateKey(rand.Reader, r.bits) },
	}, nil
}
