package curve

import (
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
func (c sampler) edgeScalars() []*big.Int {
	half := number(c.HalfOrder)
	return []*big.Int{big.NewInt(1), big.NewInt(2), half, plus(half, 1), plus(c.N, -2), plus(c.N, -1)}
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

// badPoints returns points that are well formed, so that only a kernel can refuse them.
func (c sampler) badPoints(compressed bool) [][]byte {
	small, twisted := c.firstFrom(big.NewInt(1))
	x, y := c.Coordinates(small)
	bad := [][]byte{c.Marshal(x, plus(y, 1)), c.Marshal(new(big.Int).Add(x, c.P), y)}
	if above := new(big.Int).Add(y, c.P); above.BitLen() <= 8*c.Size {
		bad = append(bad, c.Marshal(x, above))
	}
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
	if s.reduce { // two that give infinity, and one that is longer than the order
		ks = append(ks, big.NewInt(0), c.N, new(big.Int).Mul(c.random(3), c.random(4)))
	}
	scalars, points := s.sampleInputs(ks)
	for i, point := range c.badPoints(s.compressed) {
		scalars.Append(c.random(5 + i).Bytes())
		points.Append(point)
	}
	return []program.Sample{call.Sample(s.operation(scalars, points), s, scalars.Len())}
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

func (s signShape) Samples() []program.Sample { return []program.Sample{s.sample(8)} }

func (s signShape) Typical() program.Sample { return s.sample(typicalItems) }

// sample has enough items for nonces and values of s on both sides of n/2.
func (s signShape) sample(n int) program.Sample {
	c, keys, digests := sampler{s.curve}, new(batch.Batch), new(batch.Batch)
	nonces := c.Order.SampleNonces(s.deterministic)
	for i := range n {
		d, digest := c.random(i), program.SampleBytes(50+i, c.Size)
		if i == typicalItems && s.deterministic { // e = -r·d, which makes s zero
			r := c.xOf(c.times(number(nonces.OnHost(c.Order, i, nil, nil))))
			digest = c.digestOf(r.Mul(r, d).Neg(r))
		}
		keys.Append(d.Bytes())
		digests.Append(digest)
	}
	o := &signOperation{signShape: s, options: Options{P1363: true}, keys: newPrivateKeys(s.curve, keys), digests: digests, nonces: nonces}
	return call.Sample(o, s, n)
}

// verifyCase is an item of a verification.
type verifyCase struct{ key, digest, r, s []byte }

// forge returns the case in which verification computes u1·G + u2·Q, for the key Q = d·G. It is
// valid unless that is infinity.
func (c sampler) forge(d, u1, u2 *big.Int) verifyCase {
	k := new(big.Int).Mul(u2, d)
	r := c.xOf(c.times(k.Add(k, u1)))
	s := new(big.Int).ModInverse(u2, c.N)
	s.Mul(s, r)
	return verifyCase{key: c.times(d), digest: c.digestOf(new(big.Int).Mul(u1, s)), r: scalar(c.Curve, r), s: scalar(c.Curve, s)}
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
	ud := new(big.Int).Mul(u, d)
	wrong := c.forge(d, c.random(31), u)
	wrong.digest[0] ^= 1
	cases := append(s.typicalCases(), wrong,
		c.forge(d, ud, u),                   // the two points are equal
		c.forge(d, new(big.Int).Neg(ud), u), // opposite
		c.forge(d, big.NewInt(0), u),        // the first is infinity
		c.forge(d, plus(c.N, -1), big.NewInt(1)),
		c.forge(d, big.NewInt(1), plus(c.N, -1)))
	if s.tabled {
		return []program.Sample{s.sample(cases)}
	}

	// With e = 0 and s = r, verification computes the key itself. This one's x is above n.
	above, _ := c.firstFrom(plus(c.N, 1))
	r := scalar(s.curve, c.xOf(above))
	cases = append(cases, verifyCase{key: above, digest: []byte{0}, r: r, s: r})
	for i := range cases {
		cases[i].key = c.encode(cases[i].key, i, s.compressed)
	}
	for _, key := range c.badPoints(s.compressed) {
		cases = append(cases, verifyCase{key: key, digest: wrong.digest, r: wrong.r, s: wrong.s})
	}
	return []program.Sample{s.sample(cases)}
}

func (s verifyShape) Typical() program.Sample {
	cases := s.typicalCases()
	for i := range cases {
		cases[i].key = sampler{s.curve}.encode(cases[i].key, i, s.compressed)
	}
	return s.sample(cases)
}

func (s verifyShape) sample(cases []verifyCase) program.Sample {
	o := &verifyOperation{verifyShape: s, options: Options{P1363: true}, keys: new(batch.Batch), digests: new(batch.Batch), sigs: new(batch.Batch)}
	for _, c := range cases {
		o.keys.Append(c.key)
		o.digests.Append(c.digest)
		o.sigs.Append(slices.Concat(c.r, c.s))
	}
	if s.tabled {
		o.tabledKey = cases[0].key
	}
	return call.Sample(o, s, len(cases))
}
