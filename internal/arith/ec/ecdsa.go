package ec

import (
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// ECDSA's arithmetic modulo the order n.

// Signature returns r ‖ s, where r = x mod n and s = (e + r·d)/k mod n. It fails the item with
// unlucky if k, r or s is zero.
func (b *Builder) Signature(k, x, e, d program.Num, unlucky error) program.Num {
	signature := b.Scratch(2 * b.words)
	r, s := signature.Halves()
	b.scalars().Inverting(b.kernels.sign, Formula{8, 0}, unlucky, program.Arguments{"unlucky": b.Failure(unlucky)},
		program.Operands{"k": k, "x": x, "e": e, "d": d, "r": r, "s": s})
	return signature
}

// LowS returns r ‖ s with the smaller of s and n - s. It overwrites the signature.
func (b *Builder) LowS(signature program.Num) program.Num {
	_, s := signature.Halves()
	b.Copy(s, b.fold(s).Slice(0, b.words))
	return signature
}

var recoveryIDKernel = kernel.New(kernel.Recipe{Name: "recovery_id", File: "curve/recovery_id"})

// Recoverable returns r ‖ s ‖ v, with the smaller of s and n - s, and a word for the recovery id.
// x and lowY are those of the point k·G.
func (b *Builder) Recoverable(signature, x, lowY program.Num) program.Num {
	r, s := signature.Halves()
	folded, id := b.fold(s), b.Scratch(1)
	b.Add(program.Step{Kernel: recoveryIDKernel, Cost: words.PassCost * b.words},
		program.Operands{"id": id, "x": x, "y": lowY, "negated": folded.Slice(b.words, b.words+1), "n": b.Order})
	return b.Concatenate(r, folded.Slice(0, b.words), id)
}

// Quotients returns u1 = e/s and u2 = r/s mod n, for numbers with no more bits than n. It fails the
// item with invalid if s is zero modulo n.
func (b *Builder) Quotients(e, r, s program.Num, invalid error) (u1, u2 program.Num) {
	u1, u2 = b.Scratch(b.words), b.Scratch(b.words)
	b.scalars().Inverting(b.kernels.verify, Formula{7, 0}, invalid, program.Arguments{},
		program.Operands{"e": e, "r": r, "s": s, "u1": u1, "u2": u2})
	return u1, u2
}
