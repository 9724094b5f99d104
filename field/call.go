package field

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type operation string

const (
	opExp        operation = "exp"
	opExpVarTime operation = "exp-vartime"
	opMul        operation = "mul"
	opAdd        operation = "add"
	opSub        operation = "sub"
	opInverse    operation = "inverse"
)

func (op operation) isExp() bool { return op == opExp || op == opExpVarTime }

const (
	maxExponentBits = 16384
	maxOperandBits  = 65536
)

var (
	errZeroModulus  = errors.New("the modulus is zero")
	errLongModulus  = fmt.Errorf("the modulus is longer than %d bits", modexp.MaxBits)
	errLongExponent = fmt.Errorf("the exponent is longer than %d bits", maxExponentBits)
	errLongOperand  = fmt.Errorf("the operand is longer than %d bits", maxOperandBits)

	p224 = modexp.P224.Bytes()
)

// call is one operation on x, y and m.
type call struct {
	op      operation
	x, y, m *batch.Batch
	results *batch.Results
}

func run(ctx context.Context, dev *device.Device, op operation, out, x, y, m *device.Batch) error {
	h, output := (*engine.Handle)(dev), (*batch.Batch)(out)
	c := &call{op: op, x: (*batch.Batch)(x), y: (*batch.Batch)(y), m: (*batch.Batch)(m)}
	names := [2]string{"first operands", "second operands"}
	if op.isExp() {
		names = [2]string{"bases", "exponents"}
	}
	n, err := batch.Count(batch.Named{Name: names[0], Batch: c.x}, batch.Named{Name: names[1], Batch: c.y}, batch.Named{Name: "moduli", Batch: c.m})
	if err := cmp.Or(h.Begin(ctx, output), err); err != nil {
		return batch.Refuse(output, err)
	}
	if n > 0 && c.m.Uniform() {
		c.results = batch.NewResults(output, n, len(c.m.At(0)), c.x, c.y, c.m)
	} else {
		c.results = batch.NewMixedResults(output, n, func(i int) int { return len(c.m.At(i)) }, c.x, c.y, c.m)
	}
	shapes, index := program.Group(c.results, c.m.Shared() && c.x.Uniform() && c.y.Uniform() && c.short(), c.classify)
	for _, s := range shapes {
		if err = h.Run(ctx, c.task(s, index[s])); err != nil {
			break
		}
	}
	return c.results.Finish(output, err)
}

// short reports whether operands of uniform length are within the limits, whatever their values.
func (c *call) short() bool {
	return 8*len(c.x.At(0)) <= maxOperandBits && 8*len(c.y.At(0)) <= maxExponentBits
}

// shape is what items must have in common to run in one job. It is their program.Family.
type shape struct {
	op operation
	modexp.Shape
	// The operands' lengths are rounded up, so that a mixed batch needs few jobs.
	xBytes, yBytes int
	evenBytes      int // the length of 2^k - 1, for a modulus that is 2^k times an odd number
	sharedY        bool
}

// bucket rounds a length up to 2^k or 3·2^k.
func bucket(n int) int {
	unit := 1 << max(2, bits.Len(uint(n))-2)
	return (n + unit - 1) / unit * unit
}

// within returns x without the leading zeros that take it past limit bits, if that is enough.
func within(x []byte, limit int) ([]byte, bool) {
	extra := max(0, len(x)-limit/8)
	return x[extra:], nat.IsZero(x[:extra])
}

func (c *call) classify(i int) (shape, error) {
	m := nat.Trim(c.m.At(i))
	x, xFits := within(c.x.At(i), maxOperandBits)
	y, yFits := within(c.y.At(i), maxOperandBits)
	if c.op.isExp() {
		y, yFits = within(c.y.At(i), maxExponentBits)
	}
	switch {
	case len(m) == 0:
		return shape{}, errZeroModulus
	case 8*len(m) > modexp.MaxBits:
		return shape{}, errLongModulus
	case !yFits && c.op.isExp():
		return shape{}, errLongExponent
	case !xFits || !yFits:
		return shape{}, errLongOperand
	}
	s := shape{op: c.op, Shape: modexp.Shape{Bits: modexp.Class(len(m)), Shared: c.m.Shared()}, sharedY: c.op == opExpVarTime && c.y.Shared()}
	if s.P224 = s.Shared && (c.op.isExp() || c.op == opMul) && bytes.Equal(m, p224); s.P224 {
		s.Bits = 224
	}
	size := func(n int) int {
		if n <= s.Bits/8 {
			return s.Bits / 8
		}
		return bucket(n)
	}
	if s.xBytes, s.yBytes = size(len(x)), size(len(y)); c.op.isExp() {
		s.yBytes = bucket(len(y))
	}
	if m[len(m)-1]&1 == 0 && (c.op.isExp() || c.op == opInverse) {
		s.evenBytes = bucket((trailingZeros(m) + 7) / 8)
	}
	return s, nil
}

func trailingZeros(m []byte) int {
	rest := bytes.TrimRight(m, "\x00")
	return 8*(len(m)-len(rest)) + bits.TrailingZeros8(rest[len(rest)-1])
}

func (s shape) Name() string {
	return fmt.Sprintf("%s %+v x%d y%d even%d %t", s.op, s.Shape, s.xBytes, s.yBytes, s.evenBytes, s.sharedY)
}

// usesMultiplier reports whether the job has an exponent loop, and so a choice of method.
func (s shape) usesMultiplier() bool { return s.op.isExp() || s.P224 }

func (s shape) Variants(t program.Target, method string) ([]program.Variant, error) {
	switch {
	case s.op.isExp():
		return s.Shape.Variants(t, method)
	case s.usesMultiplier():
		return s.Shape.Variants(t, program.Serial)
	}
	return []program.Variant{{Name: "words"}}, nil
}

func (s shape) Sample(brief bool) *program.Task {
	const items = 3
	c := &call{op: s.op, x: new(batch.Batch), y: new(batch.Batch), m: new(batch.Batch), results: batch.NewResults(nil, items, s.Bits/8)}
	if brief && s.op.isExp() {
		s.yBytes = min(s.yBytes, 5)
	}
	for i := range items {
		x, m := program.SampleBytes(3*i, s.xBytes), program.SampleBytes(3*i+1, s.Bits/8)
		x[len(x)-1] |= 1
		m[0] |= 0x80
		if m[len(m)-1] |= 1; s.evenBytes > 0 {
			m[len(m)-1] = 0x18
		}
		if s.P224 {
			m = p224
		}
		c.x.Append(x)
		c.y.Append(program.SampleBytes(3*i+2, s.yBytes))
		c.m.Append(m)
	}
	if s.Shared {
		c.m = batch.Repeat(c.m.At(0), items)
	}
	if s.sharedY {
		c.y = batch.Repeat(c.y.At(0), items)
	}
	return c.task(s, nil)
}

func (c *call) task(s shape, index []int) *program.Task {
	return &program.Task{Family: s, Results: c.results, Index: index, CPU: c.onCPU(),
		Build: func(v program.Variant) (*program.Job, error) { return c.build(s, index, v) }}
}
