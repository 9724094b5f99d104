package engine_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	stddsa "crypto/dsa"
	"crypto/ecdsa"
	stdrsa "crypto/rsa"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// Every public operation, on small keys, for the tests that must hold of them all. Where an item
// can fail, the odd ones do.

type operation struct {
	name   string
	method string
	public bool // nothing in it is secret
	run    func(ctx context.Context, on *bound, out *device.Batch) error
	// accepts judges an output that is random. Others must equal the CPU's.
	accepts func(i int, output []byte) bool
}

// bound is a device with the keys on it.
type bound struct {
	dev   *device.Device
	rsa   *rsa.Key
	curve *curve.Key
	dsa   *dsa.Key
}

// suite is the operations on n items, with keys and inputs that come from one source.
type suite struct {
	t          *testing.T
	random     Random
	n          int
	rsa        *stdrsa.PrivateKey
	dsa        *stddsa.PrivateKey
	scalar     []byte
	cpu        *bound
	digests    *device.Batch // the odd ones are too short for SHA-256
	operations []operation
}

func newSuite(t *testing.T, n int) *suite {
	s := &suite{t: t, random: NewRandom(t), n: n}
	s.rsa, s.dsa, s.scalar = s.newRSAKey(), s.newDSAKey(), s.random.Bytes(27)
	s.cpu = s.bind(CPU(t))
	s.digests = s.batch(func(i int) []byte { return s.random.Bytes(32 - i%2) })
	s.operations = slices.Concat(s.fieldOperations(), s.rsaOperations(), s.curveOperations(), s.dsaOperations())
	s.operations = slices.Concat(s.operations, // some of which build on those
		s.combOperations(), s.rsaVerdictsOnTheHost(), s.primeOperations(), s.recoveryOperations(), s.schnorrOperations(),
		s.x25519Operations(), s.ed25519Operations())
	return s
}

func (s *suite) newRSAKey() *stdrsa.PrivateKey {
	prime := func() *big.Int {
		p := s.random.Exact(512)
		for p.SetBit(p, 510, 1); !p.ProbablyPrime(0); {
			p = Int(p, 2)
		}
		return p
	}
	p, q := prime(), prime()
	d := new(big.Int).ModInverse(big.NewInt(65537), new(big.Int).Mul(Int(p, -1), Int(q, -1)))
	require.NotNil(s.t, d)
	return &stdrsa.PrivateKey{PublicKey: stdrsa.PublicKey{N: new(big.Int).Mul(p, q), E: 65537}, D: d, Primes: []*big.Int{p, q}}
}

func (s *suite) newDSAKey() *stddsa.PrivateKey {
	file, err := keyfile.Read(Path(s.t, "testvectors", "keys", "dsa-1024.pem"))
	require.NoError(s.t, err)
	key := file.DSA
	key.X = s.random.Exact(159)
	key.Y = new(big.Int).Exp(key.G, key.X, key.P)
	return key
}

func (s *suite) bind(dev *device.Device) *bound {
	rsaKey, rsaErr := rsa.NewKey(dev, s.rsa)
	curveKey, curveErr := curve.P224().NewKey(dev, s.scalar)
	dsaKey, dsaErr := dsa.NewKey(dev, s.dsa)
	require.NoError(s.t, errors.Join(rsaErr, curveErr, dsaErr))
	return &bound{dev: dev, rsa: rsaKey, curve: curveKey, dsa: dsaKey}
}

func (s *suite) batch(item func(i int) []byte) *device.Batch {
	b := Batch()
	for i := range s.n {
		b.Append(item(i))
	}
	return b
}

func (s *suite) numbers(size int) *device.Batch {
	return s.batch(func(int) []byte { return s.random.Bytes(size) })
}

// made returns the outputs of a call that must succeed.
func (s *suite) made(run func(ctx context.Context, out *device.Batch) error) *device.Batch {
	out := Batch()
	require.NoError(s.t, run(s.t.Context(), out))
	return out
}

