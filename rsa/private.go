package rsa

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// privateCall is a batch of private operations, between a padding and an optional unpadding.
type privateCall struct {
	keys    []*Key
	blinded bool
	// encode writes item i's input, below the modulus, to a zeroed block of the modulus's length.
	encode func(i int, key *Key, block []byte) error
	// decode, if set, turns the block in place into a shorter output, and returns its length.
	decode  func(block []byte) (int, error)
	results *batch.Results
}

func (c *privateCall) key(i int) *Key { return c.keys[min(i, len(c.keys)-1)] }

func (c *privateCall) run(ctx context.Context, out *batch.Batch, in batch.Named) error {
	n, err := batch.CountWithKeys(len(c.keys), in)
	first := slices.IndexFunc(c.keys, func(k *Key) bool { return k.check() == nil })
	switch {
	case err != nil || len(c.keys) == 0:
		return batch.Refuse(out, err)
	case first < 0:
		return batch.Refuse(out, errNilKey)
	}
	dev := c.keys[first].dev
	if err := dev.Begin(ctx, out); err != nil {
		return batch.Refuse(out, err)
	}
	c.results = newResults(out, n, len(c.keys) == 1, in.Batch, func(i int) int {
		if c.key(i).check() != nil {
			return 0
		}
		return c.key(i).n.Size()
	})
	sharedE := !slices.ContainsFunc(c.keys, func(k *Key) bool { return k.check() == nil && k.public.E != c.keys[first].public.E })
	shapes, index := program.Group(c.results, len(c.keys) == 1, func(i int) (privateShape, error) {
		k := c.key(i)
		if err := k.check(); err != nil {
			return privateShape{}, err
		}
		if *k.dev != *dev {
			return privateShape{}, errors.New("the key belongs to another device than the batch's first")
		}
		longer := max(k.primes[0].Size(), k.primes[1].Size())
		return privateShape{half: modexp.Class(longer), full: modexp.Class(k.n.Size()), exponentBytes: (longer + 7) / 8 * 8,
			shared: len(c.keys) == 1, sharedE: sharedE, blinded: c.blinded}, nil
	})
	for _, s := range shapes {
		if err = dev.Run(ctx, c.task(s, index[s])); err != nil {
			break
		}
	}
	return c.results.Finish(out, err)
}

func newResults(out *batch.Batch, n int, same bool, in *batch.Batch, width func(i int) int) *batch.Results {
	if same {
		return batch.NewResults(out, n, width(0), in)
	}
	return batch.NewMixedResults(out, n, width, in)
}

// privateShape is what private operations must have in common to run in one job.
type privateShape struct {
	half, full               int // the size classes of the primes and of the modulus
	exponentBytes            int
	shared, sharedE, blinded bool
}

func (s privateShape) Name() string { return fmt.Sprintf("rsa-private %+v", s) }

// plan is a multiplier for the primes, and one for the check with the public key.
type plan struct{ half, full *modexp.Multiplier }

func (s privateShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	variants, err := modexp.Shape{Bits: s.half, Shared: s.shared}.Variants(t, method)
	for i, v := range variants {
		variants[i].UpTo = (v.UpTo + 1) / 2 // an item is two exponentiations
		variants[i].Plan = plan{v.Plan.(*modexp.Multiplier), modexp.Shape{Bits: s.full, Shared: s.shared}.Like(t, method, v)}
	}
	return variants, err
}

func (c *privateCall) task(s privateShape, index []int) *program.Task {
	t := &program.Task{Family: s, Results: c.results, Index: index, CPU: c.onCPU}
	t.Build = func(v program.Variant) (*program.Job, error) {
		return c.build(s, c.key(t.Item(0)), v.Plan.(plan), v.Target.Wide)
	}
	return t
}

