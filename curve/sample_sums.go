package curve

import (
	"math/big"

	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The samples of P + Q, and of a·G + b·P.

// typicalTerms returns the operation with its ordinary items.
func (s addShape) typicalTerms() *addOperation {
	c, o := sampler{s.curve}, &addOperation{addShape: s, terms: [...]*batch.Batch{{}, {}}}
	for i := range typicalItems {
		o.appendEncoded(c.times(c.random(i)), c.times(c.random(10+i)))
	}
	return o
}

// appendEncoded adds an item to a sample, in the forms that the shape has.
func (o *addOperation) appendEncoded(points ...[]byte) {
	for k, term := range o.terms {
		term.Append(sampler{o.curve}.encode(points[k], term.Len(), o.compressed[k]))
	}
}

func (s addShape) Samples() []program.Sample {
	c, o := sampler{s.curve}, s.typicalTerms()
	p := c.times(c.random(20))
	o.appendEncoded(p, p)
	o.appendEncoded(p, c.opposite(p))
	for _, edge := range c.edgePoints() {
		o.appendEncoded(p, edge)
		o.appendEncoded(edge, p)
		o.appendEncoded(edge, edge)
	}
	for k, term := range o.terms {
		for _, bad := range c.badPoints(s.compressed[k]) {
			term.Append(bad)
			o.terms[1-k].Append(p)
		}
	}
	return []program.Sample{call.Sample(o, s, o.terms[0].Len())}
}

func (s addShape) Typical() program.Sample { return call.Sample(s.typicalTerms(), s, typicalItems) }

// combineCase is an item of a·G + b·P.
type combineCase struct {
	a, b  *big.Int
	point []byte
}

func (s combineShape) typicalCases() (cases []combineCase) {
	c := sampler{s.curve}
	for i := range typicalItems {
		d := c.random(0)
		if !s.tabled {
			d = c.random(i)
		}
		cases = append(cases, combineCase{c.random(10 + i), c.random(20 + i), c.encode(c.times(d), i, s.compressed)})
	}
	return cases
}

func (s combineShape) Samples() []program.Sample {
	c, cases := sampler{s.curve}, s.typicalCases()
	d, zero := c.random(0), new(big.Int)
	long := new(big.Int).Mul(c.random(3), c.random(4))
	pairs := append(c.exceptionalPairs(d), [][2]*big.Int{{d, zero}, {zero, zero}, {c.N, long}, {long, c.N}}...)
	for i, pair := range pairs {
		cases = append(cases, combineCase{pair[0], pair[1], c.encode(c.times(d), i, s.compressed)})
	}
	if !s.tabled {
		for i, point := range append(c.edgePoints(), c.badPoints(s.compressed)...) {
			cases = append(cases, combineCase{c.random(40 + i), c.random(50 + i), point})
		}
	}
	return []program.Sample{s.sample(cases), words.DivisionSample(s)}
}

func (s combineShape) Typical() program.Sample { return s.sample(s.typicalCases()) }

func (s combineShape) sample(cases []combineCase) program.Sample {
	a, b, points := new(batch.Batch), new(batch.Batch), new(batch.Batch)
	for _, c := range cases {
		a.Append(c.a.Bytes())
		b.Append(c.b.Bytes())
		points.Append(c.point)
	}
	return call.Sample(s.operation(a, b, s.samplePoints(points)), s, len(cases))
}
