package rsa

import (
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// m = c^d mod n by the Chinese remainder theorem: RSADP of RFC 8017, section 5.1.2, step 2.b.
// RSASP1 is the same computation.
//
// A result with one faulty half gives away the key (Boneh, DeMillo and Lipton), so m is released
// only if m^e = c mod n.
//
// Blinding needs no inversion. Modulo each prime, for a random r and t = c·r^(e-1), the base
// r·t = c·r^e is random, and
//
//	(r·t)^(d-1) · t = (c^d·r)/(r·t) · t = c^d.

// Program leaves out steps 2.b.iii and iv, which need an order between p and q, for the symmetric
//
//	m = (m1/q mod p)·q + (m2/p mod q)·p mod n.
//
// The divisions are free: each is the multiplication that takes a half out of Montgomery form.
func (o *privateOperation) Program(s privateShape, items batch.Items, v program.Variant) *program.Program {
	m := v.Plan.(multipliers)
	b := &crtBuilder{Builder: words.NewBuilder(v.Target), privateShape: s, key: o.key, first: o.key(items.At(0))}
	c := b.Input(s.full/8, func(i int, dst []byte) error {
		return o.encode(i, o.key(i), dst[len(dst)-o.key(i).n.Size():])
	})
	n := b.modulus(m.full, func(k *Key) *modulus { return &k.n })
	p, q := b.half(m.half, 0), b.half(m.half, 1)

	// Step 2.b.i: m1 = c^dP mod p and m2 = c^dQ mod q, here with their factors 1/q and 1/p.
	reduced := b.Remainders(c, p.Modulus.Num, q.Modulus.Num)
	p.Base, q.Base = reduced[0], reduced[1]
	if s.blinded {
		p, q = b.blind(m.half, p, q, o.blinding)
	}
	bits := 8 * s.exponentBytes
	halves := m.half.Powers(b.Builder, m.half.FixedWindows(bits, bits), p, q)

	// m = (m1/q)·q + (m2/p)·p mod n
	lifted := b.Products(n.Words, words.Factors{X: halves[0], Y: q.Modulus.Num}, words.Factors{X: halves[1], Y: p.Modulus.Num})
	result := b.Sum(lifted[0], lifted[1], n.Num)

	// m^e = c mod n, or the result is zeroed before it leaves the device.
	b.RequireEqual(b.publicPower(m.full, n, result), c, program.ErrFault)

	b.Output = result
	b.Take = func(_ int, output, room []byte) (int, error) {
		program.Align(room, output)
		return o.finish(room)
	}
	b.Again = func(i int) *program.Program {
		n, other := o.key(i).n.bytes, v
		other.Plan = multipliers{m.half.AvoidingVarTime(n), m.full.AvoidingVarTime(n)}
		return o.Program(s, items, other)
	}
	return b.Program
}

// crtBuilder adds the parts of each item's key to a program.
type crtBuilder struct {
	*words.Builder
	privateShape
	key   func(i int) *Key
	first *Key
}

func (b *crtBuilder) ofKey(size int, of func(k *Key) []byte) program.Num {
	return b.Number(program.Values{Size: size, Shared: b.shared, At: func(i int) []byte { return of(b.key(i)) }})
}

func (b *crtBuilder) modulus(m *modexp.Multiplier, of func(k *Key) *modulus) modexp.Modulus {
	var radix any = string(m.Radix(b.Builder).Bytes())
	return modexp.Modulus{
		Value:        of(b.first).bytes,
		Num:          b.ofKey(m.Bits/8, func(k *Key) []byte { return of(k).bytes }),
		RadixSquared: b.ofKey(m.Bits/8, func(k *Key) []byte { return of(k).radixSquared(radix) }),
	}
}

// half returns the term for p or q, all but its base. If it is to be blinded its exponent is one less.
func (b *crtBuilder) half(m *modexp.Multiplier, which int) modexp.Term {
	of := func(k *Key) *prime { return &k.primes.Reveal()[which] }
	t := modexp.Term{
		Modulus: b.modulus(m, func(k *Key) *modulus { return &of(k).modulus }),
		Factor:  b.ofKey(m.Bits/8, func(k *Key) []byte { return of(k).coefficient }),
	}
	if b.blinded {
		exponent := lessOne(of(b.first).exponent)
		defer clear(exponent)
		t.Exponent = b.Number(program.Shared(exponent, b.exponentBytes))
	} else {
		t.Exponent = b.ofKey(b.exponentBytes, func(k *Key) []byte { return of(k).exponent })
	}
	return t
}

// publicPower returns x^e mod n, in a time that depends only on e.
func (b *crtBuilder) publicPower(m *modexp.Multiplier, n modexp.Modulus, x program.Num) program.Num {
	t := modexp.Term{Modulus: n, Base: x, Factor: b.One}
	switch {
	case b.fermat:
		return m.OddPowerVarTime(b.Builder, n, x, b.first.public.E)
	case b.sharedE:
		return m.Power(b.Builder, modexp.SlidingWindowsVarTime(b.first.e), t)
	}
	t.Exponent = b.ofKey(maxEBytes, func(k *Key) []byte { return k.e })
	return m.Power(b.Builder, m.FixedWindowsVarTime(8*maxEBytes, 8*maxEBytes), t)
}

// blind turns the terms c^(d-1)·f into (r·t)^(d-1) · t·f, which is c^d·f.
func (b *crtBuilder) blind(m *modexp.Multiplier, p, q modexp.Term, random randomness) (modexp.Term, modexp.Term) {
	r := b.Input(m.Bits/8, func(i int, dst []byte) error {
		random(i, dst)
		return nil
	})
	t := m.Powers(b.Builder, modexp.SlidingWindowsVarTime(lessOne(b.first.e)), // t = r^(e-1)·c
		modexp.Term{Modulus: p.Modulus, Base: r, Factor: p.Base},
		modexp.Term{Modulus: q.Modulus, Base: r, Factor: q.Base})
	bases := m.Powers(b.Builder, modexp.ProductOnly, // r·t
		modexp.Term{Modulus: p.Modulus, Base: r, Factor: t[0]},
		modexp.Term{Modulus: q.Modulus, Base: r, Factor: t[1]})
	factors := m.Powers(b.Builder, modexp.ProductOnly, // t·f
		modexp.Term{Modulus: p.Modulus, Base: t[0], Factor: p.Factor},
		modexp.Term{Modulus: q.Modulus, Base: t[1], Factor: q.Factor})
	p.Base, p.Factor = bases[0], factors[0]
	q.Base, q.Factor = bases[1], factors[1]
	return p, q
}
