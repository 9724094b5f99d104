package bench

import (
	"context"
	"crypto"
	stded25519 "crypto/ed25519"
	stdrsa "crypto/rsa"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"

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
	// only, if set, begins the name of the one kernel that is timed.
	only    string
	control bool
}

// secretItems is the size of a test's batch, unless it has to fill a GPU.
const secretItems = 32

// secretTests returns the operations of the timing test. The last is the control.
func (m *Meter) secretTests(ctx context.Context) ([]secretTest, error) {
	private, err := catalog.RSAKey(2048)
	if err != nil {
		return nil, err
	}
	prime := private.Primes[0].Bytes()
	tests := []secretTest{
		exponentTest(secretItems, prime, program.Serial, program.Cooperative, program.RNS),
		baseTest(prime),
		inverseTest(prime),
		ciphertextTest(secretItems, private, program.Serial, program.RNS),
	}
	for _, c := range []*curve.Curve{curve.P256(), curve.P224(), curve.P384(), curve.P521(), curve.Secp256k1()} {
		more, err := m.curveTests(ctx, c)
		if err != nil {
			return nil, err
		}
		tests = append(tests, more...)
	}
	tests = append(tests, nonceTest("p256", curve.P256(), crypto.SHA256), nonceTest("p384", curve.P384(), crypto.SHA384))
	candidates, err := m.candidateTest(ctx)
	if err != nil {
		return nil, err
	}
	tests = append(append(tests, keyTests()...), combTest(secretItems, prime, program.Serial, program.Cooperative), candidates)
	if m.Device.Info().Kind == device.Hardware { // the variants that win only on a full GPU
		tests = append(tests, exponentTest(32768, prime, program.Auto), exponentTest(8192, private.N.Bytes(), program.Auto),
			combTest(8192, private.N.Bytes(), program.Auto), ciphertextTest(32768, private, program.Auto))
	}
	return append(tests, controlTest(prime)), nil
}

// curveTests multiply a point, by every method on P-256 and by auto's on the others, and the generator.
// Each ends by inverting a coordinate that depends on the secret.
func (m *Meter) curveTests(ctx context.Context, c *curve.Curve) ([]secretTest, error) {
	name, points, out := strings.ToLower(strings.ReplaceAll(c.String(), "-", "")), new(device.Batch), new(device.Batch)
	if err := c.GenerateKeys(ctx, m.inputsDevice(), out, points, secretItems); err != nil {
		return nil, err
	}
	scalars := catalog.RandomBatch(secretItems, len(out.At(0)))
	if c == curve.P521() { // whose order has one bit in its top byte
		scalars = catalog.RandomBatch(secretItems, len(out.At(0))-1)
	}
	digests, methods := device.Repeat(make([]byte, sha256.Size), secretItems), []string{program.Window, program.Ladder, program.Ladder7}
	if c == curve.P256() {
		methods = append(methods, program.Jacobian)
	}
	test := func(what string, methods []string, run catalog.RunFunc) secretTest {
		return secretTest{name: name + what, methods: methods, secrets: scalars, run: run}
	}
	return []secretTest{
		test("-ecdh scalar", methods, func(ctx context.Context, dev *device.Device) error { return c.ECDH(ctx, dev, out, scalars, points) }),
		test("-pubkey scalar", methods[:1], func(ctx context.Context, dev *device.Device) error { return c.PublicKeys(ctx, dev, out, scalars) }),
		test("-sign key", methods[:1], func(ctx context.Context, dev *device.Device) error {
			return c.Sign(ctx, dev, out, scalars, digests, crypto.SHA256)
		}),
	}, nil
}

// nonceTest times the derivation of RFC 6979's nonces, with a hash as long as the curve's keys. It leaves out
// the call's other kernels, since those that verify the signatures take a variable time.
func nonceTest(name string, c *curve.Curve, h crypto.Hash) secretTest {
	keys, digests, out := catalog.RandomBatch(secretItems, h.Size()), catalog.RandomBatch(secretItems, h.Size()), new(device.Batch)
	return secretTest{
		name:    name + "-sign-deterministic key",
		methods: []string{program.Window},
		secrets: keys,
		only:    "rfc6979",
		run: func(ctx context.Context, dev *device.Device) error {
			return c.Sign(ctx, dev, out, keys, digests, &curve.Options{Hash: h, Deterministic: true})
		},
	}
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

func ciphertextTest(items int, private *stdrsa.PrivateKey, methods ...string) secretTest {
	ciphertexts, out := catalog.RandomBatch(items, private.Size()), new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("rsa-%d ciphertext", private.N.BitLen()),
		methods: methods,
		secrets: ciphertexts,
		run: catalog.WithKey(
			func(dev *device.Device) (*rsa.Key, error) { return rsa.NewKey(dev, private) },
			func(ctx context.Context, key *rsa.Key) error { return key.RawPrivate(ctx, out, ciphertexts) }),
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
		methods: []string{program.Serial, program.Cooperative}, // f64 limbs, and in the portable arithmetic f32 ones
		secrets: bases,
		run: func(ctx context.Context, dev *device.Device) error {
			for i := range secretItems {
				bases.At(i)[len(modulus)-1] &^= 1 // the fixed base is 0, whose limbs are zeros and not subnormals
			}
			return field.Exp(ctx, dev, out, bases, exponents, device.Repeat(modulus, secretItems))
		},
	}
}

func inverseTest(prime []byte) secretTest {
	numbers, out := catalog.RandomBatch(secretItems, len(prime)), new(device.Batch)
	return secretTest{
		name:    fmt.Sprintf("modinv-%d number", 8*len(prime)),
		methods: []string{program.Serial},
		secrets: numbers,
		run: func(ctx context.Context, dev *device.Device) error {
			return field.Inverse(ctx, dev, out, numbers, device.Repeat(prime, secretItems))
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
