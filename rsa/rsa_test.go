package rsa

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

func fileKey(t testing.TB, bits int) *rsa.PrivateKey {
	key, err := keyfile.Read(Path(t, "testvectors", "keys", fmt.Sprintf("rsa-%d.pem", bits)))
	require.NoError(t, err)
	return key.RSA
}

func bind(t testing.TB, dev *device.Device, private *rsa.PrivateKey) *Key {
	key, err := NewKey(dev, private)
	require.NoError(t, err)
	return key
}

func public(keys ...*rsa.PrivateKey) (list []*rsa.PublicKey) {
	for _, k := range keys {
		list = append(list, &k.PublicKey)
	}
	return list
}

func fromPrimes(p, q *big.Int, e int) *rsa.PrivateKey {
	order := new(big.Int).Mul(Int(p, -1), Int(q, -1))
	order.Div(order, new(big.Int).GCD(nil, nil, Int(p, -1), Int(q, -1)))
	return &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: new(big.Int).Mul(p, q), E: e}, D: new(big.Int).ModInverse(big.NewInt(int64(e)), order), Primes: []*big.Int{p, q}}
}

// newPrime returns a prime with its top two bits set that is -1 modulo 3 and 1 modulo step.
func newPrime(r Random, bits int, step *big.Int) *big.Int {
	for {
		p := r.Exact(bits)
		p.SetBit(p, bits-2, 1).Sub(p, new(big.Int).Mod(Int(p, -1), step))
		if new(big.Int).Mod(p, big.NewInt(3)).Int64() == 2 && p.ProbablyPrime(1) {
			return p
		}
	}
}

// oddKeys have the shapes that have broken other libraries.
func oddKeys(r Random) []*rsa.PrivateKey {
	two := big.NewInt(2)
	p, q := newPrime(r, 512, two), newPrime(r, 512, two)
	common := new(big.Int).Lsh(newPrime(r, 200, two), 1) // a large gcd(p - 1, q - 1) makes d short
	keys := []*rsa.PrivateKey{fromPrimes(p, q, 65537), fromPrimes(q, p, 3), fromPrimes(p, q, 1<<31-1),
		fromPrimes(newPrime(r, 512, common), newPrime(r, 512, common), 65537),
		fromPrimes(newPrime(r, 300, two), newPrime(r, 724, two), 65537), fromPrimes(newPrime(r, 724, two), newPrime(r, 300, two), 3)}
	for extra := 1; extra <= 7; extra++ {
		keys = append(keys, fromPrimes(newPrime(r, 512+extra, two), q, 65537))
	}
	return keys
}

// signed is the PKCS #1 v1.5 signature by math/big, which takes every key that crypto/rsa refuses.
func signed(key *rsa.PrivateKey, digest []byte) []byte {
	prefix := []byte("\x00\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20")
	m := new(big.Int).SetBytes(slices.Concat([]byte{1}, bytes.Repeat([]byte{0xff}, key.Size()-54), prefix, digest))
	return m.Exp(m, key.D, key.N).FillBytes(make([]byte, key.Size()))
}

func checkSigning(t *testing.T, dev *device.Device, privates ...*rsa.PrivateKey) {
	t.Helper()
	r, keys, digests, sigs := NewRandom(t), []*Key{}, Batch(), Batch()
	for _, private := range privates {
		keys = append(keys, bind(t, dev, private))
		digests.Append(r.Bytes(32))
	}
	require.NoError(t, SignEach(t.Context(), keys, sigs, digests, crypto.SHA256))
	for i, private := range privates {
		require.Equal(t, signed(private, digests.At(i)), sigs.At(i), "key %d", i)
	}
	if privates[0].N.BitLen() <= rns.MaxBits || !strings.Contains(t.Name(), "rns") {
		require.NoError(t, Verify(t.Context(), dev, public(privates...), digests, sigs, crypto.SHA256))
	}
}

func TestOddKeysInOneBatch(t *testing.T) {
	keys := oddKeys(NewRandom(t))
	Each(t, slices.Concat(Auto, program.ExpMethods), func(t *testing.T, dev *device.Device) {
		switch method := path.Base(t.Name()); {
		case Full(dev) || method == "auto":
			checkSigning(t, dev, keys...)
			checkSigning(t, dev, keys[4])
		case strings.HasPrefix(method, "rns-"):
			t.Skip("package field covers every pair")
		default:
			checkSigning(t, dev, keys[:4]...)
		}
	})
}

func TestKeySizes(t *testing.T) {
	Each(t, []string{"auto", "rns"}, func(t *testing.T, dev *device.Device) {
		for _, bits := range []int{1024, 2048, 3072, 4096, 8192} {
			if Full(dev) || bits == 1024 || bits == 2048 && path.Base(t.Name()) == "auto" {
				checkSigning(t, dev, fileKey(t, bits))
			}
		}
	})
}

