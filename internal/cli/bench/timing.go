package bench

import (
	"context"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/rsa"
)

// Leak is the outcome of a fixed-against-random timing test.
type Leak struct {
	Secret  string  `json:"secret"`
	Method  string  `json:"method"`
	Kernel  string  `json:"kernel"`
	Batch   int     `json:"batch"`
	Samples int     `json:"samples"`
	FixedMS float64 `json:"fixed_ms"`
	// RandomMS and FixedMS are the mean kernel times of the two classes, and T is Welch's t.
	RandomMS float64 `json:"random_ms"`
	T        float64 `json:"t"`
	// Control marks the variable-time path, which the test must catch.
	Control bool `json:"control"`
}

// LeakThreshold is the usual |t| above which two classes are taken to differ.
const LeakThreshold = 4.5

// secretTest is an operation on secrets of one size.
type secretTest struct {
	secret      string
	items, size int
	methods     []string
	run         func(ctx context.Context, dev *device.Device, secrets *device.Batch) error
}

func (m *Meter) secretTests(ctx context.Context) ([]secretTest, error) {
	const items = 32
	private, err := keyOnce("rsa2048", func() (*stdrsa.PrivateKey, error) { return stdrsa.GenerateKey(rand.Reader, 2048) })
	if err != nil {
		return nil, err
	}
	var points, out device.Batch
	if err := curve.P256().GenerateKeys(ctx, m.inputsDevice(), &out, &points, items); err != nil {
		return nil, err
	}
	prime := private.Primes[0].Bytes()
	exponents := func(n int, modulus []byte, methods ...string) secretTest {
		bases := randomBatch(n, len(modulus))
		return secretTest{fmt.Sprintf("modexp-%d exponent", 8*len(modulus)), n, len(modulus), methods, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
			return field.Exp(ctx, dev, &out, bases, s, device.Repeat(modulus, n))
		}}
	}
	random, moduli := randomBatch(items, len(prime)), device.Repeat(prime, items)
	var ciphertexts *device.Batch
	raw := bindOnce(func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) })(
		func(ctx context.Context, key *rsa.Key) error { return key.RawPrivate(ctx, &out, ciphertexts) })
	tests := []secretTest{
		exponents(items, prime, "serial", "cooperative", "rns"),
		{"modexp-1024 base", items, len(prime), []string{"serial"}, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
			for i := range items {
				s.At(i)[len(prime)-1] &^= 1 // the fixed base is 0, whose limbs are zeros and not subnormals
			}
			return field.Exp(ctx, dev, &out, s, random, moduli)
		}},
		{"rsa-2048 ciphertext", items, 256, []string{"serial", "rns"}, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
			ciphertexts = s
			return raw(ctx, dev)
		}},
		{"p256-ecdh scalar", items, 32, []string{"window", "ladder", "ladder7", "jacobian"}, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
			return curve.P256().ECDH(ctx, dev, &out, s, &points)
		}},
		{"p256-pubkey scalar", items, 32, []string{"window"}, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
			return curve.P256().PublicKeys(ctx, dev, &out, s)
		}},
	}
	if m.Device.Info().Kind == device.Hardware { // the variants that win only on a full GPU
		tests = append(tests, exponents(32768, prime, "auto"), exponents(8192, private.N.Bytes(), "auto"))
	}
	return append(tests, secretTest{controlName, items, len(prime), []string{"serial"}, func(ctx context.Context, dev *device.Device, s *device.Batch) error {
		s.At(0)[0] |= 0x80 // both classes have one length, and differ in weight alone
		return field.ExpVarTime(ctx, dev, &out, random, device.Repeat(s.At(0), items), moduli)
	}}), nil
}

// Timing compares kernel times for a fixed secret, 1, and for random ones, in random order.
func (m *Meter) Timing(ctx context.Context, samples int, report func(Leak) error) error {
	tests, err := m.secretTests(ctx)
	if err != nil {
		return err
	}
	for _, test := range tests {
		secrets := randomBatch(test.items, test.size)
		for _, method := range test.methods {
			dev, err := m.Device.WithMethod(method)
			if err != nil {
				return err
			}
			leak, err := timeClasses(ctx, dev, samples, secrets, func(ctx context.Context) error { return test.run(ctx, dev, secrets) })
			leak.Secret, leak.Batch, leak.Control = test.secret, test.items, test.secret == controlName
			if err == nil {
				err = report(leak)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

const controlName = "modexp-1024-vartime exponent"

func timeClasses(ctx context.Context, dev *device.Device, samples int, secrets *device.Batch, run func(context.Context) error) (Leak, error) {
	var classes [2][]float64
	var trace *engine.Trace
	for sample := -1; sample < samples; sample++ {
		class := mathrand.IntN(2)
		_, _ = rand.Read(secrets.Bytes())
		for i := range secrets.Len() {
			secret := secrets.At(i)
			if secret[0] &= 0x7f; class == 0 {
				clear(secret)
				secret[len(secret)-1] = 1
			}
		}
		trace = &engine.Trace{TimeKernels: true}
		if err := run(engine.WithTrace(ctx, trace)); err != nil {
			return Leak{}, err
		}
		if sample >= 0 {
			classes[class] = append(classes[class], float64(trace.Kernels["all"])/float64(time.Millisecond))
		} else if err := call.Handle(dev).Engine().Settle(ctx); err != nil {
			return Leak{}, err
		}
	}
	// Interruptions only add time, so the slowest tenth of all samples is dropped.
	all := slices.Sorted(slices.Values(slices.Concat(classes[0], classes[1])))
	for i := range classes {
		classes[i] = slices.DeleteFunc(classes[i], func(t float64) bool { return t > all[len(all)*9/10] })
	}
	leak := Leak{Method: trace.Method, Kernel: trace.Variant, Samples: samples}
	leak.FixedMS, leak.RandomMS, leak.T = welch(classes[0], classes[1])
	return leak, nil
}

func welch(a, b []float64) (meanA, meanB, t float64) {
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	return meanA, meanB, (meanA - meanB) / math.Sqrt(varianceA/float64(len(a))+varianceB/float64(len(b)))
}
