package schnorr

import (
	"bytes"
	"context"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public. Each list of cases
// begins with typicalItems ordinary ones, which are the load for timings.

const typicalItems = 3

// must serves the samples' own arithmetic, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic("schnorr: a sample is wrong: " + err.Error())
	}
	return value
}

func samplePair(seed int) []byte { return must(pairOnHost(program.SampleBytes(seed, size))) }

func sampleMessage(i int, hashesOnHost bool) []byte {
	if hashesOnHost {
		return program.SampleBytes(10+i, size+1)
	}
	return program.SampleBytes(10+i, size)
}

// Samples has enough items for nonces on both sides of n/2, and points of both parities.
func (s signShape) Samples() []program.Sample { return []program.Sample{s.sample(12)} }

func (s signShape) Typical() program.Sample { return s.sample(typicalItems) }

func (s signShape) sample(n int) program.Sample {
	o := &signOperation{ctx: context.Background(), keys: sharedPair(samplePair(0), n, nil), messages: new(batch.Batch)}
	for i := range n {
		o.messages.Append(sampleMessage(i, s.hashesOnHost))
	}
	return call.Sample(o, s, n)
}

// verifyCase is an item of a verification.
type verifyCase struct{ key, message, sig []byte }

// sampler makes signatures with a chosen r.
type sampler struct{ pair, message []byte }

// forge returns the case with this r in which verification computes k·G. So s = k + e·d.
func (c sampler) forge(r, k []byte) verifyCase {
	n, key := ec.Secp256k1().Scalars, c.pair[size:]
	return verifyCase{key, c.message, slices.Concat(r, n.Add(k, c.challengeTimesKey(r)))}
}

func (c sampler) challengeTimesKey(r []byte) []byte {
	e := must(challengeTag.hash(context.Background(), r, c.pair[size:], c.message))
	return ec.Secp256k1().Scalars.Mul(e[:], c.pair[:size])
}

func (s verifyShape) typicalCases() (cases []verifyCase) {
	for i := range typicalItems {
		c, nonce := sampler{samplePair(0), sampleMessage(i, s.hashesOnHost)}, samplePair(20+i)
		if !s.tabled {
			c.pair = samplePair(i)
		}
		cases = append(cases, c.forge(nonce[size:], nonce[:size]))
	}
	return cases
}

func (s verifyShape) Samples() []program.Sample {
	c, n, nonce := sampler{samplePair(0), sampleMessage(typicalItems, s.hashesOnHost)}, ec.Secp256k1().Scalars, samplePair(30)
	k, r, zero := nonce[:size], nonce[size:], make([]byte, size)
	minusED := n.Sub(nil, c.challengeTimesKey(r))
	cases := append(s.typicalCases(),
		c.forge(r, n.Sub(nil, k)),           // y is odd
		c.forge(zero, nil),                  // the sum is infinity
		c.forge(r, minusED),                 // s = 0
		c.forge(r, n.Add(minusED, minusED))) // the two terms are equal
	for at := 0; at < size; at += 4 { // one bit in one word of r is all that is wrong
		wrong := bytes.Clone(r)
		wrong[at] ^= 1
		cases = append(cases, c.forge(wrong, k))
	}
	if !s.tabled { // 5 is no point's x. 1 and p - 3 are, but p + 1 is not reduced.
		p := ec.Secp256k1().P
		for _, x := range []*big.Int{big.NewInt(5), big.NewInt(1), new(big.Int).Sub(p, big.NewInt(3)), new(big.Int).Add(p, big.NewInt(1))} {
			cases = append(cases, verifyCase{x.FillBytes(make([]byte, size)), c.message, cases[0].sig})
		}
	}
	return []program.Sample{s.sample(cases)}
}

func (s verifyShape) Typical() program.Sample { return s.sample(s.typicalCases()) }

func (s verifyShape) sample(cases []verifyCase) program.Sample {
	o := &verifyOperation{verifyShape: s, ctx: context.Background(), keys: new(batch.Batch), messages: new(batch.Batch), sigs: new(batch.Batch)}
	for _, c := range cases {
		o.keys.Append(c.key)
		o.messages.Append(c.message)
		o.sigs.Append(c.sig)
	}
	o.tabledKey = must(ec.Secp256k1().Decode(evenPoint(cases[0].key)))
	return call.Sample(o, s, len(cases))
}