// build writes the private operation. With u = c^dp/q mod p and v = c^dq/p mod q, the result
// is u·q + v·p mod n. That form needs no order between p and q, and the division is free: it
// is the multiplication that takes each half out of Montgomery form.
func (c *privateCall) build(s privateShape, first *Key, p plan, wide bool) (*program.Job, error) {
	b := modexp.NewBuilder(wide)
	b.Secret = true
	b.Again = func(i int) (*program.Job, error) {
		n := c.key(i).n.bytes
		return c.build(s, first, plan{p.half.Avoiding(n), p.full.Avoiding(n)}, wide)
	}
	add := func(size int, part func(k *Key) []byte) program.Num {
		return b.Add(program.Operand{Size: size, Same: s.shared, At: func(i int) []byte { return part(c.key(i)) }})
	}
	addModulus := func(m *modexp.Multiplier, part func(k *Key) *modulus) modexp.Modulus {
		radix := string(b.Radix(m))
		return modexp.Modulus{
			Value:        part(first).bytes,
			Num:          add(m.Bits/8, func(k *Key) []byte { return part(k).bytes }),
			RadixSquared: add(m.Bits/8, func(k *Key) []byte { return part(k).radixSquared(radix) })}
	}
	// public returns the schedule and the operand for e, or for e - 1.
	public := func(m *modexp.Multiplier, adjust func([]byte) []byte) (modexp.Schedule, program.Num) {
		if s.sharedE {
			return modexp.SlidingVarTime(adjust(first.e)), program.Num{}
		}
		return m.Fixed(64, true), add(8, func(k *Key) []byte { return adjust(k.e) })
	}
	unchanged := func(x []byte) []byte { return x }

	input := b.Field(s.full/8, func(i int, dst []byte) error {
		return c.encode(i, c.key(i), dst[len(dst)-c.key(i).n.Size():])
	})
	n := addModulus(p.full, func(k *Key) *modulus { return &k.n })
	terms, adjust := make([]modexp.Term, 2), unchanged
	if s.blinded {
		adjust = withoutLowBit
	}
	for h := range terms {
		terms[h] = modexp.Term{
			Modulus:  addModulus(p.half, func(k *Key) *modulus { return &k.primes[h].modulus }),
			Exponent: add(s.exponentBytes, func(k *Key) []byte { return adjust(k.primes[h].exponent) }),
			Factor:   add(s.half/8, func(k *Key) []byte { return k.primes[h].coefficient }),
		}
	}
	primeP, primeQ := terms[0].Modulus.Num, terms[1].Modulus.Num
	reduced := b.Remainders(input, primeP, primeQ)
	terms[0].Base, terms[1].Base = reduced[0], reduced[1]
	if s.blinded {
		schedule, exponent := public(p.half, withoutLowBit)
		blind(b, p.half, terms, schedule, exponent)
	}
	halves := b.Power(p.half, p.half.Fixed(8*s.exponentBytes, false), terms...)
	lifted := b.Products(n.Words, []program.Num{halves[0], primeQ}, []program.Num{halves[1], primeP})
	b.Output = b.Sum(lifted[0], lifted[1], n.Num, false)

	schedule, exponent := public(p.full, unchanged)
	b.RequireEqual(b.Power(p.full, schedule, modexp.Term{Modulus: n, Base: b.Output, Exponent: exponent, Factor: b.One()})[0], input, program.ErrFault)
	b.Take = c.finish
	return b.Finish()
}

// blind rewrites the terms c^d·f so that the base is random, without an inversion. For a
// random r and t = c·r^(e-1), the base r·t is c·r^e, and
//
//	(r·t)^(d-1) · t = (c^d·r)/(r·t) · t = c^d.
//
// The terms' exponents must already be d - 1, and the schedule is for e - 1.
func blind(b *modexp.Builder, m *modexp.Multiplier, terms []modexp.Term, schedule modexp.Schedule, exponent program.Num) {
	r := b.Field(m.Bits/8, func(_ int, dst []byte) error { _, err := rand.Read(dst); return err })
	both := func(s modexp.Schedule, bases, factors []program.Num) []program.Num {
		return b.Power(m, s,
			modexp.Term{Modulus: terms[0].Modulus, Base: bases[0], Exponent: exponent, Factor: factors[0]},
			modexp.Term{Modulus: terms[1].Modulus, Base: bases[1], Exponent: exponent, Factor: factors[1]})
	}
	product := modexp.SlidingVarTime([]byte{1})
	t := both(schedule, []program.Num{r, r}, []program.Num{terms[0].Base, terms[1].Base})
	bases := both(product, []program.Num{r, r}, t)
	factors := both(product, t, []program.Num{terms[0].Factor, terms[1].Factor})
	for h := range terms {
		terms[h].Base, terms[h].Factor = bases[h], factors[h]
	}
}

func (c *privateCall) finish(i int, output []byte) error {
	block := c.results.Slot(i)
	program.Align(block, output)
	if c.decode == nil {
		return nil
	}
	n, err := c.decode(block)
	c.results.Trim(i, n)
	return err
}

var errCheck = errors.New("the RSA result failed its check with the public key: are the key's primes prime?")

// onCPU is the same computation as build's, on the host.
func (c *privateCall) onCPU(i int) error {
	k := c.key(i)
	n, block := k.n.Modulus, make([]byte, k.n.Size())
	defer clear(block)
	if err := c.encode(i, k, block); err != nil {
		return err
	}
	input, err := bigmod.NewNat().SetBytes(block, n)
	if err != nil {
		return errTooLarge
	}
	var halves [2]*bigmod.Nat
	for h := range k.primes {
		p := &k.primes[h]
		base := bigmod.NewNat().Mod(input, p.Modulus)
		if !c.blinded {
			halves[h] = bigmod.NewNat().Exp(base, p.exponent, p.Modulus)
			continue
		}
		_, _ = rand.Read(block)
		r := nat.Reduce(block[:p.Size()], p.Modulus)
		t := bigmod.NewNat().ExpShortVarTime(r, uint(k.public.E-1), p.Modulus).Mul(base, p.Modulus)
		halves[h] = bigmod.NewNat().Exp(r.Mul(t, p.Modulus), withoutLowBit(p.exponent), p.Modulus).Mul(t, p.Modulus)
	}
	// Garner's form, v + q·((u - v)/q mod p), takes one product modulo n fewer.
	p, q := &k.primes[0], &k.primes[1]
	coefficient, _ := bigmod.NewNat().SetBytes(p.coefficient, p.Modulus)
	result := halves[0].Sub(bigmod.NewNat().Mod(halves[1], p.Modulus), p.Modulus).Mul(coefficient, p.Modulus)
	result.ExpandFor(n).Mul(q.Nat().ExpandFor(n), n).Add(halves[1].ExpandFor(n), n)
	if bigmod.NewNat().ExpShortVarTime(result, uint(k.public.E), n).Equal(input) != 1 {
		return errCheck
	}
	output := result.Bytes(n)
	defer clear(output)
	return c.finish(i, output)
}
