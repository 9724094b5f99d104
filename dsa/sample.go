package dsa

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public. The equations can be
// computed with any odd p and any g, so only q is prime.

const sampleItems = 4

// A verification's sample has validItems valid signatures, and then two whose r is wrong in one bit.
const validItems, verifyItems = 3, 5

// sampleQ returns the first prime from a fixed number on. It lies well below a power of two, as a
// real q may, so that digests can exceed it.
func (s sizes) sampleQ() *big.Int {
	q := number(program.SampleOdd(1, s.q/8))
	for !q.ProbablyPrime(0) {
		q.Add(q, big.NewInt(2))
	}
	return q
}

func (s sizes) sampleP() []byte { return program.SampleOdd(0, s.p/8) }

func (s signShape) Samples() []program.Sample {
	samples := []program.Sample{s.Typical(), words.DivisionSample(s), words.InverseSample(s)}
	samples = append(samples, modexp.CombSamples(s, s.p)...)
	if s.kernelHash != 0 { // only with a given nonce can a sample choose s
		given := signShape{sizes: s.sizes, deterministic: true}
		samples = append(samples, given.Typical(), dss.Order(s.sampleQ().Bytes()).DeterministicSample(s, s.kernelHash))
	}
	return samples
}

func (s signShape) Typical() program.Sample {
	g := newGroup(s.sampleP(), s.sampleQ().Bytes(), program.SampleBytes(2, s.p/8-1))
	x := make([]byte, s.q/8)
	copy(x[1:], program.SampleBytes(3, len(x)))
	digests := batch.Of(bytes.Repeat([]byte{0xff}, s.q/8))
	for i := 1; i < sampleItems-1; i++ {
		digests.Append(program.SampleBytes(3+i, s.q/8))
	}
	nonces := g.q.SampleNonces(s.deterministic)
	digests.Append(digestOfSmallRemainder(g, nonces, digests.Len(), x))
	if s.kernelHash != 0 {
		nonces = g.q.Deterministic(s.kernelHash, func(int) []byte { return x }, digests.At)
	}
	o := &signOperation{key: &Key{group: g, x: hidden.NewSecret(x)}, options: Options{P1363: true, Deterministic: s.deterministic},
		digests: digests, nonces: nonces}
	return call.Sample(o, s, sampleItems)
}

// digestOfSmallRemainder returns a digest with which item i reduces a number that lies just above a
// multiple of q, as only the last subtraction of a division can. That is a hedged nonce, or else s.
func digestOfSmallRemainder(g *group, nonces dss.Nonces, i int, x []byte) []byte {
	const leadingZeros = 9
	q, z := number(g.q), make([]byte, len(g.q))
	nonce := func() *big.Int {
		k := number(nonces.OnHost(g.q, i, x, z))
		return k.Mod(k, q)
	}
	if nonces.Given != nil { // z = k - x·r, which makes s one
		k := nonce()
		r := number(g.power(k.Bytes()))
		return k.Sub(k, mulMod(number(x), r, q)).Mod(k, q).FillBytes(z)
	}
	for n := int64(1); nonce().BitLen() > q.BitLen()-leadingZeros; n++ {
		big.NewInt(n).FillBytes(z)
	}
	return z
}

func (s verifyShape) Samples() []program.Sample {
	usual, unlucky := s.sampleP(), modexp.UnluckyModulus(s.p/8)
	ofWords := []program.Sample{words.DivisionSample(s), words.InverseSample(s), words.ComparisonSample(s)}
	if s.shared {
		samples := append([]program.Sample{s.sample(verifyItems, usual), s.sample(1, unlucky)}, ofWords...)
		if s.tables {
			samples = append(samples, modexp.CombSamples(s, s.p)...)
		}
		return samples
	}
	full := bytes.Repeat([]byte{0xff}, s.p/8) // at the end of the range of a division's estimates
	return append([]program.Sample{s.sample(verifyItems, usual, unlucky, full)}, ofWords...)
}

func (s verifyShape) Typical() program.Sample { return s.sample(validItems, s.sampleP()) }

// sample gives the moduli to n items in turn.
func (s verifyShape) sample(n int, moduli ...[]byte) program.Sample {
	o := &verifyOperation{options: Options{P1363: true}, digests: new(batch.Batch), sigs: new(batch.Batch)}
	q, size := s.sampleQ(), s.q/8
	random := func(seed, bytes int) *big.Int { return number(program.SampleBytes(seed, bytes)) }
	for i := range n {
		key := &dsa.PublicKey{Parameters: dsa.Parameters{P: number(moduli[i%len(moduli)]), Q: q, G: random(2, s.p/8-1)}, Y: random(3, s.p/8-1)}
		// Choose u1 and u2, and work back to the signature and the digest.
		u1, u2 := random(10+i, size), random(20+i, size)
		u1.Mod(u1, q)
		u2.Mod(u2, q)
		if 0 < i && i < validItems { // z·w is zero, or just above a multiple of q
			u1.SetInt64(int64(i - 1))
		}
		r := combine(key, u1, u2)
		if i >= validItems { // only its lowest word, or only its highest, shows that it is wrong
			bit := (i - validItems) * (s.q - 32)
			r.SetBit(r, bit, r.Bit(bit)^1)
		}
		sig := mulMod(r, new(big.Int).ModInverse(u2, q), q)
		z := mulMod(u1, sig, q).FillBytes(make([]byte, size))
		o.keys = append(o.keys, key)
		o.digests.Append(z)
		o.sigs.Append(append(r.FillBytes(make([]byte, size)), sig.FillBytes(make([]byte, size))...))
	}
	return call.Sample(o, s, n)
}
