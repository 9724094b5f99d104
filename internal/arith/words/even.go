package words

import "github.com/pkgpu/pkgpu/internal/run/program"

// An even modulus is odd·2^k. These functions compute modulo 2^k, and join the two residues.
// k is public, and is given as the mask 2^k - 1.

// LowPower returns base^exponent mod 2^(32·words), for an exponent of up to `bits` bits.
func (b *Builder) LowPower(base, exponent program.Num, bits, words int) program.Num {
	x, bits := b.Scratch(words), max(bits, 1)
	b.Add(program.Step{Kernel: lowPowerKernels[b.Target.Arithmetic()], Arguments: program.Arguments{"bits": bits},
		Rounds: bits, Cost: PassCost * words * (words + 6)},
		program.Operands{"x": x, "base": base, "exponent": exponent, "squared": b.Scratch(words)})
	return x
}

// LowInverse returns 1/x mod 2^k for odd x.
func (b *Builder) LowInverse(x, mask program.Num) program.Num {
	return b.lift(b.Scratch(mask.Words), x, b.One, mask) // 0 + q·x = 1
}

// Join takes x, a residue modulo odd, and returns the residue modulo odd·2^k that is also `low`
// modulo 2^k. The result overwrites x, which must have the whole modulus's words.
func (b *Builder) Join(x, odd, low, mask program.Num) program.Num {
	b.lift(x, odd, low, mask)
	return x
}

// lift returns the q < 2^k with x + q·odd = goal mod 2^k, and adds q·odd to x.
func (b *Builder) lift(x, odd, goal, mask program.Num) program.Num {
	q := b.Scratch(mask.Words)
	b.Add(program.Step{Kernel: liftKernels[b.Target.Arithmetic()], Rounds: mask.Words, Cost: PassCost * (odd.Words + 2)},
		program.Operands{"x": x, "q": q, "o": odd, "goal": goal, "low_bits": mask})
	return q
}
