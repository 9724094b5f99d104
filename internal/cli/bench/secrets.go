package bench

import (
	"context"
	stded25519 "crypto/ed25519"
	"encoding/binary"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/ed25519"
	"github.com/pkgpu/pkgpu/curve/schnorr"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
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
	candidates, err := m.candidateTest(ctx)
	if err != nil {
		return nil, err
	}
	tests = append(append(tests, keyTests()...), combTest(secretItems, prime, program.Serial, program.Cooperative), candidates)
	if m.Device.Info().Kind == device.Hardware { // the variants that win only on a full GPU
		tests = append(tests, exponentTest(32768, prime, program.Auto), exponentTest(8192, private.N.Bytes(), program.Auto),
			combTest(8192, private.N.Bytes(), program.Auto))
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

// combTest has one base, whose tables the exponents scan.
func combTest(items int, modulus []byte, methods ...string) secretTest {
	base, exponents, out := catalog.RandomBatch(1, len(modulus)).At(0), catalog.RandomBatch(items, len(modulus)), new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("modexp-%d-base exponent", 8*len(modulus)),
		methods: methods,
		secrets: exponents,
		run: func(ctx context.Context, dev *device.Device) error {
			return field.Exp(modexp.CombAnyBatch(ctx), dev, out, device.Repeat(base, items), exponents, device.Repeat(modulus, items))
		},
	}
}

// keyTests are those of BIP-340 and Curve25519, whose keys have 32 bytes.
func keyTests() []secretTest {
	const size = 32
	keys, others, out := catalog.RandomBatch(secretItems, size), catalog.RandomBatch(secretItems, size), new(device.Batch)
	test := func(name, method string, run catalog.RunFunc) secretTest {
		return secretTest{name: name, methods: []string{method}, secrets: keys, run: run}
	}
	return []secretTest{
		test("secp256k1-schnorr-sign key", program.Window, func(ctx context.Context, dev *device.Device) error {
			return schnorr.Sign(ctx, dev, out, keys, others, nil)
		}),
		test("x25519-ecdh scalar", program.Ladder, func(ctx context.Context, dev *device.Device) error {
			return x25519.ECDH(ctx, dev, out, keys, others)
		}),
		test("x25519-pubkey scalar", program.Window, func(ctx context.Context, dev *device.Device) error {
			return x25519.PublicKeys(ctx, dev, out, keys)
		}),
		test("ed25519-sign key and nonce", program.Window, func(ctx context.Context, dev *device.Device) error {
			return ed25519.SignEach(ctx, dev, out, device.Repeat(stded25519.NewKeyFromSeed(keys.At(0)), secretItems), others, nil)
		}),
	}
}

// candidateTest tests primes for primality. The secrets only choose them: the fixed one a prime n
// with 2^1000 in n - 1, which the usual Miller-Rabin would square longest for.
func (m *Meter) candidateTest(ctx context.Context) (secretTest, error) {
	const bits, twos, choiceSize = 1024, 1000, 8
	manyTwos, step := big.NewInt(1), new(big.Int).Lsh(big.NewInt(1), twos)
	for manyTwos.SetBit(manyTwos, bits-1, 1); !manyTwos.ProbablyPrime(0); {
		manyTwos.Add(manyTwos, step)
	}
	primes, choices := new(device.Batch), catalog.RandomBatch(secretItems, choiceSize)
	run := func(ctx context.Context, dev *device.Device) error {
		numbers := new(device.Batch)
		for i := range secretItems {
			if choice := binary.BigEndian.Uint64(choices.At(i)); choice == 1 {
				numbers.Append(manyTwos.Bytes())
			} else {
				numbers.Append(primes.At(int(choice % secretItems)))
			}
		}
		_, err := field.IsPrime(ctx, dev, numbers)
		return err
	}
	test := secretTest{name: "prime-1024 candidate", methods: []string{program.Cooperative, program.RNS}, secrets: choices, run: run}
	return test, field.GeneratePrimes(ctx, m.inputsDevice(), primes, bits, secretItems)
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
