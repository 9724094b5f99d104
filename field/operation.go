package field

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type operator string

const (
	opExp        operator = "exp"
	opExpVarTime operator = "exp-vartime"
	opMul        operator = "mul"
	opAdd        operator = "add"
	opSub        operator = "sub"
	opInverse    operator = "inverse"
)

func (op operator) isExp() bool { return op == opExp || op == opExpVarTime }

const (
	maxExponentBytes = 16384 / 8
	maxOperandBytes  = 65536 / 8
)

var (
	errZeroModulus  = errors.New("the modulus is zero")
	errLongModulus  = fmt.Errorf("the modulus is longer than %d bits", modexp.MaxBits)
	errLongExponent = fmt.Errorf("the exponent is longer than %d bits", 8*maxExponentBytes)
	errLongOperand  = fmt.Errorf("the operand is longer than %d bits", 8*maxOperandBytes)

	p224 = modexp.P224.Bytes()
)

// operation is one call of an operator on x, y and m.
type operation struct {
	op      operator
	x, y, m *batch.Batch
	// sharedRing prepares m for the CPU, if all items have the same.
	sharedRing func() *ring.Ring
	// repaysComb says that the call has items enough to build tables for a base that all have.
	repaysComb bool
}

func newOperation(op operator, x, y, m *batch.Batch) *operation {
	prepare := func() *ring.Ring { return ring.New(m.At(0)) }
	return &operation{op: op, x: x, y: y, m: m, sharedRing: sync.OnceValue(prepare)}
}

func run(ctx context.Context, dev *device.Device, op operator, out, x, y, m *device.Batch) error {
	xName, yName := "first operands", "second operands"
	if op.isExp() {
		xName, yName = "bases", "exponents"
	}
	c := call.Call{Device: dev, Inputs: []call.Input{{Name: xName, Batch: x}, {Name: yName, Batch: y}, {Name: "moduli", Batch: m}}}
	return call.Run(ctx, c, out, func(n int) call.Operation[shape] {
		o := newOperation(op, call.Contents(x), call.Contents(y), call.Contents(m))
		o.repaysComb = modexp.RepaysComb(ctx, n)
		return o
	})
}

func (o *operation) Alike() bool {
	// Operands of these lengths are within the limits, whatever their values.
	short := len(o.x.At(0)) <= maxOperandBytes && len(o.y.At(0)) <= maxExponentBytes
	return o.m.Shared() && o.x.OneWidth() && o.y.OneWidth() && short
}

func (o *operation) Room(i int) int { return len(o.m.At(i)) }

// Check fails an even number with an even modulus, since the GCD on the GPU sees only the odd part.
func (o *operation) Check(i int) error {
	if o.op == opInverse && isEven(o.m.At(i)) && isEven(o.x.At(i)) {
		return ErrNoInverse
	}
	return nil
}

func isEven(x []byte) bool { return len(x) == 0 || x[len(x)-1]&1 == 0 }

// shape is what items must have in common to run in one program.
type shape struct {
	op operator
	modexp.Moduli
	// The operands' lengths are rounded up, so that a mixed batch needs few programs.
	xBytes, yBytes int
	evenBytes      int // the length of 2^k - 1, for a modulus that is 2^k times an odd number
	sharedExponent bool
	fixedBase      bool // the powers of one base come from tables
	oneOddModulus  bool // of a product, which a multiplier can then do too
}

func (o *operation) Shape(i int) (shape, error) {
	yLimit, errLongY := maxOperandBytes, errLongOperand
	if o.op.isExp() {
		yLimit, errLongY = maxExponentBytes, errLongExponent
	}
	m := nat.Trim(o.m.At(i))
	x, xFits := nat.Within(o.x.At(i), maxOperandBytes)
	y, yFits := nat.Within(o.y.At(i), yLimit)
	switch {
	case len(m) == 0:
		return shape{}, errZeroModulus
	case 8*len(m) > modexp.MaxBits:
		return shape{}, errLongModulus
	case !yFits:
		return shape{}, errLongY
	case !xFits:
		return shape{}, errLongOperand
	}

	s := shape{op: o.op, Moduli: modexp.Moduli{Bits: modexp.Class(len(m)), Shared: o.m.Shared()}}
	if s.Shared && (o.op.isExp() || o.op == opMul) && subtle.ConstantTimeCompare(m, p224) == 1 {
		s.Bits = modexp.P224Bits
	}
	s.xBytes, s.yBytes = s.operandBytes(len(x)), s.operandBytes(len(y))
	if o.op.isExp() {
		s.yBytes = bucket(len(y))
		s.sharedExponent = o.op == opExpVarTime && o.y.Shared()
		s.fixedBase = o.repaysComb && s.HasComb() && o.x.Shared() && !s.sharedExponent
	}
	s.oneOddModulus = o.op == opMul && s.Shared && !isEven(m) && !s.usesMultiplier()
	if isEven(m) && (o.op.isExp() || o.op == opInverse) {
		s.evenBytes = bucket((trailingZeros(m) + 7) / 8)
	}
	return s, nil
}

// operandBytes rounds a length up to the size class, or beyond that to a bucket.
func (s shape) operandBytes(n int) int {
	if n <= s.Bits/8 {
		return s.Bits / 8
	}
	return bucket(n)
}

// bucket rounds a length up to whole words, and to 2^k or 3·2^k.
func bucket(n int) int {
	step := 1 << max(2, bits.Len(uint(n))-2)
	return (n + step - 1) / step * step
}

func trailingZeros(m []byte) int {
	rest := bytes.TrimRight(m, "\x00")
	return 8*(len(m)-len(rest)) + bits.TrailingZeros8(rest[len(rest)-1])
}

func (s shape) Name() string {
	return program.Describe(fmt.Sprintf("%s of %d and %d bytes modulo %d bits", s.op, s.xBytes, s.yBytes, s.Bits),
		map[string]bool{"one modulus": s.Shared, "odd": s.oneOddModulus, "one exponent": s.sharedExponent, "one base": s.fixedBase,
			fmt.Sprintf("even in %d bytes", s.evenBytes): s.evenBytes > 0})
}

// usesMultiplier reports whether every variant has an exponent loop. A product modulo P-224's prime
// does, as that has a reduction of its own.
func (s shape) usesMultiplier() bool { return s.op.isExp() || s.Bits == modexp.P224Bits }

func (s shape) Variants(t program.Target, method string) ([]program.Variant, error) {
	switch {
	case s.op.isExp():
		return s.Moduli.Variants(t, method)
	case s.usesMultiplier():
		return s.Moduli.Variants(t, program.Serial)
	}
	variants := []program.Variant{{Name: "words"}}
	if s.oneOddModulus && method == program.Auto {
		// Two Montgomery products need no long division, but their kernel takes far longer to compile.
		multiplier := s.Plain(t)
		multiplier.Trial = true
		variants = append(variants, multiplier)
	}
	return variants, nil
}
