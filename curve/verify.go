package curve

import (
	"cmp"
	"context"
	"crypto"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// tableFrom is the batch size from which a shared key's table repays the host's time to build it.
var tableFrom = 1 << 15

// Verify checks that sigs[i] is an ECDSA signature of digests[i] under publicKeys[i]. It returns
// nil only if all are valid; [device.ItemErr] gives the verdict on each. A signature that is not
// valid, or not minimal DER, fails with [ErrSignature], and a bad key with [ErrPoint].
//
// A large batch is several times faster if its key is a [device.Repeat].
func (c *Curve) Verify(ctx context.Context, dev *device.Device, publicKeys, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	return new(verifyOperation).run(ctx, dev, c, publicKeys, digests, sigs, opts)
}

// verifyShape is a kind of verification.
type verifyShape struct {
	curve      *ec.Curve
	tabled     bool // all items have one key, which gets a table
	compressed bool // some keys are
}

func (s verifyShape) Name() string {
	return program.Describe(s.curve.Name+" verification", map[string]bool{"one key": s.tabled, "compressed keys": s.compressed})
}

func (s verifyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	if s.tabled {
		return ec.FixedPointVariants(method)
	}
	return ec.Variants(t, method)
}

// verifyOperation is a call of ECDSA verification. Its steps are those of SEC 1, section 4.1.4.
// A signature under the key Q is valid if
//
//	r = x(u1·G + u2·Q) mod n,    u1 = e/s,    u2 = r/s mod n.
type verifyOperation struct {
	verifyShape
	options             Options
	keys, digests, sigs *batch.Batch
	tabledKey           []byte // uncompressed
	// secret is set for signatures that have not been released, and may be faulty.
	secret bool
}

func (o *verifyOperation) run(ctx context.Context, dev *device.Device, c *Curve, keys, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	inputs := []call.Input{{Name: "digests", Batch: digests}, {Name: "signatures", Batch: sigs}, {Name: "public keys", Batch: keys}}
	given := call.Call{Device: dev, Inputs: inputs, Refusal: cmp.Or(c.check(), badOptions)}
	return call.Judge(ctx, given, func(n int) call.Operation[verifyShape] {
		o.curve, o.options = c.get(), options
		o.keys, o.digests, o.sigs = call.Contents(keys), call.Contents(digests), call.Contents(sigs)
		if n >= tableFrom && o.keys.Shared() {
			o.tabledKey, _ = o.curve.Decode(o.keys.At(0)) // a bad key takes the usual path, and fails there
		}
		o.tabled = o.tabledKey != nil
		o.compressed = !o.tabled && anyCompressed(o.curve, o.keys)
		return o
	})
}

func (o *verifyOperation) Alike() bool { return true }

func (o *verifyOperation) Shape(int) (verifyShape, error) { return o.verifyShape, nil }

func (o *verifyOperation) Room(int) int { return 0 }

func (o *verifyOperation) Check(i int) error {
	return call.CheckDigest(o.options.Hash, o.digests.At(i))
}

// parse is step 1: r and s are in 1..n-1.
func (o *verifyOperation) parse(i int) (r, s []byte, err error) {
	r, s, ok := o.curve.Order.Parse(o.sigs.At(i), o.options.P1363)
	if !ok || o.options.LowS && nat.Less(o.curve.HalfOrder, s) {
		return nil, nil, ErrSignature
	}
	return r, s, nil
}

func (o *verifyOperation) Program(_ verifyShape, _ batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	b.Public = !o.secret
	r, s := o.curve.Order.Signature(b.Program, o.parse)    // step 1
	e := o.curve.Order.Digest(b.Program, o.digests.At)     // step 3
	u1, u2 := b.VerificationScalars(e, r, s, ErrSignature) // step 4

	// Step 5: R = u1·G + u2·Q, which must not be infinity.
	var u2Q ec.Jacobian
	if o.tabled {
		u2Q = b.MultiplyFixedVarTime(u2, o.tabledKey)
	} else {
		u2Q = b.MultiplyVarTime(u2, addPoints(b, o.keys, o.compressed))
	}
	u1G := b.MultiplyFixedVarTime(u1, o.curve.Generator)
	x := b.X(b.AddPoints(u1G, u2Q), ErrSignature) // and step 6

	b.RequireEqual(b.Remainder(x, b.Order), r, ErrSignature) // steps 7 and 8: x mod n = r
	return b.Program
}

// CPU uses math/big, since a verification has no secrets.
func (o *verifyOperation) CPU(_ context.Context, i int, _ []byte) (int, error) {
	curve, n := o.curve, o.curve.N
	rBytes, sBytes, err := o.parse(i) // step 1
	if err != nil {
		return 0, err
	}
	if !curve.WellFormed(o.keys.At(i)) {
		return 0, ErrPoint
	}
	digest := make([]byte, curve.Size)
	curve.Order.Truncate(digest, o.digests.At(i)) // step 3
	e, r, s := number(digest), number(rBytes), number(sBytes)

	// Step 4: u1 = e/s and u2 = r/s mod n.
	inverse := new(big.Int).ModInverse(s, n)
	u1 := scalar(curve, new(big.Int).Mul(e, inverse))
	u2 := scalar(curve, new(big.Int).Mul(r, inverse))
	// Step 5: R = u1·G + u2·Q, which must not be infinity.
	point, err := curve.Host.CombineVarTime(u1, u2, o.keys.At(i))
	if err != nil {
		return 0, ErrPoint
	}
	if ec.IsInfinity(point) {
		return 0, ErrSignature
	}
	// Steps 6 to 8: x(R) mod n = r.
	x := number(point[1 : 1+curve.Size])
	if x.Mod(x, n).Cmp(r) != 0 {
		return 0, ErrSignature
	}
	return 0, nil
}

func number(x []byte) *big.Int { return new(big.Int).SetBytes(x) }

// scalar returns a public x mod n, at the curve's size.
func scalar(c *ec.Curve, x *big.Int) []byte {
	return new(big.Int).Mod(x, c.N).FillBytes(make([]byte, c.Size))
}
