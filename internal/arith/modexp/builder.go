package modexp

import (
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Builder adds arithmetic on numbers in memory to a job. These steps work at any size and with
// any modulus. They are far slower than a Multiplier, and serve only a few times an item.
type Builder struct {
	*program.Job
	Wide bool
	one  program.Num
	err  error
}

// NewBuilder starts a job.
func NewBuilder(wide bool) *Builder {
	b := &Builder{Job: new(program.Job), Wide: wide}
	b.one = b.Constant([]byte{1})
	return b
}

// Finish returns the job, or the first error in building it.
func (b *Builder) Finish() (*program.Job, error) { return b.Job, b.err }

// One returns the number 1.
func (b *Builder) One() program.Num { return b.one }

// passCost is the rough cost of a pass over one word.
const passCost = 30

func plainKernel(name string) *program.Kernel {
	return kernel.Plain(name, "words/words", "words/"+name)
}

func (b *Builder) multiplyingKernel(name string) *program.Kernel {
	product, arithmetic := kernel.Products(b.Wide)
	return kernel.Plain(name+"-"+arithmetic, "words/words", product, "words/accumulate", "words/"+name)
}

// results gives each part a new number as its first operand, and returns those numbers cut to
// `words`. They have `spare` more for the kernel's use.
func (b *Builder) results(words, spare int, parts [][]program.Num) []program.Num {
	out := make([]program.Num, len(parts))
	for i, operands := range parts {
		result := b.Temporary(words + spare)
		parts[i], out[i] = append([]program.Num{result}, operands...), result.Slice(0, words)
	}
	return out
}

// Remainders returns x mod m for each of up to two moduli, which have one length.
func (b *Builder) Remainders(x program.Num, moduli ...program.Num) []program.Num {
	var parts [][]program.Num
	for _, m := range moduli {
		parts = append(parts, []program.Num{x, m})
	}
	words, digits := moduli[0].Words, max(1, (32*x.Words+23)/24)
	out := b.results(words, 1, parts)
	b.Then(program.Step{Kernel: b.multiplyingKernel("remainder"), Parts: parts, Args: []uint32{uint32(digits)}, Units: digits, Cost: passCost * (words + 4)})
	return out
}

// Remainder returns x mod m.
func (b *Builder) Remainder(x, m program.Num) program.Num { return b.Remainders(x, m)[0] }

// Products returns the product of each of up to two pairs of one shape, cut to `words`.
func (b *Builder) Products(words int, pairs ...[]program.Num) []program.Num {
	x, y := pairs[0][0], pairs[0][1]
	for i := range pairs {
		pairs[i] = append(pairs[i], b.Temporary(2))
	}
	out := b.results(words, 0, pairs)
	b.Then(program.Step{Kernel: b.multiplyingKernel("multiply"), Parts: pairs, Units: words, Cost: passCost * (min(x.Words, y.Words) + 2)})
	return out
}

// Sum returns x + y mod m, or x - y, for x and y below m.
func (b *Builder) Sum(x, y, m program.Num, subtract bool) program.Num {
	parts := [][]program.Num{{x, y, m}}
	out := b.results(m.Words, 1, parts)
	b.Then(program.Step{Kernel: plainKernel("sum"), Parts: parts, Args: []uint32{uint32(kernel.Flag(subtract))}, Cost: 3 * passCost * m.Words})
	return out[0]
}

// Copy sets to = from.
func (b *Builder) Copy(to, from program.Num) {
	b.Then(program.Step{Kernel: plainKernel("copy"), Parts: [][]program.Num{{to, from}}, Cost: passCost * to.Words})
}

// RequireEqual fails an item with err unless x = y.
func (b *Builder) RequireEqual(x, y program.Num, err error) {
	b.Then(program.Step{Kernel: plainKernel("compare"), Parts: [][]program.Num{{x, y}}, Args: []uint32{b.Flag(err)}, Cost: passCost * x.Words})
}

// Inverse returns 1/x mod m for odd m, or fails the item with err.
func (b *Builder) Inverse(x, m program.Num, err error) program.Num {
	parts := [][]program.Num{{b.Remainder(x, m), m, b.Temporary(m.Words), b.Temporary(m.Words), b.one}}
	out, rounds := b.results(m.Words, 0, parts), 64*m.Words
	b.Then(program.Step{Kernel: plainKernel("inverse"), Parts: parts, Args: []uint32{uint32(rounds), b.Flag(err)}, Units: rounds, Cost: 9 * passCost * m.Words})
	return out[0]
}

// LowPower returns base^exponent mod 2^(32·words), for an exponent of up to `bits` bits.
func (b *Builder) LowPower(base, exponent program.Num, bits, words int) program.Num {
	parts := [][]program.Num{{base, exponent, b.Temporary(words)}}
	out, bits := b.results(words, 0, parts), max(bits, 1)
	b.Then(program.Step{Kernel: b.multiplyingKernel("low_power"), Parts: parts, Args: []uint32{uint32(bits)}, Units: bits, Cost: passCost * words * (words + 6)})
	return out[0]
}

// lift finds the q within the mask with x + q·odd = goal modulo mask + 1, and adds q·odd to x.
func (b *Builder) lift(x, odd, goal, mask program.Num) (q program.Num) {
	q = b.Temporary(mask.Words)
	b.Then(program.Step{Kernel: b.multiplyingKernel("lift"), Parts: [][]program.Num{{x, q, odd, goal, mask}}, Units: mask.Words, Cost: passCost * (odd.Words + 2)})
	return q
}

// LowInverse returns 1/x mod 2^k for odd x, where mask is 2^k - 1.
func (b *Builder) LowInverse(x, mask program.Num) program.Num {
	return b.lift(b.Temporary(mask.Words), x, b.one, mask)
}

// Join changes x, a residue modulo the odd part of a modulus, into the residue modulo the whole
// of it that is `low` modulo 2^k. The mask is 2^k - 1. x must have the whole modulus's words.
func (b *Builder) Join(x, odd, low, mask program.Num) { b.lift(x, odd, low, mask) }
