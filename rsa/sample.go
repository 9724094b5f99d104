package rsa

import (
	"bytes"
	"context"
	"crypto/rsa"
	"errors"
	"math"
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. Their keys are public.

// sampleExponent is a prime that takes every kind of move in sliding windows: it is dense enough
// for a table, and has a long run of zeros.
const sampleExponent = 0b110_1101_1110_1000_0000_0000_1110_1001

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
	p := new(big.Int).SetBytes(program.SampleOdd(size.bits+which, size.bits/8))
	return p.Add(p, big.NewInt(size.offsets[which]))
}

// sampleKey returns a key whose primes are as large as the shape allows. Swapped, they make another key.
func (s privateShape) sampleKey(e int, swapped bool) *Key {
	p := samplePrime(min(s.half, s.full-samplePrimes[0].bits), 0)
	q := samplePrime(min(s.half, s.full-p.BitLen()), 1)
	if swapped {
		p, q = q, p
	}
	one := big.NewInt(1)
	order := new(big.Int).Mul(new(big.Int).Sub(p, one), new(big.Int).Sub(q, one))
	key, err := newKey(nil, &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: e},
		D: new(big.Int).ModInverse(big.NewInt(int64(e)), order), Primes: []*big.Int{p, q}})
	if err != nil {
		panic("rsa: the sample key is wrong: " + err.Error())
	}
	return key
}

// sampleInputs is how many inputs sampleInput has. The first typicalInputs are random.
const sampleInputs, typicalInputs = 5, 2

// sampleInput writes an input below the modulus n to a zeroed block.
func sampleInput(i int, n, block []byte) {
	switch i {
	case typicalInputs: // 0
	case typicalInputs + 1:
		block[len(block)-1] = 1
	case typicalInputs + 2:
		copy(block, lessOne(n))
	default:
		copy(block[1:], program.SampleBytes(i, len(block)))
	}
}

// sample gives the keys to n items in turn.
func (s privateShape) sample(n int, keys ...*Key) program.Sample {
	o := &privateOperation{keys: keys[:1]}
	for i := 1; i < n && !s.shared; i++ {
		o.keys = append(o.keys[:i:i], keys[i%len(keys)])
	}
	o.encode = func(i int, key *Key, block []byte) error {
		sampleInput(i, key.n.bytes, block)
		return nil
	}
	if s.blinded {
		o.blinding = func(i int, dst []byte) { copy(dst, program.SampleBytes(sampleInputs+i, len(dst))) }
	}
	return call.Sample(o, s, n)
}

// fitting returns s with room for the exponents of a key.
func (s privateShape) fitting(k *Key) privateShape {
	primes := k.primes.Reveal()
	s.exponentBytes = max(s.exponentBytes, primes[0].Size(), primes[1].Size())
	return s
}

func (s privateShape) Samples() []program.Sample {
	e := sampleExponent
	if s.fermat {
		e = usualExponent
	}
	keys := []*Key{s.sampleKey(e, false)}
	switch {
	case !s.sharedE:
		keys = append(keys, s.sampleKey(usualExponent, true))
	case !s.shared:
		keys = append(keys, s.sampleKey(e, true))
	}
	return []program.Sample{s.fitting(keys[0]).sample(sampleInputs, keys...), s.faultySample(), words.DivisionSample(s), words.ComparisonSample(s)}
}

// faultySample has a key with wrong private exponents, so the check with the public key must fail
// its item. They are short, which makes it quick.
func (s privateShape) faultySample() program.Sample {
	key := s.sampleKey(usualExponent, false)
	for i := range key.primes.Reveal() {
		key.primes.Reveal()[i].exponent = []byte{3}
	}
	s.exponentBytes = 1
	sample := s.sample(1, key)
	onCPU := sample.CPU
	sample.CPU = func(ctx context.Context, i int, room []byte) (int, error) {
		n, err := onCPU(ctx, i, room)
		if errors.Is(err, errCheck) {
			err = program.ErrFault
		}
		return n, err
	}
	return sample
}

func (s privateShape) Typical() program.Sample {
	key := s.sampleKey(usualExponent, false)
	return s.fitting(key).sample(typicalInputs, key)
}

// sample gives the keys to n items in turn.
func (s publicShape) sample(n int, keys ...*rsa.PublicKey) program.Sample {
	o := &publicOperation{verifier: s.sampleVerifier()}
	for i := range n {
		o.keys = append(o.keys, keys[i%len(keys)])
	}
	o.encode = func(i int, block []byte) error {
		sampleInput(i, o.key(i).N.Bytes(), block)
		return nil
	}
	return call.Sample(o.start(), s, n)
}

func publicKey(modulus []byte, e int) *rsa.PublicKey {
	return &rsa.PublicKey{N: new(big.Int).SetBytes(modulus), E: e}
}

// fitExponent returns e if the shape allows it, and otherwise one that it does.
func (s publicShape) fitExponent(e int) int {
	switch {
	case s.eBytes > 0:
		return e & (1<<(8*s.eBytes) - 1)
	case s.fermat:
		return usualExponent
	case modexp.IsFermat(e):
		return e + 2
	}
	return e
}

// Samples checks the powers apart from any matcher, since a verdict says too little of them.
func (s publicShape) Samples() []program.Sample {
	plain := s
	plain.matcher = noMatcher
	return append(plain.powerSamples(), s.matcherSamples()...)
}

func (s publicShape) powerSamples() []program.Sample {
	size, e := s.Bits/8, s.fitExponent(sampleExponent)
	usual := publicKey(program.SampleOdd(0, size), e)
	unlucky := publicKey(modexp.UnluckyModulus(size), e)
	if s.Shared {
		return []program.Sample{s.sample(sampleInputs, usual), s.sample(1, unlucky)}
	}
	if s.eBytes > 0 {
		unlucky.E = s.fitExponent(math.MaxInt)
	}
	// The GPU divides by each modulus, and this one is at the end of the estimates' range. The extra
	// item gives it a random input.
	full := publicKey(bytes.Repeat([]byte{0xff}, size), e)
	return []program.Sample{s.sample(sampleInputs+1, usual, unlucky, full), words.DivisionSample(s)}
}

func (s publicShape) Typical() program.Sample {
	return s.sample(typicalInputs, publicKey(program.SampleOdd(0, s.Bits/8), s.fitExponent(usualExponent)))
}