func TestAgreesWithGo(t *testing.T) {
	private := fileKey(t, 1024)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		r, key := NewRandom(t), bind(t, dev, private)
		for _, opts := range []crypto.SignerOpts{crypto.Hash(0), crypto.MD5SHA1, crypto.SHA1, crypto.SHA224, crypto.SHA384, crypto.SHA512, crypto.SHA512_256, crypto.SHA3_256,
			&rsa.PSSOptions{Hash: crypto.SHA256}, &rsa.PSSOptions{Hash: crypto.SHA1, SaltLength: 7}, &rsa.PSSOptions{Hash: crypto.SHA384, SaltLength: rsa.PSSSaltLengthEqualsHash}} {
			digest := r.Bytes(cmp.Or(opts.HashFunc(), crypto.SHA1).Size())
			ours, err := key.Sign(nil, digest, opts)
			require.NoError(t, err)
			theirs, err := private.Sign(rand.Reader, digest, opts)
			require.NoError(t, err)
			if pss, ok := opts.(*rsa.PSSOptions); ok {
				require.NoError(t, rsa.VerifyPSS(&private.PublicKey, pss.Hash, digest, ours, pss))
			} else {
				require.Equal(t, theirs, ours, opts)
			}
			require.NoError(t, Verify(t.Context(), dev, public(private), Batch(digest), Batch(theirs), opts))
		}
	})
}

func TestSignatureWithALeadingZero(t *testing.T) {
	private, digest := fileKey(t, 1024), sha256.Sum256(nil)
	for signed(private, digest[:])[0] != 0 {
		digest = sha256.Sum256(digest[:])
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		sig, err := bind(t, dev, private).Sign(nil, digest[:], crypto.SHA256)
		require.NoError(t, err)
		require.Equal(t, signed(private, digest[:]), sig)
		assert.ErrorIs(t, Verify(t.Context(), dev, public(private), Batch(digest[:]), Batch(sig[1:]), crypto.SHA256), rsa.ErrVerification)
	})
}

func TestVerdictsAreForEachItem(t *testing.T) {
	private, digest := oddKeys(NewRandom(t))[6], make([]byte, 32) // 1025 bits, so s + n fits
	good := signed(private, digest)
	number := func(x *big.Int) []byte { return x.FillBytes(make([]byte, len(good))) }
	sigs := Batch(good, number(new(big.Int).Add(new(big.Int).SetBytes(good), private.N)), number(private.N), number(new(big.Int)), nil,
		append([]byte{0}, good...), signed(private, bytes.Repeat([]byte{1}, 32)), good)
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		err := Verify(t.Context(), dev, public(private), device.Repeat(digest, sigs.Len()), sigs, crypto.SHA256)
		for i := range sigs.Len() {
			if bytes.Equal(sigs.At(i), good) {
				assert.NoError(t, device.ItemErr(err, i))
			} else {
				assert.ErrorIs(t, device.ItemErr(err, i), rsa.ErrVerification, i)
			}
		}
		err = Verify(t.Context(), dev, []*rsa.PublicKey{nil, {N: Power(1024, 0), E: 3}, &private.PublicKey}, Batch(digest, digest, digest[1:]), Batch(good, good, good), crypto.SHA256)
		for i, cause := range []string{"nil", "even", "digest has 31 bytes"} {
			assert.ErrorContains(t, device.ItemErr(err, i), cause)
		}
	})
}

func TestOAEP(t *testing.T) {
	private := fileKey(t, 1024)
	opts := &rsa.OAEPOptions{Hash: crypto.SHA256, MGFHash: crypto.SHA1, Label: []byte("label")}
	Each(t, []string{"auto", "rns"}, func(t *testing.T, dev *device.Device) {
		ctx, key, out := t.Context(), bind(t, dev, private), Batch()
		messages, ciphertexts := Batch(nil, []byte{0, 1, 0}, make([]byte, 62), make([]byte, 63)), Batch()
		err := Encrypt(ctx, dev, public(private), ciphertexts, messages, opts)
		require.ErrorIs(t, device.ItemErr(err, 3), rsa.ErrMessageTooLong)
		for i := range 3 {
			message, err := private.Decrypt(nil, ciphertexts.At(i), opts)
			require.NoError(t, err)
			require.Equal(t, messages.At(i), message[:len(message):len(message)])
		}
		theirs, err := rsa.EncryptOAEPWithOptions(rand.Reader, &private.PublicKey, []byte("from Go"), opts)
		require.NoError(t, err)
		otherLabel, err := rsa.EncryptOAEP(sha256.New(), rand.Reader, &private.PublicKey, nil, nil)
		require.NoError(t, err)
		// Blocks that are wrong in one way each: the first byte, the separator, and no separator.
		o, _ := newOAEP(opts, func(int, []byte) {})
		spoiled := Batch()
		for _, spoil := range [][2]int{{0, 1}, {127, 3}, {127, 1}} {
			block := make([]byte, 128)
			require.NoError(t, o.encode(block, 0, nil))
			h := o.masks.get()
			h.mask(block[1:33], block[33:])
			block[spoil[0]] ^= byte(spoil[1])
			h.mask(block[1:33], block[33:])
			spoiled.Append(block)
		}
		require.NoError(t, RawPublic(ctx, dev, public(private), spoiled, spoiled))
		err = key.DecryptOAEP(ctx, out, Batch(ciphertexts.At(0), ciphertexts.At(1), theirs,
			otherLabel, private.N.Bytes(), nil, append([]byte{0}, theirs...), private.Primes[0].Bytes(), spoiled.At(0), spoiled.At(1), spoiled.At(2)), opts)
		assert.Equal(t, "\x00\x01\x00from Go", string(out.Bytes()))
		assert.NoError(t, device.ItemErr(err, 0))
		for i := 3; i < out.Len(); i++ {
			assert.Same(t, rsa.ErrDecryption, device.ItemErr(err, i), i)
		}
	})
}

