package bench

import (
	"context"
	"fmt"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/rsa"
)

// secretTest is an operation for the timing test.
type secretTest struct {
	name    string
	methods []string
	// secrets is the input that the test fills before each run.
	secrets *device.Batch
	run     catalog.RunFunc
	control bool
}

// secretItems is the size of a test's batch, unless it has to fill a GPU.
const secretItems = 32

// secretTests returns the operations of the timing test. The last is the control.
func (m *Meter) secretTests(ctx context.Context) ([]secretTest, error) {
	const scalarSize = 32
	private, err := catalog.RSAKey(2048)
	if err != nil {
		return nil, err
	}
	p256, points, out := curve.P256(), new(device.Batch), new(device.Batch)
	if err := p256.GenerateKeys(ctx, m.inputsDevice(), out, points, secretItems); err != nil {
		return nil, err
	}
	prime := private.Primes[0].Bytes()
	ciphertexts, scalars := catalog.RandomBatch(secretItems, private.Size()), catalog.RandomBatch(secretItems, scalarSize)
	tests := []secretTest{
		exponentTest(secretItems, prime, program.Serial, program.Cooperative, program.RNS),
		baseTest(prime),
		{
			name:    "rsa-2048 ciphertext",
			methods: []string{program.Serial, program.RNS},
			secrets: ciphertexts,
			run: catalog.WithKey(
				func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) },
				func(ctx context.Context, key *rsa.Key) error { return key.RawPrivate(ctx, out, ciphertexts) }),
		},
		{
			name:    "p256-ecdh scalar",
			methods: []string{program.Window, program.Ladder, program.Ladder7, program.Jacobian},
			secrets: scalars,
			run:     func(ctx context.Context, dev *device.Device) error { return p256.ECDH(ctx, dev, out, scalars, points) },
		},
		{
			name:    "p256-pubkey scalar",
			methods: []string{program.Window},
			secrets: scalars,
			run:     func(ctx context.Context, dev *device.Device) error { return p256.PublicKeys(ctx, dev, out, scalars) },
		},
	}
	if m.Device.Info().Kind == device.Hardware { // the variants that win only on a full GPU
		tests = append(tests, exponentTest(32768, prime, program.Auto), exponentTest(8192, private.N.Bytes(), program.Auto))
	}
	return append(tests, controlTest(prime)), nil
}

func exponentTest(items int, modulus []byte, methods ...string) secretTest {
	bases, exponents := catalog.RandomBatch(items, len(modulus)), catalog.RandomBatch(items, len(modulus))
	out := new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("modexp-%d exponent", 8*len(modulus)),
		methods: methods,
		secrets: exponents,
		run: func(ctx context.Context, dev *device.Device) error {
			return field.Exp(ctx, dev, out, bases, exponents, device.Repeat(modulus, items))
		},
	}
}

func baseTest(modulus []byte) secretTest {
	bases, exponents := catalog.RandomBatch(secretItems, len(modulus)), catalog.RandomBatch(secretItems, len(modulus))
	out := new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("modexp-%d base", 8*len(modulus)),
		methods: []string{program.Serial},
		secrets: bases,
		run: func(ctx context.Context, dev *device.Device) error {
			for i := range secretItems {
				bases.At(i)[len(modulus)-1] &^= 1 // the fixed base is 0, whose limbs are zeros and not subnormals
			}
			return field.Exp(ctx, dev, out, bases, exponents, device.Repeat(modulus, secretItems))
		},
	}
}

// controlTest is an exponentiation in variable time, with the first exponent for every item.
func controlTest(modulus []byte) secretTest {
	bases, exponents := catalog.RandomBatch(secretItems, len(modulus)), catalog.RandomBatch(secretItems, len(modulus))
	out := new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("modexp-%d-vartime exponent", 8*len(modulus)),
		methods: []string{program.Serial},
		secrets: exponents,
		run: func(ctx context.Context, dev *device.Device) error {
			exponent := exponents.At(0)
			exponent[0] |= 0x80 // both classes have one length, and differ in weight alone
			return field.ExpVarTime(ctx, dev, out, bases, device.Repeat(exponent, secretItems), device.Repeat(modulus, secretItems))
		},
		control: true,
	}
}