// spoilt returns b with the last bit of each odd item flipped.
func (s *suite) spoilt(b *device.Batch) *device.Batch {
	return s.batch(func(i int) []byte {
		item := bytes.Clone(b.At(i))
		item[len(item)-1] ^= byte(i % 2)
		return item
	})
}

// alternate returns a list of even, odd, even, and so on.
func alternate[T any](n int, even, odd T) []T { return slices.Repeat([]T{even, odd}, n)[:n] }

func (s *suite) fieldOperations() []operation {
	x, y := s.numbers(32), s.numbers(32)
	odd := s.batch(func(int) []byte { return s.random.Exact(256).Bytes() })
	oneEven := device.Repeat(append(s.random.Exact(248).Bytes(), 0), s.n)
	type function = func(ctx context.Context, dev *device.Device, out, x, y, m *device.Batch) error
	of := func(name, method string, f function, y, m *device.Batch) operation {
		return operation{name: name, method: method, run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return f(ctx, on.dev, out, x, y, m)
		}}
	}
	inverse := func(ctx context.Context, dev *device.Device, out, x, _, m *device.Batch) error {
		return field.Inverse(ctx, dev, out, x, m)
	}
	return []operation{
		of("exp", "serial", field.Exp, y, odd),
		of("exp-cooperative", "cooperative", field.Exp, y, odd),
		of("exp-rns", "rns", field.Exp, y, device.Repeat(Power(255, -19).Bytes(), s.n)),
		of("exp-vartime", "serial", field.ExpVarTime, device.Repeat(y.At(0), s.n), oneEven),
		of("mul", "", field.Mul, y, odd),
		of("add", "", field.Add, y, oneEven),
		of("sub", "", field.Sub, y, s.batch(func(i int) []byte { return odd.At(i)[:32*(1-i%2)] })),
		of("inverse", "", inverse, nil, odd),
	}
}

var oaep = &stdrsa.OAEPOptions{Hash: crypto.SHA256, Label: []byte("label")}

func (s *suite) rsaOperations() []operation {
	public, digests, messages := &s.rsa.PublicKey, s.numbers(32), s.batch(func(i int) []byte { return s.random.Bytes(20 + 100*(i%2)) })
	one, short := []*stdrsa.PublicKey{public}, &stdrsa.PublicKey{N: big.NewInt(35), E: 5}
	each := alternate(s.n, public, short)
	pss := &stdrsa.PSSOptions{Hash: crypto.SHA256}
	blocks := s.batch(func(i int) []byte { return s.random.Bytes(127 + 9*(i%2)) })
	ciphertexts := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error {
		return rsa.Encrypt(ctx, s.cpu.dev, one, out, digests, oaep)
	}))
	verify := func(name string, keys []*stdrsa.PublicKey, opts crypto.SignerOpts) operation {
		sigs := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error {
			return s.cpu.rsa.SignBatch(ctx, out, digests, opts)
		}))
		return operation{name: name, public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return rsa.Verify(ctx, on.dev, keys, digests, sigs, opts)
		}}
	}
	return []operation{
		{name: "rsa-sign", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.rsa.SignBatch(ctx, out, s.digests, crypto.SHA256)
		}},
		{name: "rsa-sign-each-pss", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return rsa.SignEach(ctx, alternate(s.n, on.rsa, nil), out, digests, pss)
		}, accepts: func(i int, sig []byte) bool {
			return stdrsa.VerifyPSS(public, crypto.SHA256, digests.At(i), sig, pss) == nil
		}},
		verify("rsa-verify", one, crypto.SHA256),
		verify("rsa-verify-each-pss", each, pss),
		{name: "rsa-encrypt", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return rsa.Encrypt(ctx, on.dev, one, out, messages, oaep)
		}, accepts: func(i int, ciphertext []byte) bool {
			message, err := s.rsa.Decrypt(nil, ciphertext, oaep)
			return err == nil && bytes.Equal(message, messages.At(i))
		}},
		{name: "rsa-decrypt", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.rsa.DecryptOAEP(ctx, out, ciphertexts, oaep)
		}},
		{name: "rsa-raw-public", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return rsa.RawPublic(ctx, on.dev, one, out, blocks)
		}},
		{name: "rsa-raw-private", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.rsa.RawPrivate(ctx, out, blocks)
		}},
	}
}

