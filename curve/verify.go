package curve

import (
	"cmp"
	"context"
	"crypto"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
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
	h, call := (*engine.Handle)(dev), &verifyCall{keys: raw(publicKeys), digests: raw(digests), sigs: raw(sigs)}
	o, badOptions := optionsOf(opts)
	n, err := batch.Count(batch.Named{Name: "digests", Batch: call.digests},
		batch.Named{Name: "signatures", Batch: call.sigs}, batch.Named{Name: "public keys", Batch: call.keys})
	if err := cmp.Or(c.check(), h.Check(), err, badOptions); err != nil {
		return err
	}
	call.curve, call.options, call.results = c.get(), o, batch.NewResults(nil, n, 0)
	if n >= tableFrom && call.keys.Shared() && call.curve.WellFormed(call.keys.At(0)) {
		call.sharedKey, _ = call.curve.Host.Decode(call.keys.At(0))
	}
	call.tabled = call.sharedKey != nil
	call.compressed = !call.tabled && anyCompressed(call.curve, call.keys)
	return call.results.Finish(nil, h.Run(ctx, call.task()))
}

// verifyShape is a kind of verification. It is a program.Family.
type verifyShape struct {
	curve              *ec.Curve
	tabled, compressed bool
}

type verifyCall struct {
	verifyShape
	options             Options
	keys, digests, sigs *batch.Batch
	sharedKey           []byte // uncompressed, if tabled
	results             *batch.Results
}

func (s verifyShape) Name() string {
	return fmt.Sprint(s.curve.Name, " verify ", s.tabled, s.compressed)
}

func (s verifyShape) Variants(t program.Target, method string) ([]program.Variant, error) {
	return ec.Variants(t, method, s.tabled)
}

// Sample has valid signatures, and a last one that is not.
func (s verifyShape) Sample(bool) *program.Task {
	private, public := sampleKeys(s.curve, s.compressed)
	signer := signShape{curve: s.curve}.sample()
	call := &verifyCall{verifyShape: s, options: signer.options, keys: public, digests: signer.digests, results: batch.NewResults(nil, public.Len(), 0)}
	if s.tabled {
		signer.keys, call.keys, call.sharedKey = batch.Repeat(private.At(0), public.Len()), batch.Repeat(public.At(0), public.Len()), public.At(0)
	}
	for i := range public.Len() {
		_ = signer.onCPU(i)
	}
	call.sigs = signer.results.Copy()
	call.sigs.At(public.Len() - 1)[s.curve.Size-1] ^= 1
	return call.task()
}

func (c *verifyCall) task() *program.Task {
	return &program.Task{Family: c.verifyShape, Results: c.results, Build: c.build, CPU: c.onCPU}
}

func (c *verifyCall) parse(i int) (r, s []byte, err error) {
	r, s, ok := c.curve.Order.Parse(c.sigs.At(i), c.options.P1363)
	if !ok || c.options.LowS && nat.Less(c.curve.HalfOrder, s) {
		return nil, nil, ErrSignature
	}
	return r, s, nil
}

func (c *verifyCall) build(v program.Variant) (*program.Job, error) {
	b := c.curve.NewBuilder(v)
	z := digest(b, c.options.Hash, c.digests)
	signature := b.Builder.Field(8*b.Words, func(i int, dst []byte) error {
		r, s, err := c.parse(i)
		program.Align(dst[:len(dst)/2], r)
		program.Align(dst[len(dst)/2:], s)
		return err
	})
	r, s := signature.Slice(b.Words, 2*b.Words), signature.Slice(0, b.Words)
	u1, u2 := b.VerificationScalars(z, r, s, ErrSignature)
	if c.tabled {
		b.MultiplyFixed(ec.First, u2, c.sharedKey, true)
	} else {
		b.Input(program.Operand{At: c.keys.At, Same: c.keys.Shared()}, c.compressed, ErrPoint)
		b.Multiply(ec.First, u2, true)
	}
	b.MultiplyFixed(ec.Second, u1, b.Generator, true)
	b.AddSecond()
	b.RequireEqual(b.Remainder(b.Affine(false, ErrSignature), b.N), r, ErrSignature)
	b.Take = func(int, []byte) error { return nil }
	return b.Finish()
}

func (c *verifyCall) onCPU(i int) error {
	curve := c.curve
	r, s, err := c.parse(i)
	if err := cmp.Or(dss.CheckDigest(c.options.Hash, c.digests.At(i)), err); err != nil {
		return err
	}
	if !curve.WellFormed(c.keys.At(i)) {
		return ErrPoint
	}
	z := make([]byte, curve.Size)
	curve.Order.Truncate(z, c.digests.At(i))
	number := func(x []byte) *big.Int { return new(big.Int).SetBytes(x) } // all of this is public
	w := new(big.Int).ModInverse(number(s), curve.N)
	scaled := func(x []byte) []byte {
		u := number(x)
		return u.Mul(u, w).Mod(u, curve.N).FillBytes(make([]byte, curve.Size))
	}
	point, err := curve.Host.Combine(scaled(z), scaled(r), c.keys.At(i))
	if err != nil {
		return ErrPoint
	}
	if len(point) == 1 || w.Mod(number(point[1:1+curve.Size]), curve.N).Cmp(number(r)) != 0 {
		return ErrSignature
	}
	return nil
}
