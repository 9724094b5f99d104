package field

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/random"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// A round of a primality test computes a number z that is ±1 mod n if n is prime. There are two kinds:
//
//	screening    z = 2^((n-1)/2), which exposes nearly every composite that was not made to pass
//	strong       Miller-Rabin with a random base, at about twice the cost
//
// The host compares z with ±1. So a number passes only on a value that it has been shown.

var (
	// errComposite is how a round says "not prime". No caller sees it.
	errComposite = errors.New("the number is not prime")
	errLongPrime = fmt.Errorf("the number is longer than %d bits, the limit of the primality test", modexp.MaxBits)
)

// primeRounds is one call that gives each number some rounds of one kind. An item is a round.
type primeRounds struct {
	numbers *batch.Batch
	each    int // rounds for a number
	strong  bool
	// sieve, if set, returns the trial division that a number of some length must pass first.
	sieve func(bits int) prime.Sieve

	// Samples set the members below otherwise than calls do.
	base     []byte                  // of a screening round
	random   func(i int, dst []byte) // draws the bits of a strong round's base
	longest  int                     // bytes; a round takes no more of its exponent
	revealed int                     // if not 0, the output is z in so many bytes, in place of a verdict
}

func screeningRound(sieve func(bits int) prime.Sieve) primeRounds {
	return primeRounds{each: 1, sieve: sieve, base: []byte{2}}
}

func strongRounds(count int) primeRounds {
	return primeRounds{each: count, strong: true, random: func(_ int, dst []byte) { primeRandomness(dst) }}
}

// primeRandomness is the source of bases and candidates.
func primeRandomness(dst []byte) { random.Read(dst) }

// failures returns, for each number, the first failure among its rounds, or nil if it passed them all.
func (o primeRounds) failures(ctx context.Context, dev *device.Device, numbers *device.Batch) ([]error, error) {
	o.numbers = call.Contents(numbers)
	o.longest = o.numbers.Longest(batch.All(numbers.Len()))
	c := call.Call{Device: dev, Inputs: []call.Input{{Name: "rounds", Batch: device.Repeat(nil, o.each*numbers.Len())}}}
	err := call.Judge(ctx, c, func(int) call.Operation[primeShape] { return &o })
	if call.Fatal(err) != nil {
		return nil, err
	}
	failures := make([]error, numbers.Len())
	if list, ok := errors.AsType[*device.BatchError](err); ok {
		for _, round := range list.Items {
			if k := round.Index / o.each; failures[k] == nil {
				failures[k] = round.Err
			}
		}
	}
	return failures, nil
}

func (o *primeRounds) number(i int) []byte { return nat.Trim(o.numbers.At(i / o.each)) }

// primeShape is what rounds must have in common to run in one program.
type primeShape struct {
	modexp.Moduli
	strong bool
}

func (s primeShape) Name() string {
	return program.Describe(fmt.Sprintf("primality round of %d bits", s.Bits), map[string]bool{"strong": s.strong})
}

func (o *primeRounds) Alike() bool     { return false }
func (o *primeRounds) Room(int) int    { return o.revealed }
func (o *primeRounds) Check(int) error { return nil }

// Shape fails the numbers that need no exponentiation, which then take no place on the device.
func (o *primeRounds) Shape(i int) (primeShape, error) {
	n := o.number(i)
	switch {
	case 8*len(n) > modexp.MaxBits:
		return primeShape{}, errLongPrime
	case !isTwoOrOddAboveOne(n):
		return primeShape{}, errComposite
	case o.sieve != nil && len(n) > prime.SieveBytes && o.sieve(8*len(n)).Divides(n):
		return primeShape{}, errComposite
	}
	return primeShape{Moduli: modexp.Moduli{Bits: modexp.Class(len(n))}, strong: o.strong}, nil
}

// isTwoOrOddAboveOne takes a number with no leading zeros, and does not show which of the two it is.
func isTwoOrOddAboveOne(n []byte) bool {
	if len(n) != 1 {
		return len(n) > 1 && n[len(n)-1]&1 == 1
	}
	return int(n[0]&1)^subtle.ConstantTimeByteEq(n[0], 1)^subtle.ConstantTimeByteEq(n[0], 2) == 1
}

