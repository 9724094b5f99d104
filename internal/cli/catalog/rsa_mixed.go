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

// rsaSignMixed makes PKCS #1 v1.5 signatures, each under one of many keys, in random order.
func rsaSignMixed(ctx context.Context, r request) (*Workload, error) {
	m, err := newMixedSigning(ctx, r)
	if err != nil {
		return nil, err
	}
	return m.workload(), nil
}

// rsaVerifyMixed verifies those.
func rsaVerifyMixed(ctx context.Context, r request) (*Workload, error) {
	m, err := newMixedSigning(ctx, r)
	if err != nil {
		return nil, err
	}
	public := publicKeysOf(forItems(m, m.keys)...)
	return verifying(ctx, r, m.workload(), func(ctx context.Context, dev *device.Device) error {
		return rsa.Verify(ctx, dev, public, m.digests, m.sigs, crypto.SHA256)
	})
}

// rsaEncryptMixed encrypts the digests under those keys.
func rsaEncryptMixed(ctx context.Context, r request) (*Workload, error) {
	m, err := newMixedSigning(ctx, r)
	if err != nil {
		return nil, err
	}
	return rsaEncrypting(new(device.Batch), m.digests, rsaOAEP(r), forItems(m, m.keys)...), nil
}

type mixedSigning struct {
	keys          []*stdrsa.PrivateKey
	keyOf         []int // for each item
	digests, sigs *device.Batch
}

func newMixedSigning(ctx context.Context, r request) (mixedSigning, error) {
	m := mixedSigning{make([]*stdrsa.PrivateKey, min(r.items, mixedKeys)), mathrand.Perm(r.items), RandomBatch(r.items, sha256.Size), new(device.Batch)}
	for i := range m.keyOf {
		m.keyOf[i] %= len(m.keys)
	}
	failures := make([]error, len(m.keys))
	order := mathrand.Perm(len(m.keys)) // neighbours share a prime, and would wait for each other to find it
	parallel.Each(len(m.keys), 1, func(turn int) {
		k := order[turn]
		if failures[k] = context.Cause(ctx); failures[k] == nil {
			m.keys[k], failures[k] = mixedKey(k)
		}
	})
	return m, cmp.Or(failures...)
}

func (m mixedSigning) key(i int) *stdrsa.PrivateKey { return m.keys[m.keyOf[i]] }

// forItems returns each item's key, out of some form of m.keys.
func forItems[K any](m mixedSigning, keys []K) []K {
	each := make([]K, len(m.keyOf))
	for i, k := range m.keyOf {
		each[i] = keys[k]
	}
	return each
}

func (m mixedSigning) workload() *Workload {
	return &Workload{
		Run: WithKey(m.bind, func(ctx context.Context, signers []*rsa.Key) error {
			return rsa.SignEach(ctx, signers, m.sigs, m.digests, crypto.SHA256)
		}),
		Check: func(i int) error {
			return stdrsa.VerifyPKCS1v15(&m.key(i).PublicKey, crypto.SHA256, m.digests.At(i), m.sigs.At(i))
		},
		Go: func(i int) { _, _ = m.key(i).Sign(nil, m.digests.At(i), crypto.SHA256) },
	}
}

// bind returns each item's key.
func (m mixedSigning) bind(dev *device.Device) ([]*rsa.Key, error) {
	bound, failures := make([]*rsa.Key, len(m.keys)), make([]error, len(m.keys))
	parallel.Each(len(bound), 1, func(k int) { bound[k], failures[k] = rsa.NewKey(dev, m.keys[k]) })
	return forItems(m, bound), cmp.Or(failures...)
}

func mixedKey(k int) (*stdrsa.PrivateKey, error) {
	size, pair := k%len(mixedSizes), k/len(mixedSizes)
	p, errP := mixedPrimes[size][pair%mixedRow].get(mixedSizes[size]/2, mixedPrime)
	q, errQ := mixedPrimes[size][mixedRow+pair/mixedRow].get(mixedSizes[size]/2, mixedPrime)
	if err := errors.Join(errP, errQ); err != nil {
		return nil, err
	}
	return rsaKeyOf(p, q, mixedExponents[pair%len(mixedExponents)]), nil
}

func rsaKeyOf(p, q *big.Int, e int) *stdrsa.PrivateKey {
	d := new(big.Int).ModInverse(big.NewInt(int64(e)), new(big.Int).Mul(lessOne(p), lessOne(q)))
	public := stdrsa.PublicKey{N: new(big.Int).Mul(p, q), E: e}
	key := &stdrsa.PrivateKey{PublicKey: public, D: d, Primes: []*big.Int{p, q}}
	key.Precompute()
	return key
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
