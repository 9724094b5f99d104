package curve

import (
	"github.com/pkgpu/pkgpu/internal/arith/ec"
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
