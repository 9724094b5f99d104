package dsa

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/hidden"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public. The equations can be
// computed with any odd p and any g, so only q is prime.

const sampleItems = 4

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

func (s signShape) Samples() []program.Sample { return []program.Sample{s.Typical()} }

func (s signShape) Typical() program.Sample {
	g := newGroup(s.sampleP(), s.sampleQ().Bytes(), program.SampleBytes(2, s.p/8-1))
	x := make([]byte, s.q/8)
	copy(x[1:], program.SampleBytes(3, len(x)))
	digests := batch.Of(bytes.Repeat([]byte{0xff}, s.q/8))
	for i := 1; i < sampleItems; i++ {
		digests.Append(program.SampleBytes(3+i, s.q/8))
	}
	o := &signOperation{key: &Key{group: g, x: hidden.NewSecret(x)}, options: Options{P1363: true, Deterministic: s.deterministic},
		digests: digests, nonces: g.q.SampleNonces(s.deterministic)}
	return call.Sample(o, s, sampleItems)
}

func (s verifyShape) Samples() []program.Sample {
	usual, unlucky := s.sampleP(), modexp.UnluckyModulus(s.p/8)
	if s.shared {
		return []program.Sample{s.sample(sampleItems, usual), s.sample(1, unlucky)}
	}
	return []program.Sample{s.sample(sampleItems, usual, unlucky)}
}

func (s verifyShape) Typical() program.Sample { return s.sample(sampleItems-1, s.sampleP()) }

// sample gives the moduli to n items in turn. Only the last of sampleItems is not valid.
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
		r := combine(key, u1, u2)
		sig := mulMod(r, new(big.Int).ModInverse(u2, q), q)
		z := mulMod(u1, sig, q).FillBytes(make([]byte, size))
		if i == sampleItems-1 {
			z[size-1] ^= 1
		}
		o.keys = append(o.keys, key)
		o.digests.Append(z)
		o.sigs.Append(append(r.FillBytes(make([]byte, size)), sig.FillBytes(make([]byte, size))...))
	}
	return call.Sample(o, s, n)
}
