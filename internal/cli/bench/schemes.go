package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	stddsa "crypto/dsa" //nolint:staticcheck // the oracle for package dsa
	"crypto/ecdsa"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"sync"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
	"github.com/pkgpu/pkgpu/rsa"
)

var keys sync.Map

// keyOnce generates a key the first time that it is asked for.
func keyOnce[K any](name string, generate func() (K, error)) (K, error) {
	get, _ := keys.LoadOrStore(name, sync.OnceValues(generate))
	return get.(func() (K, error))()
}

func rsaOp(name string, bits int, kind string) Op {
	op := Op{Name: name, openssl: opensslTest{fmt.Sprint("rsa", bits), kind}}
	op.Prepare = func(ctx context.Context, dev *device.Device, n int) (*Workload, error) {
		private, err := keyOnce(fmt.Sprint("rsa", bits), func() (*stdrsa.PrivateKey, error) { return stdrsa.GenerateKey(rand.Reader, bits) })
		if err != nil {
			return nil, err
		}
		bound := bindOnce(func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) })
		public, oaep := []*stdrsa.PublicKey{&private.PublicKey}, &stdrsa.OAEPOptions{Hash: crypto.SHA256}
		digests, sigs, out := randomBatch(n, sha256.Size), new(device.Batch), new(device.Batch)
		sign := bound(func(ctx context.Context, key *rsa.Key) error { return key.SignBatch(ctx, sigs, digests, crypto.SHA256) })
		check := func(i int) error { return stdrsa.VerifyPKCS1v15(public[0], crypto.SHA256, digests.At(i), sigs.At(i)) }
		switch kind {
		case "sign":
			return &Workload{sign, check, func(i int) { _, _ = stdrsa.SignPKCS1v15(nil, private, crypto.SHA256, digests.At(i)) }}, nil
		case "verify":
			return &Workload{func(ctx context.Context, dev *device.Device) error {
				return rsa.Verify(ctx, dev, public, digests, sigs, crypto.SHA256)
			}, check, func(i int) { _ = check(i) }}, sign(ctx, dev)
		}
		decrypt := func(i int) []byte { m, _ := private.Decrypt(nil, sigs.At(i), oaep); return m }
		return &Workload{
			bound(func(ctx context.Context, key *rsa.Key) error { return key.DecryptOAEP(ctx, out, sigs, oaep) }),
			func(i int) error {
				return agree(bytes.Equal(out.At(i), decrypt(i)) && bytes.Equal(out.At(i), digests.At(i)))
			},
			func(i int) { decrypt(i) },
		}, rsa.Encrypt(ctx, dev, public, sigs, digests, oaep)
	}
	return op
}

// bindOnce turns a function of a key into one of a device, and binds the key once for each device.
func bindOnce[K any](bind func(*device.Device) (K, error)) func(func(context.Context, K) error) func(context.Context, *device.Device) error {
	var last *device.Device
	var key K
	var err error
	return func(use func(context.Context, K) error) func(context.Context, *device.Device) error {
		return func(ctx context.Context, dev *device.Device) error {
			if dev != last {
				last = dev
				key, err = bind(dev)
			}
			if err != nil {
				return err
			}
			return use(ctx, key)
		}
	}
}

func halves(sig []byte) (r, s *big.Int) {
	return new(big.Int).SetBytes(sig[:len(sig)/2]), new(big.Int).SetBytes(sig[len(sig)/2:])
}

func dsaOp(name string, bits int, kind string) Op {
	op := Op{Name: name, openssl: opensslTest{fmt.Sprint("dsa", bits), kind}}
	op.Prepare = func(ctx context.Context, dev *device.Device, n int) (*Workload, error) {
		private, err := keyOnce(fmt.Sprint("dsa", bits), func() (*stddsa.PrivateKey, error) {
			key, sizes := new(stddsa.PrivateKey), map[int]stddsa.ParameterSizes{1024: stddsa.L1024N160, 2048: stddsa.L2048N256, 3072: stddsa.L3072N256}
			return key, cmp.Or(stddsa.GenerateParameters(&key.Parameters, rand.Reader, sizes[bits]), stddsa.GenerateKey(key, rand.Reader))
		})
		if err != nil {
			return nil, err
		}
		digests, sigs, opts := randomBatch(n, private.Q.BitLen()/8), new(device.Batch), &dsa.Options{P1363: true}
		sign := bindOnce(func(dev *device.Device) (*dsa.Key, error) { return dsa.NewKey(dev, private) })(
			func(ctx context.Context, key *dsa.Key) error { return key.SignBatch(ctx, sigs, digests, opts) })
		check := func(i int) error {
			r, s := halves(sigs.At(i))
			return agree(stddsa.Verify(&private.PublicKey, digests.At(i), r, s))
		}
		if kind == "sign" {
			return &Workload{sign, check, func(i int) { _, _, _ = stddsa.Sign(rand.Reader, private, digests.At(i)) }}, nil
		}
		return &Workload{func(ctx context.Context, dev *device.Device) error {
			return dsa.Verify(ctx, dev, []*stddsa.PublicKey{&private.PublicKey}, digests, sigs, opts)
		}, check, func(i int) { _ = check(i) }}, sign(ctx, dev)
	}
	return op
}

