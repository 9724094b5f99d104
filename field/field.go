// Package field does batches of arithmetic modulo m. It also tests and generates primes.
//
// The arithmetic takes equally many items in each operand, and each operand may differ from
// item to item or be a [device.Repeat]. Integers are big-endian and need not be reduced. A
// result has the length of its modulus as given. Sizes may be mixed in a batch.
//
// A modulus is any number from 1 up to 8192 bits, an exponent has up to 16,384 bits, and
// another operand up to 65,536. An item outside those limits fails by itself.
//
// Except in [ExpVarTime], no branch or address depends on an operand's value. Its length in
// bytes is public, and so are a modulus's length in bits and its number of trailing zero bits.
// Two kinds of modulus take another path, and so show: P-224's prime, if all items share it, and
// under the RNS methods one that has a factor among their small primes.
package field

import (
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/device"
)

// ErrNoInverse is the failure of an item that shares a factor with its modulus.
var ErrNoInverse = errors.New("the number has no inverse: it shares a factor with the modulus")

// Exp sets out[i] = bases[i]^exponents[i] mod moduli[i]. 0^0 is 1.
//
// A large batch that shares its base, and a modulus of up to 4096 bits, takes about a quarter of the
// multiplications on a GPU. The call builds tables for that, and wipes them.
func Exp(ctx context.Context, dev *device.Device, out, bases, exponents, moduli *device.Batch) error {
	return run(ctx, dev, opExp, out, bases, exponents, moduli)
}

// ExpVarTime is a faster [Exp] for public exponents: its time and its memory accesses give
// them away. A shared exponent gets sliding windows.
func ExpVarTime(ctx context.Context, dev *device.Device, out, bases, exponents, moduli *device.Batch) error {
	return run(ctx, dev, opExpVarTime, out, bases, exponents, moduli)
}

// Mul sets out[i] = x[i]·y[i] mod moduli[i].
func Mul(ctx context.Context, dev *device.Device, out, x, y, moduli *device.Batch) error {
	return run(ctx, dev, opMul, out, x, y, moduli)
}

// Add sets out[i] = x[i] + y[i] mod moduli[i].
func Add(ctx context.Context, dev *device.Device, out, x, y, moduli *device.Batch) error {
	return run(ctx, dev, opAdd, out, x, y, moduli)
}

// Sub sets out[i] = x[i] - y[i] mod moduli[i], which is never negative.
func Sub(ctx context.Context, dev *device.Device, out, x, y, moduli *device.Batch) error {
	return run(ctx, dev, opSub, out, x, y, moduli)
}

// Inverse sets out[i] = 1/x[i] mod moduli[i]. An item without an inverse fails with [ErrNoInverse].
func Inverse(ctx context.Context, dev *device.Device, out, x, moduli *device.Batch) error {
	return run(ctx, dev, opInverse, out, x, device.Repeat(nil, x.Len()), moduli)
}
