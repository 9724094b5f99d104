package curve

import (
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The tasks for known-answer tests and timings. All their numbers are public. Each list of cases
// begins with typicalItems ordinary ones, which are the load for timings.

const typicalItems = 3

// sampler makes the numbers and points of a curve's samples.
type sampler struct{ *ec.Curve }

func (c sampler) random(seed int) *big.Int {
	x := number(program.SampleBytes(seed, 2*c.Size))
	return x.Mod(x, c.N)
}

func plus(x *big.Int, offset int64) *big.Int { return new(big.Int).Add(x, big.NewInt(offset)) }

// times returns k·G.
func (c sampler) times(k *big.Int) []byte {
	point, _ := c.Host.Combine(scalar(c.Curve, k), nil, nil)
	return point
}

// edgeScalars returns the ends of the range, and both sides of its middle, where scalars are folded.
// Folding 3n/8 by mistake would give a scalar with a bit too many, as folding n/2 would not.
func (c sampler) edgeScalars() []*big.Int {
	half := number(c.HalfOrder)
	threeEighths := new(big.Int).Sub(half, new(big.Int).Rsh(half, 2))
	return []*big.Int{big.NewInt(1), big.NewInt(2), threeEighths, half, plus(half, 1), plus(c.N, -2), plus(c.N, -1)}
}

// exceptionalPairs returns the scalars with which u1·G + u2·Q is no ordinary sum, for Q = d·G.
func (c sampler) exceptionalPairs(d *big.Int) [][2]*big.Int {
	u := c.random(30)
	ud := number(scalar(c.Curve, new(big.Int).Mul(u, d)))
	return [][2]*big.Int{
		{ud, u},                        // the two points are equal
		{new(big.Int).Sub(c.N, ud), u}, // opposite
		{big.NewInt(0), u},             // the first is infinity
		{plus(c.N, -1), big.NewInt(1)},
		{big.NewInt(1), plus(c.N, -1)},
	}
}

// samplePoints returns a sample's points. If they get a table, the first is that point, uncompressed.
func (k pointsKind) samplePoints(points *batch.Batch) publicPoints {
	return publicPoints{Batch: points, pointsKind: k, tabledPoint: points.At(0)}
}

// firstFrom returns the point with the least x from a start on, and the least x that has no point.
func (c sampler) firstFrom(start *big.Int) (point, twisted []byte) {
	for x := start; point == nil || twisted == nil; x = plus(x, 1) {
		compressed := append([]byte{ec.CompressedEven}, x.FillBytes(make([]byte, c.Size))...)
		found, err := c.Decode(compressed)
		switch {
		case err == nil && point == nil:
			point = found
		case err != nil && twisted == nil:
			twisted = compressed
		}
	}
	return point, twisted
}

// xOfOne holds, for each curve, an x with which (x, 1) is a point.
var xOfOne = map[string]string{
	"P-224":     "3b5889352ddf7468bf8c0729212aa1b2a3fcb1a844b8be91abb753d5",
	"P-256":     "9e78d4ef60d05f750f6636209092bc43cbdd6b47e11a9de20a9feb2a50bb96c",
	"P-384":     "2261b2bf605c22f2f3aef6338719b2c486388ad5240719a5257315969ef01ba27f0a104c89704773a81fdabee6ab5c78",
	"P-521":     "d9cb7a32dab342f863edb340f3ea61ddf833e755ce66bb1a918a42714ba05bcdf4ff10994f616a9d80cd0b48b326e3a8a2a8f5634d824875b6e71fb7cddd7b5018",
	"secp256k1": "cbb0deab125754f1fdb2038b0434ed9cb3fb53ab735391129994a535d925f673",
}

// besideP returns the point whose y is p + 1 or p - 1. Only the second is reduced.
func (c sampler) besideP(offset int64) []byte {
	x, _ := new(big.Int).SetString(xOfOne[c.Name], 16)
	point := c.Marshal(x, plus(c.P, -1))
	if _, err := c.Decode(point); err != nil {
		panic("curve: the sample point is wrong: " + err.Error())
	}
	return c.Marshal(x, plus(c.P, offset))
}

// edgePoints returns good points whose x, and whose y, is just below p.
func (c sampler) edgePoints() [][]byte {
	const margin = 64 // every other x has a point
	largeX, _ := c.firstFrom(plus(c.P, -margin))
	return [][]byte{largeX, c.besideP(-1)}
}

// badPoints returns points that are well formed, so that only a kernel can refuse them.
func (c sampler) badPoints(compressed bool) [][]byte {
	small, twisted := c.firstFrom(big.NewInt(1))
	x, y := c.Coordinates(small)
	bad := [][]byte{c.Marshal(x, plus(y, 1)), c.Marshal(new(big.Int).Add(x, c.P), y), c.besideP(1)}
	if compressed {
		bad = append(bad, twisted)
	}
	return bad
}

// encode compresses all but every fourth point, if the shape has compressed ones.
func (c sampler) encode(point []byte, i int, compressed bool) []byte {
	if !compressed || i%4 == 3 {
		return point
	}
	short := make([]byte, 1+c.Size)
	c.Compress(short, point)
	return short
}

func (s multiplyShape) Samples() []program.Sample {
	c := sampler{s.curve}
	ks := append([]*big.Int{c.random(0), c.random(1), c.random(2)}, c.edgeScalars()...)
	if s.reduce { // two that give infinity, the largest of the order's length, and a longer one
		largest := plus(new(big.Int).Lsh(big.NewInt(1), uint(c.BitSize)), -1)
		ks = append(ks, big.NewInt(0), c.N, largest, new(big.Int).Mul(c.random(3), c.random(4)))
	}
	scalars, points := s.sampleInputs(ks)
	for i, point := range append(c.edgePoints(), c.badPoints(s.compressed)...) {
		scalars.Append(c.random(5 + i).Bytes())
		points.Append(point)
	}
	samples := []program.Sample{call.Sample(s.operation(scalars, points), s, scalars.Len())}
	if s.reduce {
		samples = append(samples, words.DivisionSample(s))
	}
	return samples
}

func (s multiplyShape) Typical() program.Sample {
	c := sampler{s.curve}
	scalars, points := s.sampleInputs([]*big.Int{c.random(0), c.random(1), c.random(2)})
	return call.Sample(s.operation(scalars, points), s, typicalItems)
}

// sampleInputs gives each scalar a good point.
func (s multiplyShape) sampleInputs(ks []*big.Int) (scalars, points *batch.Batch) {
	c, scalars, points := sampler{s.curve}, new(batch.Batch), new(batch.Batch)
	for i, k := range ks {
		scalars.Append(k.Bytes())
		points.Append(c.encode(c.times(c.random(100+i)), i, s.compressed))
	}
	return scalars, points
}

// digestOf returns the digest that stands for e mod n.
func (c sampler) digestOf(e *big.Int) []byte {
	e = number(scalar(c.Curve, e))
	return e.Lsh(e, uint(8*c.Size-c.BitSize)).FillBytes(make([]byte, c.Size))
}

// xOf returns a point's x mod n, or 1 for infinity.
func (c sampler) xOf(point []byte) *big.Int {
	if ec.IsInfinity(point) {
		return big.NewInt(1)
	}
	return number(scalar(c.Curve, number(point[1:1+c.Size])))
}

func (s signShape) Samples() []program.Sample {
	switch {
	case s.kernelHash != 0: // only with a given nonce can a sample make s zero
		given := signShape{curve: s.curve, deterministic: true, lowS: s.lowS, recoverable: s.recoverable}
		return []program.Sample{s.sample(8), given.sample(8), s.curve.Order.DeterministicSample(s, s.kernelHash), words.DivisionSample(s)}
	case s.deterministic:
		return []program.Sample{s.sample(8)}
	}
	return []program.Sample{s.sample(8), words.DivisionSample(s)}
}

func (s signShape) Typical() program.Sample { return s.sample(typicalItems) }

// sample has enough items for nonces and values of s on both sides of n/2.
func (s signShape) sample(n int) program.Sample {
	c, keys, digests := sampler{s.curve}, new(batch.Batch), new(batch.Batch)
	nonces := c.Order.SampleNonces(s.deterministic)
	for i := range n {
		d, digest := c.random(i), program.SampleBytes(50+i, c.Size)
		switch {
		case i != typicalItems || s.kernelHash != 0:
		case !s.deterministic:
			digest = c.digestOfSmallNonce(nonces, i, d)
		default: // e = -r·d, which makes s zero
			r := c.xOf(c.times(number(nonces.OnHost(c.Order, i, nil, nil))))
			digest = c.digestOf(r.Mul(r, d).Neg(r))
		}
		keys.Append(d.Bytes())
		digests.Append(digest)
	}
	if s.kernelHash != 0 {
		nonces = c.Order.Deterministic(s.kernelHash, keys.At, digests.At)
	}
	o := &signOperation{signShape: s, options: Options{P1363: true}, keys: newPrivateKeys(s.curve, keys), digests: digests, nonces: nonces}
	return call.Sample(o, s, n)
}

// digestOfSmallNonce returns a digest whose hedged nonce lies just above a multiple of n. Only the
// last subtraction of a division reduces such a number.
func (c sampler) digestOfSmallNonce(nonces dss.Nonces, i int, d *big.Int) []byte {
	const leadingZeros = 9
	for e := big.NewInt(1); ; e = plus(e, 1) {
		k := number(nonces.OnHost(c.Order, i, d.Bytes(), e.Bytes()))
		if k.Mod(k, c.N).BitLen() <= c.BitSize-leadingZeros {
			return c.digestOf(e)
		}
	}
}

// verifyCase is an item of a verification.
type verifyCase struct {
	key, digest, r, s []byte
	id                byte
}

// forge returns the case in which verification computes u1·G + u2·Q, for the key Q = d·G. It is
// valid unless that is infinity.
func (c sampler) forge(d, u1, u2 *big.Int) verifyCase {
	return c.forgeWrongly(d, u1, u2, new(big.Int))
}

// forgeWrongly is forge with some bits of r flipped, so that only those tell it from the point's x.
func (c sampler) forgeWrongly(d, u1, u2, flipped *big.Int) verifyCase {
	k := new(big.Int).Mul(u2, d)
	point := c.times(k.Add(k, u1))
	r := c.xOf(point)
	r.Xor(r, flipped)
	s := new(big.Int).ModInverse(u2, c.N)
	s.Mul(s, r)
	return verifyCase{key: c.times(d), digest: c.digestOf(new(big.Int).Mul(u1, s)), r: scalar(c.Curve, r), s: scalar(c.Curve, s),
		id: point[len(point)-1] & oddY}
}

func (s verifyShape) typicalCases() (cases []verifyCase) {
	c := sampler{s.curve}
	for i := range typicalItems {
		d := c.random(0)
		if !s.tabled {
			d = c.random(i)
		}
		cases = append(cases, c.forge(d, c.random(10+i), c.random(20+i)))
	}
	return cases
}

func (s verifyShape) Samples() []program.Sample {
	c := sampler{s.curve}
	d, u := c.random(0), c.random(30)
	lowest := big.NewInt(1)
	highest := new(big.Int).Lsh(lowest, uint(c.BitSize-1))
	wrong := c.forgeWrongly(d, c.random(31), u, lowest)
	cases := append(s.typicalCases(), wrong, c.forgeWrongly(d, c.random(32), u, highest))
	for _, pair := range c.exceptionalPairs(d) {
		cases = append(cases, c.forge(d, pair[0], pair[1]))
	}
	if s.recoverable { // one with each parity, where only that is wrong
		mirrored := c.forge(d, new(big.Int).Neg(c.random(10)), new(big.Int).Neg(c.random(20)))
		for _, v := range []verifyCase{cases[0], mirrored} {
			v.id ^= oddY
			cases = append(cases, v)
		}
		for bit := 32; bit < c.BitSize-1; bit += 32 { // its kernel has a comparison of its own
			cases = append(cases, c.forgeWrongly(d, c.random(31), u, new(big.Int).Lsh(lowest, uint(bit))))
		}
	}
	if s.tabled {
		return []program.Sample{s.sample(cases), words.DivisionSample(s), words.ComparisonSample(s)}
	}

	// With e = 0 and s = r, verification computes the key itself. The first one's x is above n.
	above, _ := c.firstFrom(plus(c.N, 1))
	for _, key := range append([][]byte{above}, c.edgePoints()...) {
		r := scalar(s.curve, c.xOf(key))
		cases = append(cases, verifyCase{key: key, digest: []byte{0}, r: r, s: r, id: recoveryID(s.curve, key)})
	}
	for i := range cases {
		cases[i].key = c.encode(cases[i].key, i, s.compressed)
	}
	for _, key := range c.badPoints(s.compressed) {
		cases = append(cases, verifyCase{key: key, digest: wrong.digest, r: wrong.r, s: wrong.s})
	}
	return []program.Sample{s.sample(cases), words.DivisionSample(s), words.ComparisonSample(s)}
}

func (s verifyShape) Typical() program.Sample {
	cases := s.typicalCases()
	for i := range cases {
		cases[i].key = sampler{s.curve}.encode(cases[i].key, i, s.compressed)
	}
	return s.sample(cases)
}

func (s verifyShape) sample(cases []verifyCase) program.Sample {
	keys, digests, sigs := new(batch.Batch), new(batch.Batch), new(batch.Batch)
	for _, c := range cases {
		sig := slices.Concat(c.r, c.s)
		if s.recoverable {
			sig = append(sig, c.id)
		}
		keys.Append(c.key)
		digests.Append(c.digest)
		sigs.Append(sig)
	}
	o := &verifyOperation{verifyShape: s, options: Options{P1363: true}, keys: s.samplePoints(keys), digests: digests, sigs: sigs}
	return call.Sample(o, s, len(cases))
}
