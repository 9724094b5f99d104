package ed25519

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/hex"
	"slices"

	"filippo.io/edwards25519"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public. Each list of cases
// begins with typicalItems ordinary ones, which are the load for timings.

const typicalItems = 3

func sampleKey(i int) []byte { return ed25519.NewKeyFromSeed(program.SampleBytes(i, size)) }

// flipped returns a string with one bit changed.
func flipped(s []byte, bit int) []byte {
	s = bytes.Clone(s)
	s[bit/8] ^= 1 << (bit % 8)
	return s
}

func (s publicShape) Typical() program.Sample { return s.sample(typicalItems) }

// Samples has enough seeds for each bit that clamping changes to be both set and clear.
func (s publicShape) Samples() []program.Sample { return []program.Sample{s.sample(12)} }

func (s publicShape) sample(n int) program.Sample {
	return call.Sample(publicOperation{func(i int) []byte { return program.SampleBytes(i, size) }}, s, n)
}

var typicalLengths = slices.Repeat([]int{32}, typicalItems)

func (s signShape) Typical() program.Sample { return s.sample(typicalLengths) }

// edgeLengths are those of messages that end at each place in a word. The padding of the challenge,
// and then of the nonce, just fits a block and just overflows it.
var edgeLengths = []int{0, 1, 2, 47, 48, 79, 80, longestOnDevice - 1}

func (s signShape) Samples() []program.Sample {
	return []program.Sample{s.sample(slices.Concat(typicalLengths, edgeLengths)), words.ComparisonSample(s)}
}

func (s signShape) sample(lengths []int) program.Sample {
	o := &signOperation{hasher: domain{}.hasher(context.Background()), messages: new(batch.Batch)}
	keys := new(batch.Batch)
	add := func(key []byte, length int) {
		keys.Append(key)
		o.messages.Append(program.SampleBytes(100+keys.Len(), length))
	}
	for i, length := range lengths {
		add(sampleKey(i), length)
	}
	if s.ownKeys && len(lengths) > typicalItems { // public halves that are wrong at either end
		add(flipped(sampleKey(0), 8*size), 1)
		add(flipped(sampleKey(0), 16*size-1), 1)
	}
	if o.keys = signersOf(keys); !s.ownKeys {
		o.keys = signersOf(batch.Of(keys.At(0)))
	}
	return call.Sample(o, s, keys.Len())
}

// verifyCase is an item of a verification.
type verifyCase struct{ key, message, sig []byte }

func sampleScalar(seed int) *edwards25519.Scalar {
	k, _ := edwards25519.NewScalar().SetUniformBytes(program.SampleBytes(seed, sha512.Size))
	return k
}

// eighthRoot returns a point of order 8.
func eighthRoot() *edwards25519.Point {
	encoding, _ := hex.DecodeString("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
	return opposite(encoding)
}

// pure returns the encoding of k·B, and mixed that of k·B plus a point of order 8.
func pure(k *edwards25519.Scalar) []byte { return new(edwards25519.Point).ScalarBaseMult(k).Bytes() }

func mixed(k *edwards25519.Scalar) []byte {
	p := new(edwards25519.Point).ScalarBaseMult(k)
	return p.Add(p, eighthRoot()).Bytes()
}

// sampleLength gives the cases after the typical ones the edgeLengths, in turn.
func sampleLength(seed int) int {
	if seed < typicalItems {
		return size
	}
	return edgeLengths[(seed-typicalItems)%len(edgeLengths)]
}

// forge signs with the scalar s and the nonce r, but takes A and R for their points.
func forge(s, r *edwards25519.Scalar, A, R []byte, seed int) verifyCase {
	message := program.SampleBytes(seed, sampleLength(seed))
	h := sha512.Sum512(slices.Concat(R, A, message))
	k, _ := edwards25519.NewScalar().SetUniformBytes(h[:])
	return verifyCase{key: A, message: message, sig: slices.Concat(R, k.MultiplyAdd(k, s, r).Bytes())}
}

func (s verifyShape) ordinaryCases(n int) (cases []verifyCase) {
	for i := range n {
		key, r := sampleScalar(i), sampleScalar(50+i)
		if s.tabled {
			key = sampleScalar(0)
		}
		cases = append(cases, forge(key, r, pure(key), pure(r), i))
	}
	return cases
}

func (s verifyShape) Typical() program.Sample { return s.sample(s.ordinaryCases(typicalItems)) }

func (s verifyShape) Samples() []program.Sample {
	const signBit = 8*size - 1
	key, r, zero := sampleScalar(0), sampleScalar(40), edwards25519.NewScalar()
	A, R, identity := pure(key), pure(r), pure(zero)
	offCurve := flipped(make([]byte, size), 1) // y = 2
	unreduced := bytes.Repeat([]byte{0xff}, size)
	unreduced[0] = 0x100 - 19 + 1 // the identity as y = p + 1, and with the sign of x set

	// Of the ordinary points, some take each way to their x.
	cases := append(s.ordinaryCases(typicalItems+len(edgeLengths)),
		forge(key, r, A, flipped(R, 0), 10),
		forge(key, r, A, flipped(R, signBit), 11),
		forge(key, r, A, offCurve, 12),
		forge(key, r, A, mixed(r), 13), // valid by ZIP 215 alone
		forge(key, zero, A, identity, 14),
		forge(key, zero, A, unreduced, 15)) // likewise
	if !s.tabled {
		one, _ := edwards25519.NewScalar().SetCanonicalBytes(flipped(make([]byte, size), 0))
		largest := one.Negate(one)
		cases = append(cases,
			forge(key, r, offCurve, R, 20),
			forge(key, r, flipped(A, signBit), R, 21),
			forge(key, r, mixed(key), R, 22),
			forge(zero, zero, unreduced, identity, 23),        // S = 0
			forge(zero, largest, identity, pure(largest), 24)) // S = L - 1
	}
	return []program.Sample{s.sample(cases), words.ComparisonSample(s)}
}

func (s verifyShape) sample(cases []verifyCase) program.Sample {
	o := &verifyOperation{verifyShape: s, hasher: domain{}.hasher(context.Background()),
		keys: new(batch.Batch), messages: new(batch.Batch), sigs: new(batch.Batch)}
	for _, c := range cases {
		o.keys.Append(c.key)
		o.messages.Append(c.message)
		o.sigs.Append(c.sig)
	}
	if s.tabled {
		o.tabledKey = opposite(cases[0].key)
	}
	return call.Sample(o, s, len(cases))
}
