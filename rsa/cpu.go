package rsa

import (
	"cmp"
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/internal/arith/ring"

	"filippo.io/bigmod"
)

// The private operation on the CPU. crt.go explains its check and its blinding.

var errCheck = errors.New("the RSA result failed its check with the public key: are the key's primes prime?")

func (o *privateOperation) CPU(ctx context.Context, i int, room []byte) (int, error) {
	k := o.key(i)
	n, primes := k.n.Modulus, k.primes.Reveal()
	p, q := &primes[0], &primes[1]
	block := make([]byte, n.Size())
	defer clear(block)
	if err := o.encode(i, k, block); err != nil {
		return 0, err
	}
	c, err := bigmod.NewNat().SetBytes(block, n) // step 1: c < n
	if err != nil {
		return 0, errTooLarge
	}

	// Step 2.b.i: m1 = c^dP mod p, and m2 = c^dQ mod q.
	m1, errP := o.halfOnCPU(ctx, i, p, block)
	m2, errQ := o.halfOnCPU(ctx, i, q, block)
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	// Step 2.b.iii: h = (m1 - m2)·qInv mod p.
	h := m1.Sub(bigmod.NewNat().Mod(m2, p.Modulus), p.Modulus)
	h.Mul(p.number(p.coefficient), p.Modulus)
	// Step 2.b.iv: m = m2 + q·h.
	m := h.ExpandFor(n).Mul(q.Nat().ExpandFor(n), n)
	m.Add(m2.ExpandFor(n), n)

	// m^e = c mod n
	if bigmod.NewNat().ExpShortVarTime(m, uint(k.public.E), n).Equal(c) != 1 {
		return 0, errCheck
	}
	result := m.Bytes(n)
	defer clear(result)
	copy(room, result)
	return o.finish(room)
}

// halfOnCPU returns c^dP mod p.
func (o *privateOperation) halfOnCPU(ctx context.Context, i int, p *prime, input []byte) (*bigmod.Nat, error) {
	c := p.number(input)
	if o.blinding == nil {
		return p.power(ctx, c, p.exponent)
	}
	exponent := lessOne(p.exponent)
	defer clear(exponent)
	base, t := o.blindOnCPU(i, p, c)
	power, err := p.power(ctx, base, exponent)
	if err != nil {
		return nil, err
	}
	return power.Mul(t, p.Modulus), nil // (r·t)^(d-1)·t
}

// blindOnCPU returns r·t and t = r^(e-1)·c mod p, for a new random r.
func (o *privateOperation) blindOnCPU(i int, prime *prime, c *bigmod.Nat) (base, t *bigmod.Nat) {
	p := prime.Modulus
	random := make([]byte, p.Size())
	defer clear(random)
	o.blinding(i, random)
	r := prime.number(random)
	t = bigmod.NewNat().ExpShortVarTime(r, uint(o.key(i).public.E-1), p).Mul(c, p)
	return r.Mul(t, p), t
}

// power returns x^e mod p. Up to 2048 bits that is bigmod's, as in crypto/rsa. Beyond, bigmod has no
// assembly, and would take too long to go without a look at ctx.
func (p *prime) power(ctx context.Context, x *bigmod.Nat, e []byte) (*bigmod.Nat, error) {
	if p.BitLen() <= 2048 {
		return bigmod.NewNat().Exp(x, e, p.Modulus), nil
	}
	base := x.Bytes(p.Modulus)
	defer clear(base)
	power, err := ring.New(p.bytes).Exp(ctx, base, e)
	if err != nil {
		return nil, err
	}
	defer clear(power)
	return p.number(power), nil
}

// number returns x mod m.
func (m *modulus) number(x []byte) *bigmod.Nat {
	reduced := ring.New(m.bytes).Reduce(x)
	defer clear(reduced)
	n, _ := bigmod.NewNat().SetBytes(reduced, m.Modulus)
	return n
}
