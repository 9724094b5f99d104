package rsa

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"math/big"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// requireFIPSKey checks FIPS 186-5, A.1.1, and the CRT values, with math/big.
func requireFIPSKey(t *testing.T, key *rsa.PrivateKey, bits int) {
	t.Helper()
	require.NoError(t, key.Validate())
	require.Equal(t, 65537, key.E)
	p, q, e := key.Primes[0], key.Primes[1], big.NewInt(65537)
	require.Equal(t, new(big.Int).Mul(p, q), key.N)
	for _, prime := range key.Primes {
		require.True(t, prime.ProbablyPrime(0))
		require.Equal(t, bits, new(big.Int).Mul(prime, prime).BitLen(), "√2·2^(nlen/2 - 1) <= p < 2^(nlen/2)")
	}
	require.Positive(t, new(big.Int).Sub(p, q).CmpAbs(testenv.Power(bits/2-100, 0)))

	pLessOne, qLessOne := testenv.Int(p, -1), testenv.Int(q, -1)
	lambda := new(big.Int).Mul(pLessOne, qLessOne)
	lambda.Div(lambda, new(big.Int).GCD(nil, nil, pLessOne, qLessOne))
	require.Equal(t, new(big.Int).ModInverse(e, lambda), key.D)
	require.Greater(t, key.D.BitLen(), bits/2)
	require.Equal(t, new(big.Int).Mod(key.D, pLessOne), key.Precomputed.Dp)
	require.Equal(t, new(big.Int).Mod(key.D, qLessOne), key.Precomputed.Dq)
	require.Equal(t, new(big.Int).ModInverse(q, p), key.Precomputed.Qinv)
}

func TestGeneratedKeys(t *testing.T) {
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		counts := map[int]int{1024: 3}
		if testenv.Full(dev) {
			counts = map[int]int{1024: 20, 1026: 2, 2048: 2, 3072: 1}
		}
		for bits, n := range counts {
			keys, err := GenerateKeys(t.Context(), dev, bits, n)
			require.NoError(t, err)
			require.Len(t, keys, n)
			primes, digest := map[string]bool{}, make([]byte, 32)
			for _, key := range keys {
				requireFIPSKey(t, key, bits)
				primes[key.Primes[0].String()], primes[key.Primes[1].String()] = true, true
				bound, err := NewKey(testenv.CPU(t), key)
				require.NoError(t, err)
				sig, err := bound.Sign(nil, digest, crypto.SHA256)
				require.NoError(t, err)
				require.NoError(t, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest, sig))
			}
			assert.Len(t, primes, 2*n)

			openssl := exec.CommandContext(t.Context(), testenv.Tool(t, "openssl"), "rsa", "-check", "-noout", "-inform", "DER")
			openssl.Stdin = bytes.NewReader(x509.MarshalPKCS1PrivateKey(keys[0]))
			output, err := openssl.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), "RSA key ok")
		}
	})
}

func TestAwkwardPairsOfPrimes(t *testing.T) {
	const bits = 512
	random := testenv.NewRandom(t)
	// after returns the first prime above x that is 1 mod step.
	after := func(x, step *big.Int) *big.Int {
		p := new(big.Int).Sub(x, new(big.Int).Mod(testenv.Int(x, -1), step))
		for p.Add(p, step); !p.ProbablyPrime(0); {
			p.Add(p, step)
		}
		return p
	}
	prime := func(step *big.Int) *big.Int {
		x := random.Exact(bits)
		return after(x.SetBit(x, bits-2, 1), step)
	}
	keysOf := func(p, q *big.Int) ([]*rsa.PrivateKey, error) {
		return keysOfPairs(t.Context(), testenv.Batch(p.Bytes(), q.Bytes()))
	}
	two := big.NewInt(2)
	usual := prime(two)

	// p - 1 and q - 1 have large common factors.
	for _, step := range []*big.Int{testenv.Power(64, 0), testenv.Power(200, 0), new(big.Int).Lsh(random.Exact(300), 1)} {
		p := prime(step)
		for _, pair := range [][2]*big.Int{{p, prime(step)}, {p, usual}, {usual, p}} {
			keys, err := keysOf(pair[0], pair[1])
			require.NoError(t, err)
			requireFIPSKey(t, keys[0], 2*bits)
		}
	}

	unfit := prime(big.NewInt(2 * 65537))
	for _, pair := range [][2]*big.Int{{unfit, usual}, {usual, unfit}} {
		keys, err := keysOf(pair[0], pair[1])
		require.NoError(t, err)
		assert.Empty(t, keys)
	}

	for name, q := range map[string]*big.Int{"equal": usual, "close": after(new(big.Int).Add(usual, testenv.Power(bits-101, 0)), two)} {
		keys, err := keysOf(usual, q)
		assert.ErrorContains(t, err, "not valid", name)
		assert.Nil(t, keys, name)
	}
}

func TestGenerateKeysReportsProgress(t *testing.T) {
	const n = 5
	var reports []int
	_, err := GenerateKeys(device.WithProgress(t.Context(), func(done, total int) {
		assert.Equal(t, n, total)
		reports = append(reports, done)
	}), testenv.CPU(t), 1024, n)
	require.NoError(t, err)
	assert.IsIncreasing(t, reports)
	assert.Equal(t, n, reports[len(reports)-1])
}

// The cause is another call's list of failures, as under errgroup.
func TestGenerateKeysIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	keys, err := GenerateKeys(device.WithProgress(ctx, func(int, int) { cancel(&device.BatchError{}) }), testenv.CPU(t), 1024, 1<<30)
	assert.ErrorIs(t, device.ItemErr(err, 0), context.Canceled)
	assert.Nil(t, keys)

	_, err = GenerateKeys(ctx, testenv.CPU(t), 1024, 1)
	assert.ErrorIs(t, device.ItemErr(err, 0), context.Canceled)
}

func TestGenerateKeysRefusesBadCalls(t *testing.T) {
	refusal := func(dev *device.Device, bits, n int) error {
		keys, err := GenerateKeys(t.Context(), dev, bits, n)
		assert.Empty(t, keys)
		return err
	}
	cpu := testenv.CPU(t)
	for _, bits := range []int{-2048, 0, 1022, 2049, 8194} {
		assert.ErrorContains(t, refusal(cpu, bits, 1), "an even number from 1024 to 8192")
	}
	assert.ErrorContains(t, refusal(cpu, 2048, -1), "-1 RSA keys")
	assert.ErrorContains(t, refusal(nil, 2048, 1), "device is nil")
	assert.NoError(t, refusal(cpu, 2048, 0))
}

// BenchmarkKeyOfPair times the host's work on a key of 2048 bits, once it has the primes.
func BenchmarkKeyOfPair(b *testing.B) {
	primes := fileKey(b, 2048).Primes
	p, q := primes[0].Bytes(), primes[1].Bytes()
	for b.Loop() {
		_, err := keyOfPair(p, q)
		require.NoError(b, err)
	}
}
