package curve

import (
	"bytes"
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
	curve       *ec.Curve
	pointsKind  // of the keys
	recoverable bool
}

func (s verifyShape) Name() string {
	return program.Describe(s.curve.Name+" verification",
		map[string]bool{"one key": s.tabled, "compressed keys": s.compressed, "recovery ids": s.recoverable})
}

// verifyOperation is a call of ECDSA verification. Its steps are those of SEC 1, section 4.1.4.
// A signature under the key Q is valid if
//
//	r = x(u1·G + u2·Q) mod n,    u1 = e/s,    u2 = r/s mod n.
//
// One with a recovery id is valid only if that sum is the very point that r and the id name.
type verifyOperation struct {
	verifyShape
	options       Options
	keys          publicPoints
	digests, sigs *batch.Batch
	// secret is set for signatures that have not been released, and may be faulty.
	secret bool
}

func (o *verifyOperation) run(ctx context.Context, dev *device.Device, c *Curve, keys, digests, sigs *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	inputs := []call.Input{{Name: "digests", Batch: digests}, {Name: "signatures", Batch: sigs}, {Name: "public keys", Batch: keys}}
	given := call.Call{Device: dev, Inputs: inputs, Refusal: cmp.Or(c.check(), badOptions)}
	return call.Judge(ctx, given, func(int) call.Operation[verifyShape] {
		o.keys, o.digests, o.sigs = newPublicPoints(c.get(), call.Contents(keys)), call.Contents(digests), call.Contents(sigs)
		o.verifyShape, o.options = verifyShape{c.get(), o.keys.pointsKind, options.Recoverable}, options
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

func (o *verifyOperation) recoverableSigs() recoverableSigs {
	return recoverableSigs{Batch: o.sigs, curve: o.curve, lowS: o.options.LowS}
}

func (o *verifyOperation) Program(_ verifyShape, _ batch.Items, v program.Variant) *program.Program {
	b := o.curve.NewBuilder(v)
	b.Public = !o.secret
	if o.recoverable {
		x, s, id := o.recoverableSigs().addTo(b) // step 1; modulo n, x is r
		b.RequirePoint(o.sum(b, x, s), x, id, ErrSignature)
		return b.Program
	}
	r, s := o.curve.Order.Signature(b.Program, o.parse)      // step 1
	x := b.X(o.sum(b, r, s), ErrSignature)                   // step 6; R must not be infinity
	b.RequireEqual(b.Remainder(x, b.Order), r, ErrSignature) // steps 7 and 8: x mod n = r
	return b.Program
}

// sum returns R = u1·G + u2·Q.
func (o *verifyOperation) sum(b *ec.Builder, r, s program.Num) ec.Jacobian {
	e := o.curve.Order.Digest(b.Program, o.digests.At)              // step 3
	u1, u2 := b.Quotients(e, r, s, ErrSignature)                    // step 4
	return b.AddGeneratorVarTime(u1, o.keys.multiplyVarTime(b, u2)) // step 5
}

// CPU uses math/big, since a verification has no secrets.
func (o *verifyOperation) CPU(_ context.Context, i int, _ []byte) (int, error) {
	if o.recoverable {
		return 0, o.verifyRecoverableOnCPU(i)
	}
	rBytes, s, err := o.parse(i) // step 1
	if err != nil {
		return 0, err
	}
	r := number(rBytes)
	point, err := o.sumOnCPU(i, r, number(s))
	if err != nil {
		return 0, err
	}
	// Steps 6 to 8: x(R) mod n = r.
	x := number(point[1 : 1+o.curve.Size])
	if x.Mod(x, o.curve.N).Cmp(r) != 0 {
		return 0, ErrSignature
	}
	return 0, nil
}

func (o *verifyOperation) verifyRecoverableOnCPU(i int) error {
	named, s, err := o.recoverableSigs().onHost(i) // step 1
	if err != nil {
		return err
	}
	point, err := o.sumOnCPU(i, number(named[1:]), number(s))
	if err != nil {
		return err
	}
	compressed := make([]byte, len(named))
	if o.curve.Compress(compressed, point); !bytes.Equal(compressed, named) {
		return ErrSignature
	}
	return nil
}

// sumOnCPU returns R = u1·G + u2·Q, if it is finite.
func (o *verifyOperation) sumOnCPU(i int, r, s *big.Int) ([]byte, error) {
	curve := o.curve
	if !curve.WellFormed(o.keys.At(i)) {
		return nil, ErrPoint
	}
	e := digestNumber(curve, o.digests.At(i)) // step 3

	// Step 4: u1 = e/s and u2 = r/s mod n.
	inverse := new(big.Int).ModInverse(s, curve.N)
	u1 := scalar(curve, new(big.Int).Mul(e, inverse))
	u2 := scalar(curve, new(big.Int).Mul(r, inverse))
	// Step 5.
	point, err := curve.Host.CombineVarTime(u1, u2, o.keys.At(i))
	if err != nil {
		return nil, ErrPoint
	}
	if ec.IsInfinity(point) {
		return nil, ErrSignature
	}
	return point, nil
}

// digestNumber returns the number e that a digest stands for.
func digestNumber(c *ec.Curve, digest []byte) *big.Int {
	e := make([]byte, c.Size)
	c.Order.Truncate(e, digest)
	return number(e)
}

func number(x []byte) *big.Int { return new(big.Int).SetBytes(x) }

// scalar returns a public x mod n, at the curve's size.
func scalar(c *ec.Curve, x *big.Int) []byte {
	return new(big.Int).Mod(x, c.N).FillBytes(make([]byte, c.Size))
}