func TestRawOperationsAtTheEdges(t *testing.T) {
	private := fileKey(t, 1024)
	values := []*big.Int{new(big.Int), big.NewInt(1), Int(private.N, -1), private.Primes[0], private.Primes[1], private.N}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		in, out, back := Batch(), Batch(), Batch()
		for _, x := range values {
			in.Append(x.Bytes())
		}
		assert.ErrorContains(t, device.ItemErr(bind(t, dev, private).RawPrivate(t.Context(), out, in), 5), "not below the modulus")
		assert.ErrorContains(t, device.ItemErr(RawPublic(t.Context(), dev, public(private), back, in), 5), "not below the modulus")
		for i, x := range values[:5] {
			assert.Equal(t, new(big.Int).Exp(x, private.D, private.N).FillBytes(make([]byte, 128)), out.At(i))
			assert.Equal(t, new(big.Int).Exp(x, big.NewInt(65537), private.N).FillBytes(make([]byte, 128)), back.At(i))
		}
	})
}

func TestBadKeys(t *testing.T) {
	dev, r := CPU(t), NewRandom(t)
	for cause, spoil := range map[string]func(*rsa.PrivateKey){
		"outside the supported": func(k *rsa.PrivateKey) { k.N = r.Exact(8193) },
		"1023 bits":             func(k *rsa.PrivateKey) { k.N = r.Exact(1023) },
		"3 primes":              func(k *rsa.PrivateKey) { k.Primes = append(k.Primes, k.D) },
		"exponent is even":      func(k *rsa.PrivateKey) { k.E = 4 },
		"missing":               func(k *rsa.PrivateKey) { k.D = nil },
		"belong together":       func(k *rsa.PrivateKey) { k.D = Int(k.D, 2) },
		"do not belong":         func(k *rsa.PrivateKey) { k.Primes[0] = Int(k.Primes[0], 2) },
		"under 128 bits": func(k *rsa.PrivateKey) {
			*k = *fromPrimes(Power(127, -1), newPrime(NewRandom(t), 900, big.NewInt(2)), 65537)
		},
	} {
		key := fileKey(t, 1024)
		spoil(key)
		_, err := NewKey(dev, key)
		assert.ErrorContains(t, err, cause)
	}
	key := bind(t, dev, fileKey(t, 1024))
	assert.Equal(t, "RSA-1024 key RSA-1024 key", fmt.Sprintf("%+v %#v", key, key))
	assert.NotImplements(t, (*crypto.Decrypter)(nil), key)
	assert.ErrorContains(t, key.SignBatch(t.Context(), Batch(), Batch(), nil), "options are nil")
	assert.ErrorContains(t, SignEach(t.Context(), []*Key{key, key}, Batch(), Batch(nil), crypto.SHA1), "1 digests but 2 keys")
	assert.ErrorContains(t, (*Key)(nil).SignBatch(t.Context(), Batch(), Batch(nil), crypto.SHA1), "key is nil")
}

// The check has a program for an exponent 2^k + 1, one for any other, and one for an exponent in each item.
func TestCompositePrimeIsCaughtBeforeRelease(t *testing.T) {
	r, two := NewRandom(t), big.NewInt(2)
	p, q := newPrime(r, 512, two), newPrime(r, 513, two)
	composite := new(big.Int).Exp(newPrime(r, 171, two), big.NewInt(3), nil) // -1 modulo 3, like the primes
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, exponents := range [][]int{{65537}, {3}, {1<<31 - 1}, {3, 3}, {3, 65537}} {
			var sound []*rsa.PrivateKey
			var broken []*Key
			for _, e := range exponents {
				sound, broken = append(sound, fromPrimes(p, q, e)), append(broken, bind(t, dev, fromPrimes(composite, q, e)))
			}
			checkSigning(t, dev, sound...)
			sigs := Batch()
			err := SignEach(t.Context(), broken, sigs, device.Repeat(make([]byte, 32), len(broken)), crypto.SHA256)
			for i := range broken {
				assert.ErrorContains(t, device.ItemErr(err, i), "failed its check", exponents)
				assert.Empty(t, sigs.At(i))
			}
		}
	})
}
