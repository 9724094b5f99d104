package curve

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/dss"
	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// Sign sets sigs[i] to the ECDSA signature of digests[i] under privateKeys[i]. A digest longer
// than the group's order is cut to its length.
func (c *Curve) Sign(ctx context.Context, dev *device.Device, sigs, privateKeys, digests *device.Batch, opts crypto.SignerOpts) error {
	o := &signOperation{dev: dev}
	return o.run(ctx, c, sigs, privateKeys, digests, opts)
}

// signShape is a kind of signing.
type signShape struct {
	curve         *ec.Curve
	deterministic bool
	kernelHash    crypto.Hash // that of RFC 6979, if a kernel derives the nonces
	lowS          bool
	recoverable   bool // only with lowS
}

func (s signShape) Name() string {
	return program.Describe(s.curve.Name+" signing",
		map[string]bool{"deterministic": s.deterministic, "RFC 6979 with " + s.kernelHash.String() + " on the GPU": s.kernelHash != 0,
			"low s": s.lowS, "recovery ids": s.recoverable})
}

func (s signShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return ec.FixedPointVariants(method)
}

// signOperation is a call of ECDSA signing. Its steps are those of SEC 1, section 4.1.3:
//
//	r = x(k·G) mod n,    s = (e + r·d)/k mod n
type signOperation struct {
	signShape
	dev     *device.Device
	owner   *Curve
	options Options
	keys    privateKeys
	digests *batch.Batch
	key     *Key       // if set, every item's
	nonces  dss.Nonces // tests may set them beforehand
}

func (o *signOperation) run(ctx context.Context, c *Curve, sigs, keys, digests *device.Batch, opts crypto.SignerOpts) error {
	options, badOptions := optionsOf(opts)
	options.LowS = options.LowS || options.Recoverable
	inputs := []call.Input{{Name: "digests", Batch: digests}, {Name: "private keys", Batch: keys}}
	given := call.Call{Device: o.dev, Inputs: inputs, Refusal: cmp.Or(c.check(), badOptions)}
	return call.Run(ctx, given, sigs, func(int) call.Operation[signShape] {
		o.signShape = signShape{curve: c.get(), deterministic: options.Deterministic, lowS: options.LowS, recoverable: options.Recoverable}
		o.owner, o.options = c, options
		o.keys, o.digests = newPrivateKeys(o.curve, call.Contents(keys)), call.Contents(digests)
		switch {
		case !options.Deterministic:
			o.nonces = dss.Hedged
		case o.nonces.Given == nil:
			o.nonces = o.curve.Order.Deterministic(options.Hash, o.keys.At, o.digests.At)
		}
		o.kernelHash = o.nonces.KernelHash
		return o
	})
}

func (o *signOperation) Alike() bool { return true }

func (o *signOperation) Shape(int) (signShape, error) { return o.signShape, nil }

func (o *signOperation) Room(int) int {
	if o.recoverable {
		return 2*o.curve.Size + 1
	}
	return o.curve.Order.SignatureSize(o.options.P1363)
}

func (o *signOperation) Check(i int) error {
	if err := o.keys.check(i); err != nil {
		return err
	}
	return call.CheckDigest(o.options.Hash, o.digests.At(i))
}

func (o *signOperation) Program(_ signShape, _ batch.Items, v program.Variant) *program.Program {
	b, n := o.curve.NewBuilder(v), o.curve.Order
	d := o.keys.addTo(b)
	e := n.Digest(b.Program, o.digests.At)                         // step 5
	kForR, kForS := o.nonces.OnDevice(b.Builder, n, b.Order, d, e) // step 1: the nonce k
	point := b.MultiplyGenerator(kForR)                            // and R = k·G
	x, lowY := b.XAndLowY(point, dss.ErrUnlucky)                   // step 2
	signature := b.Signature(kForS, x, e, d, dss.ErrUnlucky)       // steps 3 and 6
	if o.recoverable {
		b.Output = b.Recoverable(signature, x, lowY)
		b.Take = func(_ int, rsv, room []byte) (int, error) {
			size := 4 * x.Words
			return encodeRecoverable(o.curve, room, rsv[:size], rsv[size:2*size], rsv[len(rsv)-1]), nil
		}
		return b.Program
	}
	if o.lowS {
		signature = b.LowS(signature)
	}
	b.Output = signature
	b.Take = func(_ int, rs, room []byte) (int, error) { // step 7
		return n.Encode(room, rs[:len(rs)/2], rs[len(rs)/2:], o.options.P1363), nil
	}
	return b.Program
}

