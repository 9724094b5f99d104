package curve

import (
	"fmt"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The inputs that several operations have.

// privateKeys is a batch of private keys, each of which must be in 1..n-1.
type privateKeys struct {
	*batch.Batch
	curve     *ec.Curve
	knownGood bool
}

func newPrivateKeys(c *ec.Curve, keys *batch.Batch) privateKeys {
	return privateKeys{Batch: keys, curve: c, knownGood: keys.Shared() && c.Order.Holds(keys.At(0))}
}

func (k privateKeys) check(i int) error {
	if k.knownGood || k.curve.Order.Holds(k.At(i)) {
		return nil
	}
	return ErrPrivateKey
}

func (k privateKeys) addTo(b *ec.Builder) program.Num {
	return b.Number(program.ValuesOf(k.Batch, k.curve.Size))
}

const maxScalarBytes = 2048

var errLongScalar = fmt.Errorf("the scalar is longer than %d bits", 8*maxScalarBytes)

// anyScalars is a batch of scalars that are reduced modulo n.
type anyScalars struct{ *batch.Batch }

func (k anyScalars) check(i int) error {
	if _, fits := nat.Within(k.At(i), maxScalarBytes); !fits {
		return errLongScalar
	}
	return nil
}

func (k anyScalars) addTo(b *ec.Builder, items batch.Items) program.Num {
	values := program.Values{At: k.At, Size: max(1, min(k.Longest(items), maxScalarBytes))}
	return b.Remainder(b.Number(values), b.Order)
}

func (k anyScalars) onHost(c *ec.Curve, i int) []byte {
	scalar, _ := nat.Within(k.At(i), maxScalarBytes)
	return c.Scalars.Reduce(scalar)
}

// anyCompressed reports whether a point has the length of a compressed one.
func anyCompressed(c *ec.Curve, points *batch.Batch) bool {
	if points.OneWidth() {
		return len(points.At(0)) == 1+c.Size
	}
	for i := range points.Len() {
		if len(points.At(i)) == 1+c.Size {
			return true
		}
	}
	return false
}

// addPoints adds each item's point to a program. An item whose point is bad fails with ErrPoint.
func addPoints(b *ec.Builder, points *batch.Batch, anyCompressed bool) ec.Affine {
	values := program.Values{At: points.At, Shared: points.Shared()}
	if anyCompressed {
		return b.AnyPoint(values, ErrPoint)
	}
	return b.Point(values, ErrPoint)
}

// tableFrom is a variable for the tests' sake.
var tableFrom = ec.TableFrom

// pointsKind is the part of a shape that says how public points are multiplied.
type pointsKind struct {
	tabled     bool // all items have one point, which gets a table
	compressed bool // some points are
}

func (k pointsKind) Variants(t program.Target, method string) ([]program.Variant, error) {
	if k.tabled {
		return ec.FixedPointVariants(method)
	}
	return ec.Variants(t, method)
}

// publicPoints is a batch of points that are no secret, so that one may stay on the device.
type publicPoints struct {
	*batch.Batch
	pointsKind
	tabledPoint []byte // uncompressed
}

func newPublicPoints(c *ec.Curve, points *batch.Batch) publicPoints {
	p := publicPoints{Batch: points}
	if points.Len() >= tableFrom && points.Shared() {
		p.tabledPoint, _ = c.Decode(points.At(0)) // a bad point takes the usual path, and fails there
	}
	p.tabled = p.tabledPoint != nil
	p.compressed = !p.tabled && anyCompressed(c, points)
	return p
}

// multiplyVarTime returns k times each item's point, for a public k.
func (p publicPoints) multiplyVarTime(b *ec.Builder, k program.Num) ec.Jacobian {
	if p.tabled {
		return b.MultiplyFixedVarTime(k, p.tabledPoint, p.Len())
	}
	return b.MultiplyVarTime(k, addPoints(b, p.Batch, p.compressed))
}
