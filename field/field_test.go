package field_test

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

type triple [3]*big.Int

type operation struct {
	name   string
	run    func(ctx context.Context, dev *device.Device, out, x, y, m *device.Batch) error
	oracle func(z, x, y, m *big.Int) *big.Int
}

func reduced(f func(z, x, y *big.Int) *big.Int) func(z, x, y, m *big.Int) *big.Int {
	return func(z, x, y, m *big.Int) *big.Int { return z.Mod(f(z, x, y), m) }
}

var (
	exp     = operation{"Exp", field.Exp, (*big.Int).Exp}
	varTime = operation{"ExpVarTime", field.ExpVarTime, (*big.Int).Exp}
	mul     = operation{"Mul", field.Mul, reduced((*big.Int).Mul)}
	add     = operation{"Add", field.Add, reduced((*big.Int).Add)}
	sub     = operation{"Sub", field.Sub, reduced((*big.Int).Sub)}
	inverse = operation{"Inverse", func(ctx context.Context, dev *device.Device, out, x, _, m *device.Batch) error {
		return field.Inverse(ctx, dev, out, x, m)
	}, func(z, x, _, m *big.Int) *big.Int { return z.ModInverse(x, m) }}

	methods     = slices.Concat(Auto, program.ExpMethods)
	mainMethods = []string{"auto", "serial", "cios", "cooperative", "rns"}
	n           = big.NewInt
)

// check compares op with math/big. The operands listed in shared are passed with Repeat.
func (op operation) check(t *testing.T, dev *device.Device, cases []triple, shared ...int) {
	t.Helper()
	in := [3]*device.Batch{{}, {}, {}}
	for _, c := range cases {
		for k := range in {
			in[k].Append(c[k].Bytes())
		}
	}
	for _, k := range shared {
		in[k] = device.Repeat(in[k].At(0), len(cases))
	}
	var out device.Batch
	err := op.run(t.Context(), dev, &out, in[0], in[1], in[2])
	require.Equal(t, len(cases), out.Len(), "%s: %v", op.name, err)
	for i := range cases {
		x, y, m := new(big.Int).SetBytes(in[0].At(i)), new(big.Int).SetBytes(in[1].At(i)), new(big.Int).SetBytes(in[2].At(i))
		label := fmt.Sprintf("%s item %d: %#x, %#x mod %#x", op.name, i, x, y, m)
		if want := op.oracle(new(big.Int), x, y, m); want == nil {
			require.ErrorIs(t, device.ItemErr(err, i), field.ErrNoInverse, label)
			require.Empty(t, out.At(i), label)
		} else {
			require.NoError(t, device.ItemErr(err, i), label)
			require.Equal(t, want.FillBytes(make([]byte, len(in[2].At(i)))), out.At(i), label)
		}
	}
}

// awkward crosses moduli of up to `bits` bits with the operands that have broken other libraries.
func awkward(r Random, bits int) (cases []triple) {
	root := r.Exact(bits / 2)
	for _, m := range []*big.Int{
		Power(bits, -1), Power(bits, -189), Power(bits-1, 1), r.Exact(bits), r.Exact(bits - 1), new(big.Int).SetBit(r.Runs(bits), 0, 1), new(big.Int).Mul(root, root),
		Power(bits-1, 0), Power(bits, -2), new(big.Int).Lsh(r.Exact(bits-67), 67), new(big.Int).Lsh(n(3), uint(bits-2)),
	} {
		for i, x := range []*big.Int{n(0), n(1), Int(m, -1), m, Int(m, 1), root, Power(bits, -1), r.Runs(bits), r.Exact(bits), r.Exact(2*bits + 9)} {
			ys := []*big.Int{n(0), n(1), n(2), Power(16, 0), Power(32, -1), r.Exact(31)}
			cases = append(cases, triple{x, ys[i%6], m}, triple{x, ys[(i+3+len(cases)/20)%6], m})
		}
	}
	return cases
}

func tinyModuli(r Random) (cases []triple) {
	for _, m := range []int64{1, 2, 3, 4, 6, 63, 64, 255, 256, 257, 1 << 24, 1<<31 - 1, 1 << 32, 1<<32 + 1, 1<<62 + 135} {
		for _, y := range []*big.Int{n(0), n(1), r.Exact(30)} {
			cases = append(cases, triple{n(0), y, n(m)}, triple{n(m - 1), y, n(m)}, triple{r.Exact(250), y, n(m)})
		}
	}
	return cases
}

