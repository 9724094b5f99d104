package ec

import (
	"crypto/sha256"

	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The steps of BIP-340's signing.

var taggedHashKernel = kernel.New(kernel.Recipe{Name: "tagged_hash", File: "curve/tagged_hash"})

// TaggedHashes returns the hash of first ‖ second ‖ message, which have 32 bytes each. The tag is
// SHA-256's state after its block. Each of up to two copies is computed by a thread of its own.
func (b *Builder) TaggedHashes(copies int, tag []byte, first, second, message program.Num) (sums []program.Num) {
	const compressions, costOfOne = 2, 2000
	state := b.Constant(tag)
	var parts []program.Operands
	for range copies {
		sum := b.Scratch(program.Words(sha256.Size))
		parts = append(parts, program.Operands{"tag": state, "first": first, "second": second, "message": message, "sum": sum})
		sums = append(sums, sum)
	}
	b.Add(program.Step{Kernel: taggedHashKernel, Cost: compressions * costOfOne}, parts...)
	return sums
}

// SchnorrResponse returns s = ±nonce + e·d mod n, with the minus if y is odd. It fails the item with
// program.ErrFault unless nonce = multiplied mod n.
func (b *Builder) SchnorrResponse(multiplied, nonce, lowY, e, d program.Num) program.Num {
	s := b.Scratch(b.words)
	b.scalars().Add(program.Step{Kernel: b.kernels.schnorr, Arguments: program.Arguments{"fault": b.Failure(program.ErrFault)}}, Formula{6, 0},
		program.Operands{"multiplied": multiplied, "nonce": nonce, "y": lowY, "e": e, "d": d, "s": s})
	return s
}
