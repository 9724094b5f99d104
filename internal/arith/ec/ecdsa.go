package ec

import "github.com/pkgpu/pkgpu/internal/run/program"

// ECDSA's arithmetic modulo the order n.

// Signature returns r ‖ s, where r = x mod n and s = (e + r·d)/k mod n. It fails the item with
// unlucky if k, r or s is zero.
func (b *Builder) Signature(k, x, e, d program.Num, unlucky error) program.Num {
	signature := b.Scratch(2 * b.words)
	r, s := signature.Halves()
	b.inverting(b.kernels.sign, b.kernels.scalars, unlucky, program.Arguments{"unlucky": b.Failure(unlucky)},
		program.Operands{"k": k, "x": x, "e": e, "d": d, "r": r, "s": s})
	return signature
}

// LowS returns r ‖ s with the smaller of s and n - s. It overwrites the signature.
func (b *Builder) LowS(signature program.Num) program.Num {
	_, s := signature.Halves()
	b.Copy(s, b.fold(s).Slice(0, b.words))
	return signature
}

// VerificationScalars returns u1 = e/s and u2 = r/s mod n. It fails the item with invalid if s is zero.
func (b *Builder) VerificationScalars(e, r, s program.Num, invalid error) (u1, u2 program.Num) {
	u1, u2 = b.Scratch(b.words), b.Scratch(b.words)
	b.inverting(b.kernels.verify, b.kernels.scalars, invalid, program.Arguments{},
		program.Operands{"e": e, "r": r, "s": s, "u1": u1, "u2": u2})
	return u1, u2
}
