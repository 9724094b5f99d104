package curve

import (
	"bytes"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// added returns p + q. In and out, nil is infinity.
func added(c *Curve, p, q []byte) []byte {
	if p == nil || q == nil {
		return append(bytes.Clone(p), q...)
	}
	curve := c.get()
	px, py := curve.Coordinates(p)
	qx, qy := curve.Coordinates(q)
	if px.Cmp(qx) == 0 && py.Cmp(qy) != 0 {
		return nil
	}
	return curve.Marshal(curve.Standard.Add(px, py, qx, qy))
}

// requirePoints checks a call's outcome, where nil stands for infinity.
func requirePoints(t *testing.T, want [][]byte, got *device.Batch, err error) {
	require.GreaterOrEqual(t, got.Len(), len(want), err)
	for i, point := range want {
		require.True(t, bytes.Equal(point, got.At(i)), "item %d: %v", i, device.ItemErr(err, i))
		if point == nil {
			require.ErrorIs(t, device.ItemErr(err, i), ErrInfinity, i)
		}
	}
}

func badPoints(c *Curve) [][]byte {
	curve := c.get()
	return [][]byte{nil, {0}, curve.Generator[1:], append([]byte{6}, curve.Generator[1:]...), curve.Marshal(n(0), n(0)),
		curve.Marshal(curve.Gx, Int(curve.Gy, 1)), curve.Marshal(curve.P, curve.Gy)}
}

func TestAddition(t *testing.T) {
	sampledCurves(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		curve, x := c.get(), n(0) // x = 0 is on P-256, P-384 and P-521
		for lift(c, x) == nil {
			x = Int(x, 1)
		}
		g, least := curve.Generator, lift(c, x)
		points := [][]byte{g, times(c, n(-1), g), times(c, n(2), g), least, times(c, n(-1), least), added(c, least, times(c, n(-1), g))}
		p, q, out := Batch(), Batch(), Batch()
		var want [][]byte
		for _, first := range points {
			for _, second := range points {
				p.Append(first)
				q.Append(second)
				want = append(want, added(c, first, second))
			}
		}
		if Full(dev) || c == Secp256k1() {
			compressed := Batch()
			require.NoError(t, c.Compress(compressed, q))
			requirePoints(t, want, out, c.Add(t.Context(), dev, out, p, compressed))
			requirePoints(t, want, compressed, c.Add(t.Context(), dev, compressed, compressed, p))
		}
		requirePoints(t, want[:len(points)], out, c.Add(t.Context(), dev, out, device.Repeat(g, q.Len()), q))

		for _, bad := range badPoints(c) {
			p.Append(bad)
			q.Append(g)
			p.Append(g)
			q.Append(bad)
		}
		err := c.Add(t.Context(), dev, out, p, q)
		requirePoints(t, want, out, err)
		for i := len(want); i < p.Len(); i++ {
			require.ErrorIs(t, device.ItemErr(err, i), ErrPoint, i)
		}
	})
}

func TestCombinedMultiplication(t *testing.T) {
	defer func(usual int) { tableFrom = usual }(tableFrom)
	tableFrom = 2
	sampledCurves(t, methods, func(t *testing.T, dev *device.Device, c *Curve) {
		random, curve := NewRandom(t), c.get()
		d, u := random.Exact(curve.BitSize-1), random.Exact(curve.BitSize)
		ud, point := new(big.Int).Mul(u, d), times(c, d, curve.Generator)
		pairs := [][2]*big.Int{{ud, u}, {new(big.Int).Mul(ud, Int(curve.N, -1)), u}, {d, n(1)}, {d, Int(curve.N, -1)},
			{n(0), n(0)}, {n(0), u}, {u, n(0)}, {curve.N, curve.N}, {random.Exact(3 * curve.BitSize), random.Runs(3 * curve.BitSize)}}
		var sweep [][2]*big.Int
		for i := range int64(300) {
			sweep = append(sweep, [2]*big.Int{n(i), Int(curve.N, -i)}, [2]*big.Int{Int(curve.N, i-150), n(i)})
		}
		for bit := range curve.BitSize + 2 {
			sweep = append(sweep, [2]*big.Int{Power(bit, -1), Power(bit, 0)}, [2]*big.Int{Power(bit, 0), random.Runs(curve.BitSize)})
		}
		if c != P224() && c != Secp256k1() && dev.Info().Kind == device.CPU {
			sweep = sweep[:16] // there the oracle has the same code
		}
		a, b, points, out := Batch(), Batch(), Batch(), Batch()
		var want [][]byte
		for _, pair := range append(pairs, Sample(dev, 8, sweep)...) {
			a.Append(pair[0].Bytes())
			b.Append(pair[1].Bytes())
			points.Append(point)
			want = append(want, added(c, times(c, pair[0], curve.Generator), times(c, pair[1], point)))
		}
		if Full(dev) || c == Secp256k1() {
			requirePoints(t, want, out, c.CombinedMultVarTime(t.Context(), dev, out, a, b, device.Repeat(point, a.Len())))
			require.NoError(t, c.Compress(points, points))
		}

		for _, bad := range badPoints(c) {
			a.Append([]byte{1})
			b.Append(nil) // a point is checked even if it does not count
			points.Append(bad)
		}
		err := c.CombinedMultVarTime(t.Context(), dev, out, a, b, points)
		requirePoints(t, want, out, err)
		for i := len(want); i < points.Len(); i++ {
			require.ErrorIs(t, device.ItemErr(err, i), ErrPoint, i)
		}
	})
}

func TestBadCallsOfSums(t *testing.T) {
	ctx, dev, c := t.Context(), CPU(t), P256()
	g, one, long := Batch(c.get().Generator), Batch([]byte{1}), Batch(Power(8*maxScalarBytes, 0).Bytes())
	assert.ErrorContains(t, c.Add(ctx, dev, Batch(), g, Batch()), "1 first points but 0 second points")
	assert.ErrorContains(t, new(Curve).Add(ctx, dev, Batch(), g, g), "curve is nil")
	assert.ErrorContains(t, c.CombinedMultVarTime(ctx, dev, Batch(), one, nil, g), "is nil")
	assert.ErrorContains(t, c.CombinedMultVarTime(ctx, dev, Batch(), long, one, g), "longer than")
	assert.ErrorContains(t, c.CombinedMultVarTime(ctx, dev, Batch(), one, long, g), "longer than")
}