func TestAwkwardPowers(t *testing.T) {
	Each(t, methods, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		cases := append(awkward(r, 256), tinyModuli(r)...)
		exp.check(t, dev, cases)
		varTime.check(t, dev, cases)
	})
}

func TestEverySize(t *testing.T) {
	Each(t, mainMethods, func(t *testing.T, dev *device.Device) {
		r, sizes := NewRandom(t), []int{257, 1024}
		switch method := t.Name()[len("TestEverySize/"):]; {
		case Full(dev):
			sizes = []int{257, 512, 513, 768, 1024, 1025, 1536, 2048, 3072, 4096, 6144, 8192}
		case method == "auto" || method == "cooperative":
			sizes = []int{768, 2048, 8192}
		}
		for _, bits := range sizes {
			if bits <= rns.MaxBits || t.Name() != "TestEverySize/rns" {
				exp.check(t, dev, Sample(dev, 8192/bits+2, awkward(r, bits)))
			}
			if bits <= 1024 || Full(dev) && bits <= 2048 {
				exp.check(t, dev, []triple{{r.Exact(bits), r.Exact(bits), r.Exact(bits)}})
			}
		}
	})
}

func TestOtherOperations(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		cases := slices.Concat(awkward(r, 256), tinyModuli(r), Sample(dev, 20, awkward(r, 521)))
		for _, c := range slices.Clone(cases) {
			cases = append(cases, triple{c[0], Int(c[2], -1), c[2]}, triple{r.Runs(256), c[0], c[2]})
		}
		large := triple{r.Exact(8192), r.Exact(8192), r.Exact(8192)}
		for _, op := range []operation{mul, add, sub, inverse} {
			op.check(t, dev, cases)
			op.check(t, dev, cases[:40], 2)
			op.check(t, dev, []triple{large, {r.Exact(65536), large[1], Int(large[2], -1)}})
		}
	})
}

func TestEveryOperandMayBeShared(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		for _, evenness := range []uint{0, 5} {
			var cases []triple
			for range 5 {
				cases = append(cases, triple{r.Exact(192), r.Exact(192), new(big.Int).Lsh(r.Exact(187), evenness)})
			}
			for _, shared := range [][]int{{0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}} {
				exp.check(t, dev, cases, shared...)
				varTime.check(t, dev, cases, shared...)
			}
		}
	})
}

func TestSlidingWindows(t *testing.T) {
	Each(t, mainMethods, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		everyFifth := new(big.Int).Div(Power(16380, -1), n(31)) // the longest list of moves
		for _, e := range []*big.Int{n(0), n(1), n(2), n(3), n(65537), Power(200, 0), Power(255, -1), Power(300, 1), r.Runs(400), r.Exact(100), r.Exact(256), everyFifth} {
			varTime.check(t, dev, []triple{{r.Exact(256), e, r.Exact(256)}, {n(0), e, r.Exact(255)}}, 1)
		}
	})
}

func TestP224Prime(t *testing.T) {
	Each(t, []string{program.Auto, program.CIOS, program.Cooperative, program.RNS}, func(t *testing.T, dev *device.Device) {
		r, p := NewRandom(t), modexp.P224
		var cases []triple
		values := []*big.Int{n(0), n(1), Int(p, -1), p, Int(p, 1), Power(224, -1), Power(96, 0), Power(96, -1), r.Runs(224), r.Exact(224), r.Exact(500)}
		for _, x := range values {
			for _, y := range values {
				cases = append(cases, triple{x, y, p})
			}
		}
		for _, op := range []operation{exp, varTime, mul} {
			op.check(t, dev, cases, 2)
		}
	})
}

func TestModuliThatShareAFactorWithTheRNSBases(t *testing.T) {
	bases, err := rns.New(512, nil)
	require.NoError(t, err)
	Each(t, []string{"rns"}, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		first := n(int64(bases.Primes[0][0]))
		spare, err := rns.New(512, first) // the bases that the first retry takes
		require.NoError(t, err)
		var cases []triple
		for _, factor := range []*big.Int{first, n(1), n(int64(bases.Primes[1][0])), new(big.Int).Mul(first, n(int64(spare.Primes[0][0]))), new(big.Int).Exp(first, n(9), nil)} {
			cases = append(cases, triple{r.Exact(500), r.Exact(24), new(big.Int).Mul(factor, r.Exact(511-factor.BitLen()))})
		}
		exp.check(t, dev, cases)
		exp.check(t, dev, cases, 2)
	})
}