func (o *signOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	r, s, id, err := o.signOnCPU(i)
	if err != nil {
		return 0, err
	}
	if o.lowS && nat.Less(o.curve.HalfOrder, s) {
		s, id = o.curve.Scalars.Sub(nil, s), id^oddY // n - s, which is the signature with -k and -R
	}
	if o.recoverable {
		return encodeRecoverable(o.curve, room, r, s, id), nil
	}
	return o.curve.Order.Encode(room, r, s, o.options.P1363), nil // step 7
}

// signOnCPU returns a signature, and its recovery id if that is wanted.
func (o *signOperation) signOnCPU(i int) (r, s []byte, id byte, err error) {
	curve, n, d := o.curve, o.curve.Scalars, o.keys.At(i)
	if o.key != nil && o.key.standard.Reveal() != nil && !o.deterministic && !o.recoverable { // hedged too, and faster
		sig, err := ecdsa.SignASN1(rand.Reader, o.key.standard.Reveal(), o.digests.At(i))
		r, s, _ = curve.Order.Parse(sig, false)
		return r, s, 0, err
	}
	e := make([]byte, curve.Size)
	curve.Order.Truncate(e, o.digests.At(i)) // step 5

	// Step 1: the nonce k, and R = k·G.
	kForR, kForS := o.nonces.PairOnHost(curve.Order, n, i, d, e)
	defer clear(kForR)
	defer clear(kForS)
	point, err := curve.Host.Combine(kForR, nil, nil)
	if err != nil || ec.IsInfinity(point) {
		return nil, nil, 0, dss.ErrUnlucky
	}
	// Steps 2 and 3: r = x(R) mod n.
	r = n.Reduce(point[1 : 1+curve.Size])
	// Step 6.
	s, err = dss.Solve(n, e, r, d, kForS)
	return r, s, recoveryID(curve, point), err
}

// NeedsConfirming is true of deterministic signatures. A faulty one beside a good one, of the same
// digest and so with the same nonce, would give the key away.
func (o *signOperation) NeedsConfirming() bool { return o.deterministic }

// Confirm verifies the signatures.
func (o *signOperation) Confirm(ctx context.Context, sigs *device.Batch) error {
	publicKeys := new(device.Batch)
	if o.key != nil {
		publicKeys = device.Repeat(o.key.public, sigs.Len())
	} else if err := o.owner.PublicKeys(progress.Uncounted(ctx), o.dev, publicKeys, call.BatchOf(o.keys.Batch)); call.Fatal(err) != nil {
		return err
	}
	v := &verifyOperation{secret: true}
	return v.run(ctx, o.dev, o.owner, publicKeys, call.BatchOf(o.digests), sigs, &o.options)
}

// ConfirmsOnCPU verifies item i's signature.
func (o *signOperation) ConfirmsOnCPU(i int, sig []byte) bool {
	public, err := o.publicKeyOnCPU(i)
	if err != nil {
		return false
	}
	v := &verifyOperation{verifyShape: verifyShape{curve: o.curve, recoverable: o.recoverable}, options: o.options,
		keys: publicPoints{Batch: batch.Of(public)}, digests: batch.Of(o.digests.At(i)), sigs: batch.Of(sig)}
	defer v.sigs.Wipe()
	_, err = v.CPU(context.Background(), 0, nil)
	return err == nil
}

func (o *signOperation) publicKeyOnCPU(i int) ([]byte, error) {
	if o.key != nil {
		return o.key.public, nil
	}
	d := make([]byte, o.curve.Size)
	defer clear(d)
	program.Align(d, o.keys.At(i))
	return o.curve.Host.Combine(d, nil, nil)
}
