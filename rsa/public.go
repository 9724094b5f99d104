package rsa

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rsa"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"filippo.io/bigmod"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// publicCall is a batch of public operations.
type publicCall struct {
	keys   []*rsa.PublicKey
	secret bool
	// encode writes item i's input to a zeroed block of the modulus's length.
	encode func(i int, block []byte) error
	// tooLarge, if set, is the failure of an input that is not below the modulus.
	tooLarge error
	// decode, if set, judges the result, which is then no output.
	decode  func(i int, block []byte) error
	results *batch.Results
	modulus []byte // if all items have one key
}

func (c *publicCall) key(i int) *rsa.PublicKey { return c.keys[min(i, len(c.keys)-1)] }

func (c *publicCall) run(ctx context.Context, dev *device.Device, out *batch.Batch, inputs ...batch.Named) error {
	h := (*engine.Handle)(dev)
	n, err := batch.CountWithKeys(len(c.keys), inputs...)
	if err := cmp.Or(h.Begin(ctx, out), err); err != nil || n == 0 {
		return batch.Refuse(out, err)
	}
	if !slices.ContainsFunc(c.keys, func(k *rsa.PublicKey) bool { return k != c.keys[0] }) {
		c.keys = c.keys[:1]
		if checkPublic(c.keys[0], minBits) == nil {
			c.modulus = c.keys[0].N.Bytes()
		}
	}
	c.results = newResults(out, n, len(c.keys) == 1 || c.decode != nil, inputs[0].Batch, func(i int) int {
		if c.decode != nil || checkPublic(c.key(i), minBits) != nil {
			return 0
		}
		return c.key(i).Size()
	})
	shapes, index := program.Group(c.results, len(c.keys) == 1, func(i int) (publicShape, error) {
		k := c.key(i)
		if err := checkPublic(k, minBits); err != nil {
			return publicShape{}, err
		}
		s := publicShape{Shape: modexp.Shape{Bits: modexp.Class(k.Size()), Shared: len(c.keys) == 1}}
		s.sharedE = s.Shared || k.E == usualExponent
		return s, nil
	})
	for _, s := range shapes {
		if err = h.Run(ctx, c.task(s, index[s])); err != nil {
			break
		}
	}
	return c.results.Finish(out, err)
}

const usualExponent = 65537

// publicShape is what public operations must have in common to run in one job.
type publicShape struct {
	modexp.Shape
	sharedE bool
}

func (s publicShape) Name() string { return fmt.Sprintf("rsa-public %+v", s) }

func (c *publicCall) task(s publicShape, index []int) *program.Task {
	t := &program.Task{Family: s, Results: c.results, Index: index}
	t.Build = func(v program.Variant) (*program.Job, error) {
		return c.build(s, c.key(t.Item(0)), v.Plan.(*modexp.Multiplier), v.Target.Wide)
	}
	shared := sync.OnceValues(func() (*bigmod.Modulus, error) { return bigmod.NewModulus(c.modulus) })
	t.CPU = func(i int) error {
		prepare := shared
		if c.modulus == nil {
			prepare = func() (*bigmod.Modulus, error) { return bigmod.NewModulus(c.key(i).N.Bytes()) }
		}
		block := make([]byte, c.key(i).Size())
		defer clear(block)
		n, err := prepare()
		if err := cmp.Or(err, c.input(i, block)); err != nil {
			return err
		}
		return c.finish(i, bigmod.NewNat().ExpShortVarTime(nat.Reduce(block, n), uint(c.key(i).E), n).Bytes(n))
	}
	return t
}

func (c *publicCall) input(i int, block []byte) error {
	if err := c.encode(i, block); err != nil || c.tooLarge == nil {
		return err
	}
	modulus := c.modulus
	if modulus == nil {
		var buffer [modexp.MaxBits / 8]byte
		modulus = c.key(i).N.FillBytes(buffer[:len(block)])
	}
	if c.secret && !nat.Less(block, modulus) || !c.secret && bytes.Compare(block, modulus) >= 0 {
		return c.tooLarge
	}
	return nil
}

func (c *publicCall) finish(i int, output []byte) error {
	if c.decode != nil {
		return c.decode(i, output[len(output)-c.key(i).Size():])
	}
	program.Align(c.results.Slot(i), output)
	return nil
}

func (c *publicCall) build(s publicShape, first *rsa.PublicKey, m *modexp.Multiplier, wide bool) (*program.Job, error) {
	b := modexp.NewBuilder(wide)
	b.Secret, b.Take = c.secret, c.finish
	b.Again = func(i int) (*program.Job, error) { return c.build(s, first, m.Avoiding(c.key(i).N.Bytes()), wide) }
	term := modexp.Term{Factor: b.One(), Base: b.Field(s.Bits/8, func(i int, dst []byte) error {
		return c.input(i, dst[len(dst)-c.key(i).Size():])
	})}
	if s.Shared {
		term.Modulus = b.Modulus(m, program.Operand{At: func(int) []byte { return c.modulus }, Size: s.Bits / 8, Same: true})
	} else {
		term.Modulus = b.Prepare(m, b.Field(s.Bits/8, func(i int, dst []byte) error { c.key(i).N.FillBytes(dst); return nil }))
	}
	schedule := modexp.SlidingVarTime(exponentBytes(first.E))
	if !s.sharedE {
		schedule = m.Fixed(64, true)
		term.Exponent = b.Field(8, func(i int, dst []byte) error { binary.BigEndian.PutUint64(dst, uint64(c.key(i).E)); return nil })
	}
	b.Output = b.Power(m, schedule, term)[0]
	return b.Finish()
}
