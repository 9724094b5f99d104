package curve

import (
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The samples of key recovery.

// recoverCase is an item of a recovery.
type recoverCase struct{ digest, sig []byte }

// recovering returns the case in which recovery computes u1·G + u2·R. R is uncompressed, and need
// not be on the curve.
func (c sampler) recovering(point []byte, u1, u2 *big.Int) recoverCase {
	r := c.xOf(point)
	e, s := new(big.Int).Mul(u1, r), new(big.Int).Mul(u2, r)
	return recoverCase{digest: c.digestOf(e.Neg(e)), sig: slices.Concat(scalar(c.Curve, r), scalar(c.Curve, s), []byte{recoveryID(c.Curve, point)})}
}

// opposite returns -point.
func (c sampler) opposite(point []byte) []byte {
	x, y := c.Coordinates(point)
	return c.Marshal(x, y.Sub(c.P, y))
}

func (s recoverShape) typicalCases() (cases []recoverCase) {
	c := sampler{s.curve}
	for i := range typicalItems {
		cases = append(cases, c.recovering(c.times(c.random(i)), c.random(10+i), c.random(20+i)))
	}
	return cases
}

func (s recoverShape) Samples() []program.Sample {
	c, cases := sampler{s.curve}, s.typicalCases()
	k := c.random(0)
	for _, u := range c.exceptionalPairs(k) {
		cases = append(cases, c.recovering(c.times(k), u[0], u[1]))
	}
	least, twisted := c.firstFrom(big.NewInt(1))
	above, _ := c.firstFrom(plus(c.N, 1))
	points := append(c.edgePoints(), least, c.opposite(least), above, c.opposite(above), c.Marshal(number(twisted[1:]), big.NewInt(1)))
	for i, point := range points {
		cases = append(cases, c.recovering(point, c.random(40+i), c.random(50+i)))
	}
	return []program.Sample{s.sample(cases)}
}

func (s recoverShape) Typical() program.Sample { return s.sample(s.typicalCases()) }

func (s recoverShape) sample(cases []recoverCase) program.Sample {
	digests, sigs := new(batch.Batch), new(batch.Batch)
	for _, c := range cases {
		digests.Append(c.digest)
		sigs.Append(c.sig)
	}
	return call.Sample(s.operation(digests, sigs, Options{}), s, len(cases))
}