func (s *suite) curveOperations() []operation {
	c, cpu, scalars, digests, drawn := curve.P224(), s.cpu.dev, s.numbers(27), s.numbers(32), Batch()
	longDigests := s.numbers(48)
	keys := s.batch(func(i int) []byte { return scalars.At(i)[:27*(1-i%2)] })
	points := s.made(func(ctx context.Context, out *device.Batch) error { return c.PublicKeys(ctx, cpu, out, scalars) })
	peers, compressed := s.spoilt(points), s.made(func(_ context.Context, out *device.Batch) error { return c.Compress(out, points) })
	sigs := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error {
		return c.Sign(ctx, cpu, out, scalars, digests, nil)
	}))
	return []operation{
		{name: "scalar-mult", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.ScalarMult(ctx, on.dev, out, keys, compressed)
		}},
		{name: "scalar-base-mult", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.ScalarBaseMult(ctx, on.dev, out, keys)
		}},
		{name: "public-keys", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.PublicKeys(ctx, on.dev, out, keys)
		}},
		{name: "generate-keys", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.GenerateKeys(ctx, on.dev, drawn, out, s.n)
		}, accepts: func(i int, point []byte) bool {
			want := s.made(func(ctx context.Context, out *device.Batch) error {
				return c.PublicKeys(ctx, cpu, out, Batch(drawn.At(i)))
			})
			return bytes.Equal(want.At(0), point)
		}},
		{name: "ecdh", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return c.ECDH(ctx, on.dev, out, scalars, peers)
		}},
		{name: "ecdh-one-key", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.curve.ECDH(ctx, out, peers)
		}},
		{name: "ecdsa-sign", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.curve.SignBatch(ctx, out, s.digests, crypto.SHA256)
		}, accepts: func(i int, sig []byte) bool {
			return ecdsa.VerifyASN1(s.cpu.curve.Public().(*ecdsa.PublicKey), s.digests.At(i), sig)
		}},
		{name: "ecdsa-sign-deterministic", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.curve.SignBatch(ctx, out, s.digests, &curve.Options{Hash: crypto.SHA256, Deterministic: true})
		}},
		{name: "ecdsa-sign-deterministic-sha384", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.curve.SignBatch(ctx, out, longDigests, &curve.Options{Hash: crypto.SHA384, Deterministic: true})
		}},
		{name: "ecdsa-sign-each-deterministic", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			// With this hash the nonces come from the host.
			return c.Sign(ctx, on.dev, out, keys, digests, &curve.Options{Hash: crypto.SHA512_256, Deterministic: true, LowS: true, P1363: true})
		}},
		{name: "ecdsa-verify", public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return c.Verify(ctx, on.dev, points, digests, sigs, nil)
		}},
	}
}

func (s *suite) dsaOperations() []operation {
	public, digests := &s.dsa.PublicKey, s.numbers(32)
	small := &stddsa.PublicKey{Parameters: stddsa.Parameters{P: big.NewInt(23), Q: big.NewInt(11), G: big.NewInt(4)}, Y: big.NewInt(8)}
	sigs := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error { return s.cpu.dsa.SignBatch(ctx, out, digests, nil) }))
	verify := func(name string, keys []*stddsa.PublicKey) operation {
		return operation{name: name, public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
			return dsa.Verify(ctx, on.dev, keys, digests, sigs, nil)
		}}
	}
	return []operation{
		{name: "dsa-sign", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.dsa.SignBatch(ctx, out, s.digests, crypto.SHA256)
		}, accepts: func(i int, der []byte) bool {
			var sig struct{ R, S *big.Int }
			_, err := asn1.Unmarshal(der, &sig)
			return err == nil && stddsa.Verify(public, s.digests.At(i)[:20], sig.R, sig.S)
		}},
		{name: "dsa-sign-deterministic", run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.dsa.SignBatch(ctx, out, s.digests, &dsa.Options{Hash: crypto.SHA256, Deterministic: true, P1363: true})
		}},
		verify("dsa-verify", []*stddsa.PublicKey{public}),
		verify("dsa-verify-each", alternate(s.n, public, small)),
	}
}

