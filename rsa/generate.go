package rsa

import (
	"cmp"
	"context"
	"crypto/rsa"
	"fmt"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// generatedExponent is e in every key that is generated.
const generatedExponent = 65537

// GenerateKeys returns n fresh keys with moduli of exactly so many bits, an even number from 1024 to
// 8192. They have two primes from [field.GeneratePrimes] and the exponent 65537, and are validated and
// precomputed. After an error there are no keys.
//
// From 2048 bits up, the keys meet the conditions of FIPS 186-5 for random probable primes (A.1.1, A.1.3
// and B.3). Their arithmetic is constant-time, up to the checks that crypto/rsa makes on any key.
func GenerateKeys(ctx context.Context, dev *device.Device, bits, n int) ([]*rsa.PrivateKey, error) {
	refusal := cmp.Or(call.Handle(dev).Check(), context.Cause(ctx))
	switch {
	case refusal != nil:
	case bits < minBits || bits > modexp.MaxBits || bits%2 != 0:
		refusal = fmt.Errorf("cannot generate RSA keys of %d bits; the size is an even number from %d to %d", bits, minBits, modexp.MaxBits)
	case n < 0:
		refusal = fmt.Errorf("cannot generate %d RSA keys", n)
	}

	var keys []*rsa.PrivateKey
	if refusal == nil && n > 0 {
		const stages = 3 // two primes, and the key
		refusal = progress.Track(ctx, n, stages, func(ctx context.Context) (err error) {
			keys, err = generateKeys(ctx, dev, bits, n)
			return err
		})
	}
	if refusal != nil {
		return nil, batch.OfWholeCall(refusal)
	}
	return keys, nil
}

func generateKeys(ctx context.Context, dev *device.Device, bits, n int) (keys []*rsa.PrivateKey, err error) {
	const mostAtOnce = 1 << 15 // keys; their primes fill a GPU many times
	primes := new(device.Batch)
	defer func() { call.Contents(primes).Wipe() }()
	for len(keys) < n {
		// A.1.3, steps 4 and 5. A prime whose top two bits are set is above √2·2^(nlen/2 - 1).
		if err := field.GeneratePrimes(ctx, dev, primes, bits/2, 2*min(n-len(keys), mostAtOnce)); err != nil {
			return nil, err
		}
		some, err := keysOfPairs(ctx, primes)
		if err != nil {
			return nil, err
		}
		keys = append(keys, some...)
	}
	return keys, nil
}

// keysOfPairs returns the keys of those pairs of primes that have one.
func keysOfPairs(ctx context.Context, primes *device.Batch) ([]*rsa.PrivateKey, error) {
	pairs, meter := primes.Len()/2, progress.Of(ctx)
	keys, failures := make([]*rsa.PrivateKey, pairs), make([]error, pairs)
	parallel.Each(pairs, 1, func(i int) {
		if ctx.Err() == nil {
			keys[i], failures[i] = keyOfPair(primes.At(2*i), primes.At(2*i+1))
			meter.Add(1)
		}
	})
	if err := cmp.Or(context.Cause(ctx), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(keys, func(key *rsa.PrivateKey) bool { return key == nil }), nil
}

// keyOfPair returns the key of two primes of one length. It returns nil if e divides p - 1 or q - 1 (A.1.3,
// steps 4.5 and 5.6), as happens to one pair in 32,768.
func keyOfPair(p, q []byte) (*rsa.PrivateKey, error) {
	e, pLessOne, qLessOne := exponentBytes(generatedExponent), lessOne(p), lessOne(q)
	// λ = lcm(p - 1, q - 1), and d = 1/e mod λ (A.1.1, criterion 3)
	lambda := ring.LCM(pLessOne, qLessOne)
	d, coprime := ring.InverseOfPublic(e, lambda)
	// dP = 1/e mod p-1, dQ = 1/e mod q-1, and qInv = 1/q mod p (RFC 8017, section 3.2)
	dP, _ := ring.InverseOfPublic(e, pLessOne)
	dQ, _ := ring.InverseOfPublic(e, qLessOne)
	qInv, _ := ring.New(p).Inverse(q)
	defer func() {
		for _, secret := range [][]byte{pLessOne, qLessOne, lambda, d, dP, dQ, qInv} {
			clear(secret)
		}
	}()
	if !coprime {
		return nil, nil
	}

	integer := func(x []byte) *big.Int { return new(big.Int).SetBytes(x) }
	key := &rsa.PrivateKey{
		PublicKey:   rsa.PublicKey{N: integer(ring.Product(p, q)), E: generatedExponent},
		D:           integer(d),
		Primes:      []*big.Int{integer(p), integer(q)},
		Precomputed: rsa.PrecomputedValues{Dp: integer(dP), Dq: integer(dQ), Qinv: integer(qInv)},
	}
	// crypto/rsa checks all these values against each other, with arithmetic of its own. It also requires
	// |p - q| > 2^(nlen/2 - 100) (A.1.3, step 5.5) and d > 2^(nlen/2) (A.1.1). Sound randomness misses those
	// with a chance of 2^-97, so that is an error too.
	key.Precompute()
	if err := key.Validate(); err != nil {
		return nil, fmt.Errorf("a fresh RSA key is not valid, so the host or its randomness is at fault: %w", err)
	}
	return key, nil
}
