package field_test

import (
	"context"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
)

// Which Mersenne numbers are prime? The others are all strong pseudoprimes to the base 2.
func ExampleIsPrime() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	var numbers device.Batch
	exponents := []uint{59, 61, 67, 89, 101, 127}
	for _, e := range exponents {
		power := new(big.Int).Lsh(big.NewInt(1), e)
		numbers.Append(power.Sub(power, big.NewInt(1)).Bytes())
	}
	isPrime, err := field.IsPrime(ctx, dev, &numbers)
	check(err)
	for i, e := range exponents {
		if isPrime[i] {
			fmt.Printf("2^%d - 1\n", e)
		}
	}
	// Output:
	// 2^61 - 1
	// 2^89 - 1
	// 2^127 - 1
}

// A modulus for Paillier's cryptosystem. It is small, to keep the example quick.
func ExampleGeneratePrimes() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	var primes device.Batch
	check(field.GeneratePrimes(ctx, dev, &primes, 512, 2))
	defer clear(primes.Bytes())
	p, q := new(big.Int).SetBytes(primes.At(0)), new(big.Int).SetBytes(primes.At(1))
	fmt.Println(p.Mul(p, q).BitLen(), "bits")
	// Output: 1024 bits
}

// A group of prime order q: the squares modulo p = 2q + 1. It is small, to keep the example quick.
func ExampleGenerateSafePrimes() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	var primes device.Batch
	check(field.GenerateSafePrimes(ctx, dev, &primes, 256, 1))
	p := new(big.Int).SetBytes(primes.At(0))
	q, g := new(big.Int).Rsh(p, 1), big.NewInt(4)
	fmt.Println(q.ProbablyPrime(0), new(big.Int).Exp(g, q, p))
	// Output: true 1
}
