package curve

import (
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The outputs that several operations have.

// givePoint makes p a program's output, uncompressed. It fails the item with infinity if p is that.
func givePoint(b *ec.Builder, p ec.Jacobian, infinity error) {
	b.Output = b.XY(p, infinity)
	b.Take = func(_ int, xy, room []byte) (int, error) {
		size := len(room) / 2
		room[0] = ec.Uncompressed
		program.Align(room[1:1+size], xy[:len(xy)/2])
		program.Align(room[1+size:], xy[len(xy)/2:])
		return len(room), nil
	}
}

// givePointOnHost is givePoint for the outcome of an [ec.Group], which fails only at a bad point.
// It wipes the point.
func givePointOnHost(room, point []byte, err error) (int, error) {
	defer clear(point)
	switch {
	case err != nil:
		return 0, ErrPoint
	case ec.IsInfinity(point):
		return 0, ErrInfinity
	}
	return copy(room, point), nil
}