func (s *suite) named(name string) operation {
	at := slices.IndexFunc(s.operations, func(op operation) bool { return op.name == name })
	require.GreaterOrEqual(s.t, at, 0, name)
	return s.operations[at]
}

// each runs a subtest for each of the named operations, or for all, on one device.
func (s *suite) each(names []string, test func(t *testing.T, op *subject)) {
	dev, edge := openFaulty(s.t, nil)
	operations := s.operations
	if names != nil {
		operations = nil
		for _, name := range names {
			operations = append(operations, s.named(name))
		}
	}
	for _, op := range operations {
		s.t.Run(op.name, func(t *testing.T) { test(t, s.prepare(t, op, dev, edge, forLargeBatches)) })
	}
}

// forLargeBatches is true of the variants that do most of a device's work.
func forLargeBatches(v program.Variant) bool { return v.UpTo == 0 && !v.Trial && !v.Spare }

// subject is an operation on the adapter, with the CPU's outcome. It has one variant, which has
// passed its known-answer test, so all that reaches the edge comes from the test's own calls.
type subject struct {
	operation
	t       *testing.T
	n       int
	on      *bound
	edge    *faulty
	engine  *engine.Engine
	out     *device.Batch
	want    *device.Batch
	wantErr error
}

func (s *suite) prepare(t *testing.T, op operation, dev *device.Device, edge *faulty, suits func(program.Variant) bool) *subject {
	o := s.bindOperation(t, op, dev, edge, suits)
	o.works()
	return o
}

// bindOperation is prepare without the first call on the adapter.
func (s *suite) bindOperation(t *testing.T, op operation, dev *device.Device, edge *faulty, suits func(program.Variant) bool) *subject {
	dev, err := dev.WithMethod(op.method)
	require.NoError(t, err)
	o := &subject{operation: op, t: t, n: s.n, on: s.bind(dev), edge: edge, engine: call.Handle(dev).Engine(), out: Batch(), want: Batch()}
	var trace engine.Trace
	o.wantErr = op.run(engine.WithTrace(t.Context(), &trace), s.cpu, o.want)
	require.NoError(t, call.Fatal(o.wantErr))
	for _, shape := range trace.Shapes {
		require.True(t, call.Handle(dev).KeepVariant(shape, suits), shape.Name())
	}
	return o
}

// under makes the call with some hooks, and waits for any clean-up.
func (o *subject) under(ctx context.Context, h hooks) error {
	o.edge.set(h)
	defer o.edge.set(hooks{})
	defer o.engine.AwaitCleanUp()
	return o.run(ctx, o.on, o.out)
}

// isRight reports whether item i of the latest call has the right output, or the right failure.
func (o *subject) isRight(err error, i int) bool {
	got, want := device.ItemErr(err, i), device.ItemErr(o.wantErr, i)
	switch {
	case cmp.Or(got, want) != nil:
		return errors.Is(got, want) && o.isWithheld(i)
	case o.accepts != nil:
		return o.accepts(i, o.out.At(i))
	}
	return o.want.Len() == 0 || bytes.Equal(o.want.At(i), o.out.At(i))
}

func (o *subject) isWithheld(i int) bool { return o.out.Len() == 0 || len(o.out.At(i)) == 0 }

// works requires the right outcome of a call with no fault.
func (o *subject) works() { o.worksUnder(hooks{}) }

func (o *subject) worksUnder(h hooks) {
	o.t.Helper()
	err := o.under(o.t.Context(), h)
	for i := range o.n {
		require.True(o.t, o.isRight(err, i), "item %d of a call with no fault: %v", i, err)
	}
}
