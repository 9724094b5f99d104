package dsa

import (
	"context"
	"crypto"
	"crypto/dsa" //nolint:staticcheck // its key types are the ones that users have
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Verify checks that sigs[i] is a signature of digests[i] under keys[i], or under the only key.
// It returns nil only if all are valid; [device.ItemErr] gives the verdict on each.
func Verify(ctx context.Context, dev *device.Device, keys []*dsa.PublicKey, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	o := &verifyOperation{keys: keys}
	return o.run(ctx, dev, digests, sigs, opts)
}

// verifyShape is a kind of verification.
type verifyShape struct {
	sizes
	shared bool // all items have one key
	tables bool // and are enough to repay tables for its g and y
}

func (s verifyShape) Name() string {
	return program.Describe(fmt.Sprintf("DSA-%d/%d verification", s.p, s.q), map[string]bool{"one key": s.shared, "tables": s.tables})
}

func (s verifyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return modexp.Moduli{Bits: s.p, Shared: s.shared}.Variants(t, method)
}

// verifyOperation is a call of DSA verification, by the steps of FIPS 186-4, section 4.7. A
// signature is valid if
//
//	r = (g^u1 · y^u2 mod p) mod q,    u1 = z·w,    u2 = r·w,    w = 1/s mod q.
type verifyOperation struct {
	keys          []*dsa.PublicKey
	options       Options
	digests, sigs *batch.Batch
	// secret is set for signatures that have not been released, and may be faulty.
	secret     bool
	repaysComb bool
}

func (o *verifyOperation) run(ctx context.Context, dev *device.Device, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	inputs := []call.Input{{Name: "digests", Batch: digests}, {Name: "signatures", Batch: sigs}}
	given := call.Call{Device: dev, Inputs: inputs, Keys: new(len(o.keys)), Refusal: badOptions}
	return call.Judge(ctx, given, func(n int) call.Operation[verifyShape] {
		o.repaysComb = modexp.RepaysComb(ctx, n)
		o.options, o.digests, o.sigs = options, call.Contents(digests), call.Contents(sigs)
		return o
	})
}

func (o *verifyOperation) key(i int) *dsa.PublicKey { return call.KeyOf(o.keys, i) }

func (o *verifyOperation) Alike() bool { return len(o.keys) == 1 }

func (o *verifyOperation) Shape(i int) (verifyShape, error) {
	s, err := checkPublic(o.key(i))
	return verifyShape{sizes: s, shared: o.Alike(), tables: o.Alike() && o.repaysComb}, err
}

func (o *verifyOperation) Room(int) int { return 0 }

func (o *verifyOperation) Check(i int) error {
	return call.CheckDigest(o.options.Hash, o.digests.At(i))
}

// parse writes item i's r, s and z to three numbers of q's length, end to end.
func (o *verifyOperation) parse(i int, dst []byte) error {
	var buffer [maxQBytes]byte
	size := len(dst) / 3
	q := dss.Order(o.key(i).Q.FillBytes(buffer[:size]))
	r, s, ok := q.Parse(o.sigs.At(i), o.options.P1363) // step 1: r and s are in 1..q-1
	if !ok {
		return ErrSignature
	}
	program.Align(dst[:size], r)
	program.Align(dst[size:2*size], s)
	q.Truncate(dst[2*size:], o.digests.At(i)) // step 2: z is the leftmost bits of the digest
	return nil
}

func (o *verifyOperation) Program(shape verifyShape, items batch.Items, v program.Variant) *program.Program {
	b, m := words.NewBuilder(v.Target), v.Plan.(*modexp.Multiplier)
	b.Public = !o.secret
	filling := func(part func(*dsa.PublicKey) *big.Int) func(i int, dst []byte) error {
		return func(i int, dst []byte) error {
			part(o.key(i)).FillBytes(dst)
			return nil
		}
	}
	ofKey := func(bits int, part func(*dsa.PublicKey) *big.Int) program.Num {
		if shape.shared {
			return b.Constant(part(o.key(0)).FillBytes(make([]byte, bits/8)))
		}
		return b.Input(bits/8, filling(part))
	}
	var p modexp.Modulus
	if shape.shared {
		p = m.SharedModulus(b, o.key(0).P.Bytes())
	} else {
		p = m.Modulus(b, filling(func(k *dsa.PublicKey) *big.Int { return k.P }))
	}
	q := ofKey(shape.q, func(k *dsa.PublicKey) *big.Int { return k.Q })
	parsed, n := b.Input(3*shape.q/8, o.parse), q.Words // q is whole words
	r, s, z := parsed.Slice(2*n, 3*n), parsed.Slice(n, 2*n), parsed.Slice(0, n)

	// Step 2.
	w := b.Inverse(s, q, ErrSignature) // there is none only if q is not prime
	u1 := b.Product(z, w, q)
	u2 := b.Product(r, w, q)
	var product program.Num
	if shape.tables {
		power := func(base *big.Int, u program.Num) program.Num {
			return m.FixedPower(b, modexp.FixedBase{Base: base.Bytes(), Modulus: p.Value, Bits: shape.q, UsualBits: shape.q}, u)
		}
		product = m.Power(b, modexp.ProductOnly, modexp.Term{Modulus: p, Base: power(o.key(0).G, u1), Factor: power(o.key(0).Y, u2)})
	} else {
		g := ofKey(shape.p, func(k *dsa.PublicKey) *big.Int { return k.G })
		y := ofKey(shape.p, func(k *dsa.PublicKey) *big.Int { return k.Y })
		schedule := m.FixedWindowsVarTime(shape.q, shape.q)
		gU1 := m.Power(b, schedule, modexp.Term{Modulus: p, Base: g, Exponent: u1, Factor: b.One})
		product = m.Power(b, schedule, modexp.Term{Modulus: p, Base: y, Exponent: u2, Factor: gU1})
	}
	// Step 3: v = r.
	b.RequireEqual(b.Remainder(product, q), r, ErrSignature)

	b.Again = func(i int) *program.Program {
		other := v
		other.Plan = m.AvoidingVarTime(o.key(i).P.Bytes())
		return o.Program(shape, items, other)
	}
	return b.Program
}

// CPU uses math/big, since a verification has no secrets.
func (o *verifyOperation) CPU(_ context.Context, i int, _ []byte) (int, error) {
	key := o.key(i)
	size := key.Q.BitLen() / 8
	parsed := make([]byte, 3*size)
	if err := o.parse(i, parsed); err != nil {
		return 0, err
	}
	r, s, z := number(parsed[:size]), number(parsed[size:2*size]), number(parsed[2*size:])

	// Step 2.
	w := new(big.Int).ModInverse(s, key.Q)
	if w == nil {
		return 0, ErrSignature
	}
	u1, u2 := mulMod(z, w, key.Q), mulMod(r, w, key.Q)
	// Step 3: v = r.
	if combine(key, u1, u2).Cmp(r) != 0 {
		return 0, ErrSignature
	}
	return 0, nil
}

// combine returns v = (g^u1 · y^u2 mod p) mod q.
func combine(key *dsa.PublicKey, u1, u2 *big.Int) *big.Int {
	v := mulMod(new(big.Int).Exp(key.G, u1, key.P), new(big.Int).Exp(key.Y, u2, key.P), key.P)
	return v.Mod(v, key.Q)
}

func mulMod(x, y, m *big.Int) *big.Int {
	product := new(big.Int).Mul(x, y)
	return product.Mod(product, m)
}
