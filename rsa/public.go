package rsa

import (
	"bytes"
	"context"
	"crypto/rsa"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

const (
	usualExponent = 65537
	maxEBytes     = 8 // a public exponent is an int
)

// publicOperation is a call of m^e mod n: RSAEP and RSAVP1 of RFC 8017, sections 5.1.1 and 5.2.2.
type publicOperation struct {
	keys []*rsa.PublicKey
	// encode writes item i's input to a zeroed block of the modulus's length.
	encode func(i int, block []byte) error
	// verifier, if set, gives the verdict on the result, which is then no output. Only then is the
	// input public.
	verifier *verifier

	// If all items have one good key, this is its modulus, and the same prepared for the CPU.
	modulus    []byte
	sharedRing func() *ring.Ring
}

// run computes the operation on the inputs. A refusal is the caller's own objection to the call.
func (o *publicOperation) run(ctx context.Context, dev *device.Device, out *device.Batch, refusal error, inputs ...call.Input) error {
	c := call.Call{Device: dev, Inputs: inputs, Keys: new(len(o.keys)), Refusal: refusal}
	return call.Run(ctx, c, out, func(int) call.Operation[publicShape] { return o.start() })
}

func (o *publicOperation) start() call.Operation[publicShape] {
	if !slices.ContainsFunc(o.keys, func(k *rsa.PublicKey) bool { return k != o.keys[0] }) {
		o.keys = o.keys[:1]
	}
	if len(o.keys) == 1 && checkPublic(o.keys[0]) == nil {
		o.modulus = o.keys[0].N.Bytes()
		o.sharedRing = sync.OnceValue(func() *ring.Ring { return ring.New(o.modulus) })
	}
	return o
}

func (o *publicOperation) key(i int) *rsa.PublicKey { return call.KeyOf(o.keys, i) }

func (o *publicOperation) Alike() bool { return len(o.keys) == 1 }

func (o *publicOperation) Room(i int) int {
	if o.verifier != nil || checkPublic(o.key(i)) != nil {
		return 0
	}
	return o.key(i).Size()
}

// Check leaves an input's faults to input.
func (o *publicOperation) Check(int) error { return nil }

// input writes item i's input to a zeroed block, and fails unless it is below the modulus (step 1).
func (o *publicOperation) input(i int, block []byte) error {
	if err := o.encode(i, block); err != nil {
		return err
	}
	modulus := o.modulus
	if modulus == nil {
		var buffer [modexp.MaxBits / 8]byte
		fillModulus(buffer[:], o.key(i))
		modulus = buffer[len(buffer)-len(block):]
	}
	switch {
	case o.verifier != nil && bytes.Compare(block, modulus) >= 0:
		return rsa.ErrVerification
	case o.verifier == nil && !nat.Less(block, modulus):
		return errTooLarge
	}
	return nil
}

// fillModulus writes a key's modulus to the end of a zeroed dst, which holds a whole number of words.
// [big.Int.FillBytes] goes a byte at a time, and would be much of the host's work on an item.
func fillModulus(dst []byte, key *rsa.PublicKey) {
	for _, word := range key.N.Bits() {
		end := len(dst) - bits.UintSize/8
		if bits.UintSize == 64 {
			binary.BigEndian.PutUint64(dst[end:], uint64(word))
		} else {
			binary.BigEndian.PutUint32(dst[end:], uint32(word))
		}
		dst = dst[:end]
	}
}

// finish takes a result, which may have leading zeros beyond the modulus's length.
func (o *publicOperation) finish(i int, result, room []byte) (int, error) {
	if o.verifier != nil {
		return 0, o.verifier.judge(i, result, o.key(i).N.BitLen())
	}
	program.Align(room, result)
	return len(room), nil
}

// publicShape is what public operations must have in common to run in one program.
type publicShape struct {
	modexp.Moduli
	eBytes  int  // the class of each item's exponent, or 0 if all have the same
	fermat  bool // all have the same, and it is 2^k + 1
	matcher matcher
}

func (o *publicOperation) Shape(i int) (publicShape, error) {
	k := o.key(i)
	if err := checkPublic(k); err != nil {
		return publicShape{}, err
	}
	shared := len(o.keys) == 1
	s := publicShape{Moduli: modexp.Moduli{Bits: modexp.Class(k.Size()), Shared: shared}}
	if shared || k.E == usualExponent {
		s.fermat = modexp.IsFermat(k.E)
	} else {
		s.eBytes = exponentClass(k.E)
	}
	if o.verifier != nil {
		s.matcher = o.verifier.encoding.matcher()
	}
	return s, nil
}

// exponentClass rounds an exponent's length up to a few sizes in bytes, so that 3 and 17 do not take
// as long as the longest.
func exponentClass(e int) int {
	switch length := bits.Len(uint(e)); {
	case length <= 8:
		return 1
	case length <= 32:
		return 4
	}
	return maxEBytes
}

func (s publicShape) Name() string {
	exponents := "one exponent"
	if s.eBytes > 0 {
		exponents = fmt.Sprintf("exponents of %d bits", 8*s.eBytes)
	}
	return program.Describe(fmt.Sprintf("RSA-%d public operation", s.Bits), map[string]bool{"one key": s.Shared, exponents: true,
		"e = 2^k + 1": s.fermat, "PKCS #1 v1.5 on the GPU": s.matcher.pkcs1, "PSS with " + s.matcher.pssHash.String() + " on the GPU": s.matcher.pssHash != 0})
}

func (o *publicOperation) Program(s publicShape, items batch.Items, v program.Variant) *program.Program {
	b, m := words.NewBuilder(v.Target), v.Plan.(*modexp.Multiplier)
	base := b.Input(s.Bits/8, func(i int, dst []byte) error { return o.input(i, dst[len(dst)-o.key(i).Size():]) })
	var n modexp.Modulus
	if s.Shared {
		n = m.SharedModulus(b, o.modulus)
	} else {
		n = m.Modulus(b, func(i int, dst []byte) error {
			fillModulus(dst, o.key(i))
			return nil
		})
	}

	// Step 2.
	var result program.Num
	if s.eBytes == 0 {
		result = m.OddPowerVarTime(b, n, base, o.key(items.At(0)).E)
	} else {
		e := b.Input(maxEBytes, func(i int, dst []byte) error {
			binary.BigEndian.PutUint64(dst, uint64(o.key(i).E))
			return nil
		})
		result = m.Power(b, m.FixedWindowsVarTime(8*s.eBytes, 8*s.eBytes), modexp.Term{Modulus: n, Base: base, Exponent: e, Factor: b.One})
	}

	if s.matcher == noMatcher {
		b.Output, b.Take = result, o.finish
	} else {
		o.verifier.encoding.requireMatch(b, result, n.Num, o.verifier.digest)
	}
	b.Public = o.verifier != nil
	b.Again = func(i int) *program.Program {
		other := v
		other.Plan = m.AvoidingVarTime(o.key(i).N.Bytes())
		return o.Program(s, items, other)
	}
	return b.Program
}

func (o *publicOperation) CPU(ctx context.Context, i int, room []byte) (int, error) {
	key := o.key(i)
	block := make([]byte, key.Size())
	defer clear(block)
	if err := o.input(i, block); err != nil {
		return 0, err
	}
	result, err := o.ring(key).ExpVarTime(ctx, block, exponentBytes(key.E)) // step 2
	if err != nil {
		return 0, err
	}
	return o.finish(i, result, room)
}

func (o *publicOperation) ring(key *rsa.PublicKey) *ring.Ring {
	if o.modulus != nil {
		return o.sharedRing()
	}
	return ring.New(key.N.Bytes())
}
