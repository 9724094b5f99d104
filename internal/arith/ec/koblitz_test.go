package ec

import (
	"bytes"
	"math/big"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv"
)

// The edges take the second carry of fold and the second borrow of minus, which random numbers never do.
func TestElementsAgreeWithBigIntegers(t *testing.T) {
	random, p := testenv.NewRandom(t), Secp256k1().P
	limit := new(big.Int).Lsh(big.NewInt(1), 256)
	var numbers []*big.Int
	for _, d := range []int64{1, 2, primeGap - 1, primeGap, primeGap + 1, 2 * primeGap} {
		numbers = append(numbers, big.NewInt(d-1), testenv.Int(limit, -d))
	}
	for range 100 {
		numbers = append(numbers, random.Runs(1+int(random.Uint64()%256)), random.Runs(256))
	}
	of := func(x *big.Int) element { return elementOf(x.FillBytes(make([]byte, 32))) }
	check := func(got element, want *big.Int, what string, operands ...any) {
		if !bytes.Equal(got.bytes(), want.Mod(want, p).FillBytes(make([]byte, 32))) {
			t.Fatalf("%s of %x is %x, not %x", what, operands, got.bytes(), want)
		}
	}
	for _, x := range numbers {
		for _, y := range numbers {
			check(of(x).plus(of(y)), new(big.Int).Add(x, y), "the sum", x, y)
			check(of(x).minus(of(y)), new(big.Int).Sub(x, y), "the difference", x, y)
			check(of(x).times(of(y)), new(big.Int).Mul(x, y), "the product", x, y)

			word := new(big.Int).SetUint64(of(y).w0)
			check(of(x).scaled(of(y).w0), new(big.Int).Mul(x, word), "the multiple", x, word)
			check(fold(of(x), of(y).w0), new(big.Int).Add(x, new(big.Int).Mul(word, limit)), "the fold", x, word)
		}
		want := new(big.Int).ModInverse(x, p)
		got, ok := of(x).inverse()
		if require.Equal(t, want != nil, ok, "%x", x); ok {
			check(got, want, "the inverse", x)
		}
	}
}

func TestBothWaysOfCombiningAgreeWithDcrd(t *testing.T) {
	c, random := Secp256k1(), testenv.NewRandom(t)
	scalars := []*big.Int{big.NewInt(0), big.NewInt(1), big.NewInt(15), big.NewInt(16), c.N, testenv.Int(c.N, -1), testenv.Int(c.N, -16)}
	for range 4 {
		scalars = append(scalars, random.Runs(256), random.Exact(256))
	}
	other, err := c.Host.Combine(random.Exact(256).Bytes(), nil, nil)
	require.NoError(t, err)
	for _, point := range [][]byte{c.Generator, other} {
		for _, g := range scalars {
			for _, k := range scalars {
				g, k := g.FillBytes(make([]byte, 32)), k.FillBytes(make([]byte, 32))
				for _, combine := range []func(g, k, point []byte) ([]byte, error){c.Host.Combine, c.Host.CombineVarTime} {
					got, err := combine(g, k, point)
					require.NoError(t, err)
					require.Equal(t, combinedByDcrd(t, g, k, point), got, "%x %x", g, k)
				}
			}
		}
	}
	hybrid := append([]byte{6 | other[64]&1}, other[1:]...)
	_, err = c.Host.Decode(hybrid)
	require.Error(t, err)
}

func combinedByDcrd(t *testing.T, g, k, point []byte) []byte {
	key, err := secp256k1.ParsePubKey(point)
	require.NoError(t, err)
	var p, gG, kP, sum secp256k1.JacobianPoint
	key.AsJacobian(&p)
	secp256k1.ScalarBaseMultNonConst(&secp256k1.PrivKeyFromBytes(g).Key, &gG)
	secp256k1.ScalarMultNonConst(&secp256k1.PrivKeyFromBytes(k).Key, &p, &kP)
	secp256k1.AddNonConst(&gG, &kP, &sum)
	if sum.ToAffine(); sum.X.IsZero() && sum.Y.IsZero() { // how dcrd writes infinity
		return []byte{0}
	}
	return secp256k1.NewPublicKey(&sum.X, &sum.Y).SerializeUncompressed()
}

func TestTheLongestHalvesOnTheHost(t *testing.T) {
	c := Secp256k1()
	g := big.NewInt(12345).FillBytes(make([]byte, 32))
	for _, k := range splitScalars(c) {
		k := k.FillBytes(make([]byte, 32))
		got, err := c.Host.CombineVarTime(g, k, c.Generator)
		require.NoError(t, err)
		require.Equal(t, combinedByDcrd(t, g, k, c.Generator), got, "%x", k)
	}
}
