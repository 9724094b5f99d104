package curve25519

import (
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Arithmetic modulo the order L. A function that takes a list works on its one or two members side
// by side, in threads of their own.

// Scalar is each item's number below L. It has a word of 0 on top, which wgsl/curve/digits.wgsl
// reads as its sign.
type Scalar struct{ program.Num }

const scalarWords = sizeWords + 1

// Bytes returns the scalar as a string of 32 bytes.
func (k Scalar) Bytes() program.Num { return k.Slice(0, sizeWords) }

var orderBytes = order.Bytes()

// Scalars adds a string of 32 bytes for each item. One that is not below L fails with tooLarge.
func (b *Builder) Scalars(at func(i int) []byte, tooLarge error) Scalar {
	return Scalar{b.Input(4*scalarWords, func(i int, dst []byte) error {
		if Reverse(dst, at(i)); !nat.Less(dst, orderBytes) {
			return tooLarge
		}
		return nil
	})}
}

// scalarCost returns the rough count of instructions in so many products.
func (b *Builder) scalarCost(products int) int {
	return 4 * products * b.kernels.scalars.MultiplyProducts()
}

// Reduce returns each x mod L.
func (b *Builder) Reduce(xs ...program.Num) (reduced []Scalar) {
	var parts []program.Operands
	for _, x := range xs {
		r := Scalar{b.Scratch(scalarWords)}
		reduced, parts = append(reduced, r), append(parts, program.Operands{"r": r.Num, "x": x})
	}
	b.Add(program.Step{Kernel: b.kernels.reduce, Cost: b.scalarCost(6)}, parts...)
	return reduced
}

// Clamp does to each string of 32 bytes what the function [Clamp] does.
func (b *Builder) Clamp(strings ...program.Num) {
	var parts []program.Operands
	for _, s := range strings {
		parts = append(parts, program.Operands{"s": s})
	}
	b.Add(program.Step{Kernel: clampKernel, Cost: words.PassCost * sizeWords}, parts...)
}

// Response is what makes a signature: Commitment ‖ Nonce + Challenge·Key mod L.
type Response struct {
	Nonce                      Scalar
	Commitment, Challenge, Key program.Num
}

// Respond returns each signature.
func (b *Builder) Respond(responses ...Response) (signatures []program.Num) {
	var parts []program.Operands
	for _, r := range responses {
		signature := b.Scratch(2 * sizeWords)
		second, first := signature.Halves()
		signatures = append(signatures, signature)
		parts = append(parts, program.Operands{"first_half": first, "second_half": second,
			"commitment": r.Commitment, "r": r.Nonce.Num, "k": r.Challenge, "s": r.Key})
	}
	b.Add(program.Step{Kernel: b.kernels.respond, Cost: b.scalarCost(11)}, parts...)
	return signatures
}
