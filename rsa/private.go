package rsa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// privateOperation is a call of private operations, between a padding and an optional unpadding.
// crt.go has its arithmetic.
type privateOperation struct {
	keys []*Key
	// blinding, if set, gives the random factors that hide each item's input. There is then one key.
	blinding randomness
	// encode writes item i's input, below the modulus, to a zeroed block of the modulus's length.
	encode func(i int, key *Key, block []byte) error
	// decode, if set, turns the result in place into a shorter output, and returns its length.
	decode func(block []byte) (int, error)

	dev     *device.Device // that of the first good key
	sharedE bool
}

var errOtherDevice = errors.New("the key belongs to another device than the batch's first")

// run computes the operation on a batch. A refusal is the caller's own objection to the call.
func (o *privateOperation) run(ctx context.Context, out *device.Batch, in call.Input, refusal error) error {
	c := call.Call{Inputs: []call.Input{in}, Keys: new(len(o.keys)), Refusal: refusal}
	if len(o.keys) == 0 { // there is no device, and there must be no items
		return call.OnHost(ctx, c, cmp.Or(out, new(device.Batch)), 0, nil)
	}
	if at := slices.IndexFunc(o.keys, func(k *Key) bool { return k.check() == nil }); at >= 0 {
		first := o.keys[at]
		c.Device, o.dev = first.dev, first.dev
		o.sharedE = !slices.ContainsFunc(o.keys, func(k *Key) bool { return k.check() == nil && k.public.E != first.public.E })
	} else {
		c.Refusal = cmp.Or(refusal, errNilKey)
	}
	return call.Run(ctx, c, out, func(int) call.Operation[privateShape] { return o })
}

func (o *privateOperation) key(i int) *Key { return call.KeyOf(o.keys, i) }

func (o *privateOperation) Alike() bool { return len(o.keys) == 1 }

func (o *privateOperation) Room(i int) int {
	if o.key(i).check() != nil {
		return 0
	}
	return o.key(i).n.Size()
}

// Check leaves an input's faults to encode.
func (o *privateOperation) Check(int) error { return nil }

// finish turns the result in room into the output.
func (o *privateOperation) finish(room []byte) (int, error) {
	if o.decode == nil {
		return len(room), nil
	}
	return o.decode(room)
}

// privateShape is what private operations must have in common to run in one program.
type privateShape struct {
	half, full    int // the size classes of the primes and of the modulus
	exponentBytes int
	shared        bool // all items have one key
	sharedE       bool // or at least one public exponent
	fermat        bool // which is 2^k + 1
	blinded       bool
}

func (o *privateOperation) Shape(i int) (privateShape, error) {
	k := o.key(i)
	if err := k.check(); err != nil {
		return privateShape{}, err
	}
	if *k.dev != *o.dev {
		return privateShape{}, errOtherDevice
	}
	primes := k.primes.Reveal()
	longer := max(primes[0].Size(), primes[1].Size())
	return privateShape{half: modexp.Class(longer), full: modexp.Class(k.n.Size()), exponentBytes: (longer + 7) / 8 * 8,
		shared: len(o.keys) == 1, sharedE: o.sharedE, fermat: o.sharedE && modexp.IsFermat(k.public.E), blinded: o.blinding != nil}, nil
}

func (s privateShape) Name() string {
	return program.Describe(fmt.Sprintf("RSA-%d private operation with primes of %d bits and exponents of %d", s.full, s.half, 8*s.exponentBytes),
		map[string]bool{"one key": s.shared, "one exponent": s.sharedE, "e = 2^k + 1": s.fermat, "blinded": s.blinded})
}

// multipliers is a variant's plan: one for the primes, and one for the check with the public key.
type multipliers struct{ half, full *modexp.Multiplier }

func (s privateShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	variants, err := modexp.Moduli{Bits: s.half, Shared: s.shared}.Variants(t, method)
	for i, v := range variants {
		full := modexp.Moduli{Bits: s.full, Shared: s.shared}.Like(t, method, v)
		variants[i].Plan = multipliers{half: v.Plan.(*modexp.Multiplier), full: full}
		variants[i].UpTo = (v.UpTo + 1) / 2 // an item is two exponentiations
	}
	return variants, err
}