func TestBatchSizesAndPositions(t *testing.T) {
	Each(t, mainMethods, func(t *testing.T, dev *device.Device) {
		r := NewRandom(t)
		var cases []triple
		for range 257 {
			cases = append(cases, triple{r.Exact(256), r.Exact(16), r.Exact(256)})
		}
		for _, size := range []int{0, 1, 63, 64, 65, 257} {
			exp.check(t, dev, cases[len(cases)-size:])
		}
	})
}

func TestPublicVectors(t *testing.T) {
	var products, powers []triple
	for _, c := range Cases(t, "modexp/bnmod.txt", "M", 334) {
		m := c.Int("M")
		a := c.Int("A")
		if a.Sign() < 0 { // negative numbers have no encoding
			a.Mod(a, m)
		}
		if c["ModExp"] != "" {
			powers = append(powers, triple{a, c.Int("E"), m})
			require.Zero(t, c.Int("ModExp").Cmp(new(big.Int).Exp(a, c.Int("E"), m)))
		} else {
			products = append(products, triple{a, new(big.Int).Mod(c.Int("B"), m), m})
			require.Zero(t, c.Int("ModMul").Cmp(mul.oracle(new(big.Int), a, c.Int("B"), m)))
		}
	}
	// These keys' public exponents are too large for an rsa.PublicKey.
	for _, c := range Cases(t, "rsa/RSADPComponent800_56B.txt", "k", 27) {
		powers = append(powers, triple{c.Int("c"), c.Int("d"), c.Int("n")}, triple{c.Int("k"), c.Int("e"), c.Int("n")})
		require.Zero(t, c.Int("k").Cmp(new(big.Int).Exp(c.Int("c"), c.Int("d"), c.Int("n"))))
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		mul.check(t, dev, products)
		exp.check(t, dev, append(powers[:67:67], Sample(dev, 2, powers[67:])...))
	})
}

func TestBadItemsFailAlone(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		two, seven, padded := []byte{2}, []byte{0, 7}, append(make([]byte, 9000), 3)
		out := Batch([]byte("left over"))
		err := field.Exp(t.Context(), dev, out,
			Batch(two, two, two, Power(65536, 0).Bytes(), two, padded),
			Batch(two, two, Power(16384, 0).Bytes(), two, two, padded),
			Batch(nil, Power(8192, 1).Bytes(), seven, seven, seven, seven))
		for i, cause := range []string{"modulus is zero", "modulus is longer than 8192", "exponent is longer than 16384", "operand is longer"} {
			assert.ErrorContains(t, device.ItemErr(err, i), cause)
			assert.Empty(t, out.At(i))
		}
		assert.Equal(t, []byte{0, 4, 0, 6}, out.Bytes(), "results are as wide as the modulus as given")
	})
}

func TestBadCalls(t *testing.T) {
	ctx, dev, one := t.Context(), CPU(t), Batch([]byte{1})
	out := Batch([]byte{9})
	assert.ErrorContains(t, field.Exp(ctx, dev, out, one, Batch(), one), "1 bases but 0 exponents")
	assert.Zero(t, out.Len())
	assert.ErrorContains(t, field.Exp(ctx, dev, out, one, one, device.Wrap(make([]byte, 5), 2)), "5 bytes cannot be cut")
	assert.ErrorContains(t, field.Inverse(ctx, dev, out, nil, one), "is nil")
	assert.ErrorContains(t, field.Add(ctx, dev, nil, one, one, one), "output batch is nil")
	assert.ErrorContains(t, field.Add(ctx, nil, out, one, one, one), "device is nil")
}

func TestForcedMethodsRefuse(t *testing.T) {
	for method, cause := range map[string]string{"rns": "up to 4096 bits", "ladder": "is for curves"} {
		dev, err := Adapter(t).WithMethod(method)
		require.NoError(t, err)
		assert.ErrorContains(t, field.Exp(t.Context(), dev, Batch(), Batch([]byte{2}), Batch([]byte{2}), Batch(Power(4096, 1).Bytes())), cause)
	}
}

func TestOutputMayBeAnInput(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		x := Batch([]byte{0, 0, 2}, []byte{3}, []byte{4})
		require.NoError(t, field.Mul(t.Context(), dev, x, x, x, device.Repeat([]byte{0, 11}, 3)))
		assert.Equal(t, []byte{0, 4, 0, 9, 0, 5}, x.Bytes())
	})
}
