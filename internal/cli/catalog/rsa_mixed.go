package catalog

import (
	"cmp"
	"context"
	"crypto"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"errors"
	"math/big"
	mathrand "math/rand/v2"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/rsa"
)

// rsa-mixed-verify is what a checker of certificates or of DNSSEC sees. The sizes come equally often,
// and so do the entries of the list of exponents.
var (
	mixedSizes     = [...]int{1024, 2048, 3072, 4096}
	mixedExponents = []int{65537, 65537, 65537, 65537, 65537, 3, 17, 1<<31 - 1}
)

const mixedKeys = 5000

// Each key has a modulus of its own, but shares its primes with others, since ten thousand would take
// minutes to find. A size has two rows of primes, and a key takes one from each. Such keys protect nothing.
const mixedRow = 36

var mixedPrimes [len(mixedSizes)][2 * mixedRow]keyCache[*big.Int]

// rsaVerifyMixed verifies PKCS #1 v1.5 signatures, each under one of many keys, in random order.
func rsaVerifyMixed(ctx context.Context, r request) (*Workload, error) {
	keys := make([]*rsa.Key, min(r.items, mixedKeys))
	failures := make([]error, len(keys))
	order := mathrand.Perm(len(keys)) // neighbours share a prime, and would wait for each other to find it
	parallel.Each(len(keys), 1, func(turn int) {
		k := order[turn]
		if failures[k] = context.Cause(ctx); failures[k] == nil {
			keys[k], failures[k] = mixedKey(r.dev, k)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	publicKeys := make([]*stdrsa.PublicKey, len(keys))
	for k, key := range keys {
		publicKeys[k] = key.Public().(*stdrsa.PublicKey)
	}
	signers, public := make([]*rsa.Key, r.items), make([]*stdrsa.PublicKey, r.items)
	for i, place := range mathrand.Perm(r.items) {
		signers[place], public[place] = keys[i%len(keys)], publicKeys[i%len(keys)]
	}

	sigs, digests := new(device.Batch), RandomBatch(r.items, sha256.Size)
	signing := &Workload{
		Run: func(ctx context.Context, _ *device.Device) error {
			return rsa.SignEach(ctx, signers, sigs, digests, crypto.SHA256)
		},
		Check: func(i int) error { return stdrsa.VerifyPKCS1v15(public[i], crypto.SHA256, digests.At(i), sigs.At(i)) },
	}
	return verifying(ctx, r, signing, func(ctx context.Context, dev *device.Device) error {
		return rsa.Verify(ctx, dev, public, digests, sigs, crypto.SHA256)
	})
}

func mixedKey(dev *device.Device, k int) (*rsa.Key, error) {
	size, pair := k%len(mixedSizes), k/len(mixedSizes)
	p, errP := mixedPrimes[size][pair%mixedRow].get(mixedSizes[size]/2, mixedPrime)
	q, errQ := mixedPrimes[size][mixedRow+pair/mixedRow].get(mixedSizes[size]/2, mixedPrime)
	if err := errors.Join(errP, errQ); err != nil {
		return nil, err
	}
	e := mixedExponents[pair%len(mixedExponents)]
	d := new(big.Int).ModInverse(big.NewInt(int64(e)), new(big.Int).Mul(lessOne(p), lessOne(q)))
	public := stdrsa.PublicKey{N: new(big.Int).Mul(p, q), E: e}
	return rsa.NewKey(dev, &stdrsa.PrivateKey{PublicKey: public, D: d, Primes: []*big.Int{p, q}})
}

// mixedPrime returns a prime with its top two bits set, and no exponent in p - 1. Each of those is a prime.
func mixedPrime(bits int) (*big.Int, error) {
	const smallPrimesUpTo = 2000
	small := new(big.Int).MulRange(1, smallPrimesUpTo)
	for {
		p := new(big.Int).SetBytes(RandomBatch(1, bits/8).At(0))
		p.SetBit(p, bits-1, 1).SetBit(p, bits-2, 1).SetBit(p, 0, 1)
		divides := func(e int) bool { return new(big.Int).Mod(lessOne(p), big.NewInt(int64(e))).Sign() == 0 }
		if !slices.ContainsFunc(mixedExponents, divides) && new(big.Int).GCD(nil, nil, small, p).BitLen() == 1 && p.ProbablyPrime(0) {
			return p, nil
		}
	}
}

func lessOne(x *big.Int) *big.Int { return new(big.Int).Sub(x, big.NewInt(1)) }