// The next four write an input of round i to dst.

// modulus writes n. In place of 2 that is 3, which has the same length and the same verdict.
func (o *primeRounds) modulus(i int, dst []byte) error {
	program.Align(dst, o.number(i))
	dst[len(dst)-1] |= 1
	return nil
}

// order writes n - 1.
func (o *primeRounds) order(i int, dst []byte) error {
	program.Align(dst, o.number(i))
	dst[len(dst)-1] &^= 1
	return nil
}

// exponent writes (n - 1)/2, or for a strong round the odd d in n - 1 = 2^s·d. d is taken as if it were
// as long as n, so its length does not show s.
func (o *primeRounds) exponent(i int, dst []byte) error {
	program.Align(dst, o.number(i))
	prime.Halve(dst)
	if o.strong {
		ring.RemoveTwos(dst)
	}
	return nil
}

// baseBits writes the random bits of a strong round's base.
func (o *primeRounds) baseBits(i int, dst []byte) error {
	o.random(i, dst)
	return nil
}

// spareBaseBytes is how much longer than n those are, which leaves the base a bias below 2^-64.
const spareBaseBytes = 8

// exponentBytes returns the length of the exponents among numbers of `size` bytes, in whole words.
func (o *primeRounds) exponentBytes(size int) int { return min(size, 4*program.Words(o.longest)) }

func (o *primeRounds) Program(s primeShape, items batch.Items, v program.Variant) *program.Program {
	b, m, size := words.NewBuilder(v.Target), v.Plan.(*modexp.Multiplier), s.Bits/8
	length := o.exponentBytes(size)
	n := m.Modulus(b, o.modulus)
	exponent := b.Input(size, o.exponent).Slice(0, program.Words(length))
	var base program.Num
	if s.strong { // a = 1 + (random mod n-1), which is uniform in 1..n-1
		below := b.Remainder(b.Input(size+spareBaseBytes, o.baseBits), b.Input(size, o.order))
		base = b.Sum(below, b.One, n.Num)
	} else {
		base = b.Constant(o.base)
	}
	b.Output = m.Power(b, m.FixedWindows(8*length, s.Bits), modexp.Term{Modulus: n, Base: base, Exponent: exponent, Factor: b.One})
	if s.strong {
		prime.Descend(b, m, n, b.Output, 8*length)
	}
	b.Take = o.conclude
	b.Again = func(i int) *program.Program {
		other := v
		other.Plan = m.AvoidingVarTime(o.number(i))
		return o.Program(s, items, other)
	}
	return b.Program
}

func (o *primeRounds) CPU(ctx context.Context, i int, room []byte) (int, error) {
	size := modexp.Class(len(o.number(i))) / 8
	length, inputs := o.exponentBytes(size), make([]byte, 4*size+spareBaseBytes)
	defer clear(inputs)
	input := func(size int, fill func(i int, dst []byte) error) (x []byte) {
		x, inputs = inputs[:size], inputs[size:]
		_ = fill(i, x)
		return x
	}
	n, exponent, base := ring.New(input(size, o.modulus)), input(size, o.exponent)[size-length:], o.base
	if o.strong {
		below := ring.New(input(size, o.order)).Reduce(input(size+spareBaseBytes, o.baseBits))
		base = n.Add(below, []byte{1})
		defer func() { clear(below); clear(base) }()
	}
	z, err := n.Exp(ctx, base, exponent)
	defer clear(z)
	if err == nil && o.strong {
		err = prime.DescendOnHost(ctx, n, z, 8*length)
	}
	if err != nil {
		return 0, err
	}
	return o.conclude(i, z, room)
}

// conclude gives round i its verdict.
func (o *primeRounds) conclude(i int, z, room []byte) (int, error) {
	if o.revealed > 0 {
		program.Align(room, z)
	} else if !prime.IsPlusOrMinusOne(z, o.number(i)) {
		return 0, errComposite
	}
	return len(room), nil
}
