package field

import (
	"context"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func (o *operation) ring(i int) *ring.Ring {
	if o.m.Shared() {
		return o.sharedRing()
	}
	return ring.New(o.m.At(i))
}

func (o *operation) CPU(ctx context.Context, i int, room []byte) (int, error) {
	x, _ := nat.Within(o.x.At(i), maxOperandBytes)
	y, _ := nat.Within(o.y.At(i), maxOperandBytes)
	if o.op.isExp() {
		y, _ = nat.Within(y, maxExponentBytes)
	}
	result, err := o.op.onCPU(ctx, o.ring(i), x, y)
	if err != nil {
		return 0, err
	}
	defer clear(result)
	program.Align(room, result)
	return len(room), nil
}

func (op operator) onCPU(ctx context.Context, m *ring.Ring, x, y []byte) ([]byte, error) {
	switch op {
	case opExp:
		return m.Exp(ctx, x, y)
	case opExpVarTime:
		return m.ExpVarTime(ctx, x, y)
	case opMul:
		return m.Mul(x, y), nil
	case opAdd:
		return m.Add(x, y), nil
	case opSub:
		return m.Sub(x, y), nil
	}
	inverse, ok := m.Inverse(x)
	if !ok {
		return nil, ErrNoInverse
	}
	return inverse, nil
}
