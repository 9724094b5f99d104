package field

import (
	"sync"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// onCPU returns the function that computes an item on the host.
func (c *call) onCPU() func(i int) error {
	shared := sync.OnceValues(func() (*bigmod.Modulus, error) { return bigmod.NewModulus(nat.Trim(c.m.At(0))) })
	return func(i int) error {
		var m *bigmod.Modulus
		var err error
		if c.m.Shared() {
			m, err = shared()
		} else {
			m, err = bigmod.NewModulus(nat.Trim(c.m.At(i)))
		}
		if err != nil { // the modulus is 1
			clear(c.results.Slot(i))
			return nil
		}
		first, _ := within(c.x.At(i), maxOperandBits)
		x := nat.Reduce(first, m)
		y, _ := within(c.y.At(i), maxOperandBits)
		switch c.op {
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
			var ok bool
			if x, ok = nat.Inverse(x, m); !ok {
				return ErrNoInverse
			}
		}
		result := x.Bytes(m)
		program.Align(c.results.Slot(i), result)
		clear(result)
		return nil
	}
}
