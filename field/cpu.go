package field

import (
	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

func (o *operation) modulus(i int) (*bigmod.Modulus, error) {
	if o.m.Shared() {
		return o.sharedModulus()
	}
	return bigmod.NewModulus(nat.Trim(o.m.At(i)))
}

func (o *operation) CPU(i int, room []byte) (int, error) {
	m, err := o.modulus(i)
	if err != nil { // the modulus is 1, and every result is 0
		clear(room)
		return len(room), nil
	}
	first, _ := nat.Within(o.x.At(i), maxOperandBytes)
	y, _ := nat.Within(o.y.At(i), maxOperandBytes)
	x := nat.Reduce(first, m)
	switch o.op {
	case opExp:
		x = nat.Exp(x, y, m)
	case opExpVarTime:
		x = nat.ExpVarTime(x, y, m)
	case opMul:
		x.Mul(nat.Reduce(y, m), m)
	case opAdd:
		x.Add(nat.Reduce(y, m), m)
	case opSub:
		x.Sub(nat.Reduce(y, m), m)
	case opInverse:
		inverse, ok := nat.Inverse(x, m)
		if !ok {
			return 0, ErrNoInverse
		}
		x = inverse
	}
	result := x.Bytes(m)
	defer clear(result)
	program.Align(room, result)
	return len(room), nil
}
