package rsa

import (
	"crypto/rsa"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. Their keys are public.

const sampleItems = 3

// samplePrimes holds, for each size, how far two primes lie above two fixed numbers.
var samplePrimes = []struct {
	bits    int
	offsets [2]int64
}{
	{256, [2]int64{104, 124}},
	{512, [2]int64{70, 290}},
	{768, [2]int64{254, 266}},
	{1024, [2]int64{824, 700}},
	{1536, [2]int64{1174, 38}},
	{2048, [2]int64{98, 110}},
	{3072, [2]int64{2496, 6800}},
	{4096, [2]int64{6306, 700}},
}

// samplePrime returns one of the two largest sample primes of up to `bits` bits.
func samplePrime(bits, which int) *big.Int {
	size := samplePrimes[0]
	for _, candidate := range samplePrimes {
		if candidate.bits <= bits {
			size = candidate
		}
	}
	p := sampleOdd(size.bits+which, size.bits)
	return p.Add(p, big.NewInt(size.offsets[which]))
}

func sampleOdd(seed, bits int) *big.Int {
	x := program.SampleBytes(seed, bits/8)
	x[0] |= 0xc0
	x[len(x)-1] |= 1
	return new(big.Int).SetBytes(x)
}

func sampleInput(i int, block []byte) error {
	copy(block[1:], program.SampleBytes(i, len(block)))
	return nil
}

func (s privateShape) Sample(bool) *program.Task {
	p := samplePrime(min(s.half, s.full-256), 0)
	q := samplePrime(min(s.half, s.full-p.BitLen()), 1)
	s.exponentBytes = max(s.exponentBytes, p.BitLen()/8, q.BitLen()/8)
	private := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: usualExponent}, Primes: []*big.Int{p, q}}
	order := new(big.Int).Sub(private.N, p)
	private.D = new(big.Int).ModInverse(big.NewInt(usualExponent), order.Sub(order, q).Add(order, big.NewInt(1)))
	key, err := newKey(nil, private, 0)
	if err != nil {
		panic("rsa: the sample key is wrong: " + err.Error())
	}
	c := &privateCall{keys: []*Key{key}, blinded: s.blinded, results: batch.NewResults(nil, sampleItems, key.n.Size()),
		encode: func(i int, _ *Key, block []byte) error { return sampleInput(i, block) }}
	return c.task(s, nil)
}

func (s publicShape) Sample(bool) *program.Task {
	key := &rsa.PublicKey{N: sampleOdd(0, s.Bits), E: usualExponent}
	c := &publicCall{keys: slices.Repeat([]*rsa.PublicKey{key}, sampleItems), modulus: key.N.Bytes(), encode: sampleInput,
		results: batch.NewResults(nil, sampleItems, s.Bits/8)}
	return c.task(s, nil)
}