func curveOp(name string, c *curve.Curve, kind string) Op {
	op := Op{Name: name, IsCurve: true}
	if short, _, _ := strings.Cut(name, "-"); c != curve.Secp256k1() {
		op.openssl = opensslTest{map[bool]string{true: "ecdh", false: "ecdsa"}[kind == "ecdh"] + short, kind}
	}
	op.Prepare = func(ctx context.Context, dev *device.Device, n int) (*Workload, error) {
		w := &curveWorkload{Curve: c}
		if err := c.GenerateKeys(ctx, dev, &w.private, &w.public, n); err != nil {
			return nil, err
		}
		if kind == "ecdh" || kind == "pubkey" {
			return w.multiplication(ctx, dev, kind == "ecdh")
		}
		return w.signatures(ctx, dev, kind)
	}
	return op
}

type curveWorkload struct {
	*curve.Curve
	private, public, out device.Batch
}

func (w *curveWorkload) multiplication(ctx context.Context, dev *device.Device, ecdh bool) (*Workload, error) {
	scalars := new(device.Batch)
	if err := w.GenerateKeys(ctx, dev, scalars, new(device.Batch), w.public.Len()); err != nil {
		return nil, err
	}
	// crypto/ecdh has neither P-224 nor secp256k1, so this takes the interface that all five have.
	expect := func(i int) []byte {
		peer, _ := w.ParsePublicKey(w.public.At(i))
		x, y := peer.X, peer.Y //nolint:staticcheck // see above
		size := (peer.Params().BitSize + 7) / 8
		if ecdh {
			x, _ = peer.ScalarMult(x, y, scalars.At(i))
			return x.FillBytes(make([]byte, size))
		}
		x, y = peer.ScalarBaseMult(scalars.At(i))
		return append(append([]byte{4}, x.FillBytes(make([]byte, size))...), y.FillBytes(make([]byte, size))...)
	}
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			if ecdh {
				return w.ECDH(ctx, dev, &w.out, scalars, &w.public)
			}
			return w.PublicKeys(ctx, dev, &w.out, scalars)
		},
		Check: func(i int) error { return agree(bytes.Equal(w.out.At(i), expect(i))) },
		Go:    func(i int) { expect(i) },
	}, nil
}

func (w *curveWorkload) signatures(ctx context.Context, dev *device.Device, kind string) (*Workload, error) {
	n, private, public := w.public.Len(), &w.private, &w.public
	digests, opts := randomBatch(n, sha256.Size), &curve.Options{P1363: true}
	if kind == "sign" || kind == "verify-shared" {
		private, public = device.Repeat(private.At(0), n), device.Repeat(public.At(0), n)
	}
	check := func(i int) error {
		key, err := w.ParsePublicKey(public.At(i))
		r, s := halves(w.out.At(i))
		return cmp.Or(err, agree(err == nil && ecdsa.Verify(key, digests.At(i), r, s)))
	}
	if kind == "sign" {
		key, err := w.NewKey(dev, private.At(0))
		standard := key.ECDSA()
		sign := bindOnce(func(dev *device.Device) (*curve.Key, error) { return w.NewKey(dev, private.At(0)) })(
			func(ctx context.Context, key *curve.Key) error { return key.SignBatch(ctx, &w.out, digests, opts) })
		return &Workload{sign, check, func(i int) { _, _ = ecdsa.SignASN1(rand.Reader, standard, digests.At(i)) }}, err
	}
	err := w.Sign(ctx, dev, &w.out, private, digests, opts)
	if err == nil && kind == "verify-compressed" {
		err = w.Compress(public, public)
	}
	return &Workload{func(ctx context.Context, dev *device.Device) error {
		return w.Verify(ctx, dev, public, digests, &w.out, opts)
	}, check, func(i int) { _ = check(i) }}, err
}
