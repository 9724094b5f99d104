package rsa

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// claims are items to verify. Their signatures are those of any chosen number, right or wrong.
type claims struct {
	keys          []*rsa.PublicKey
	digests, sigs device.Batch
}

// add signs em, by the CRT, unless it is not below the modulus.
func (c *claims) add(key *rsa.PrivateKey, em *big.Int, digest []byte) {
	if em.Cmp(key.N) >= 0 {
		return
	}
	p, q := key.Primes[0], key.Primes[1]
	half := func(p *big.Int) *big.Int { return new(big.Int).Exp(em, new(big.Int).Mod(key.D, Int(p, -1)), p) }
	sig, modQ := half(p), half(q)
	sig.Sub(sig, modQ).Mul(sig, new(big.Int).ModInverse(q, p)).Mod(sig, p).Mul(sig, q).Add(sig, modQ)
	c.keys = append(c.keys, &key.PublicKey)
	c.digests.Append(digest)
	c.sigs.Append(sig.FillBytes(make([]byte, key.Size())))
}

// addFlipped adds em, and then em with each of some bits changed.
func (c *claims) addFlipped(key *rsa.PrivateKey, em *big.Int, digest []byte, bits ...int) {
	c.add(key, em, digest)
	for _, bit := range bits {
		c.add(key, new(big.Int).SetBit(em, bit, em.Bit(bit)^1), digest)
	}
}

// requireGoVerdicts requires crypto/rsa's verdict on every item, and returns how many are valid.
func (c *claims) requireGoVerdicts(t *testing.T, dev *device.Device, opts crypto.SignerOpts) (valid int) {
	t.Helper()
	err := Verify(t.Context(), dev, c.keys, &c.digests, &c.sigs, opts)
	for i, key := range c.keys {
		var want error
		if pss, ok := opts.(*rsa.PSSOptions); ok {
			want = rsa.VerifyPSS(key, pss.Hash, c.digests.At(i), c.sigs.At(i), pss)
		} else {
			want = rsa.VerifyPKCS1v15(key, opts.HashFunc(), c.digests.At(i), c.sigs.At(i))
		}
		require.Equal(t, want, device.ItemErr(err, i), "item %d, of %d bits, with %+v", i, key.N.BitLen(), opts)
		if want == nil {
			valid++
		}
	}
	return valid
}

// recovered returns the number that a signature by crypto/rsa stands for.
func recovered(t *testing.T, key *rsa.PrivateKey, digest []byte, opts crypto.SignerOpts) *big.Int {
	sig, err := key.Sign(NewRandom(t), digest, opts)
	require.NoError(t, err)
	return new(big.Int).Exp(new(big.Int).SetBytes(sig), big.NewInt(int64(key.E)), key.N)
}

// kernelHashes are those with which a kernel matches PSS.
var kernelHashes = []crypto.Hash{crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512}

// pssEncoded is EMSA-PSS, with any bytes between DB's zeros and its salt.
func pssEncoded(key *rsa.PrivateKey, hash crypto.Hash, digest, separator, salt []byte) *big.Int {
	sum := func(parts ...[]byte) []byte {
		h := hash.New()
		h.Write(slices.Concat(parts...))
		return h.Sum(nil)
	}
	emBits := key.N.BitLen() - 1
	h := sum(make([]byte, 8), digest, salt)
	db := slices.Concat(make([]byte, (emBits+7)/8-len(h)-1-len(separator)-len(salt)), separator, salt)
	for i := range db {
		db[i] ^= sum(h, binary.BigEndian.AppendUint32(nil, uint32(i/len(h))))[i%len(h)]
	}
	em := new(big.Int).SetBytes(slices.Concat(db, h, []byte{0xbc}))
	return em.Mod(em, Power(emBits, 0))
}

// keysOfEveryLength end at each bit of a byte and at each byte of a word, and have one size class.
func keysOfEveryLength(r Random) (keys []*rsa.PrivateKey) {
	two := big.NewInt(2)
	q := newPrime(r, 512, two)
	for _, extra := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 25, 32, 33} {
		keys = append(keys, fromPrimes(newPrime(r, 512+extra, two), q, 65537))
	}
	return keys
}

func TestEveryBitOfAnEncodingCounts(t *testing.T) {
	key := fileKey(t, 1024)
	var bits []int
	for bit := range key.N.BitLen() {
		bits = append(bits, bit)
	}
	for _, opts := range []crypto.SignerOpts{crypto.SHA256, &rsa.PSSOptions{Hash: crypto.SHA256, SaltLength: 32}, &rsa.PSSOptions{Hash: crypto.SHA384, SaltLength: 48}} {
		Each(t, Auto, func(t *testing.T, dev *device.Device) {
			var c claims
			digest := NewRandom(t).Bytes(opts.HashFunc().Size())
			c.addFlipped(key, recovered(t, key, digest, opts), digest, Sample(dev, 150, bits)...)
			assert.Equal(t, 1, c.requireGoVerdicts(t, dev, opts))
		})
	}
}

func TestPKCS1VerdictsWithEveryLengthOfKey(t *testing.T) {
	r := NewRandom(t)
	keys := keysOfEveryLength(r)
	for _, hash := range []crypto.Hash{crypto.MD5SHA1, crypto.SHA1, crypto.SHA224, crypto.SHA512} {
		var c claims
		for _, key := range keys {
			digest, top := r.Bytes(hash.Size()), 8*key.Size()
			em := recovered(t, key, digest, hash)
			c.addFlipped(key, em, digest, 8*hash.Size()-1, 8*hash.Size(), top-17, top-16, top-15, top-8)
			c.add(key, em.Rsh(em, 8*100).Lsh(em, 8*99).Or(em, new(big.Int).Mod(recovered(t, key, digest, hash), Power(8*99, 0))), digest) // one ff less
		}
		Each(t, Auto, func(t *testing.T, dev *device.Device) { assert.Equal(t, len(keys), c.requireGoVerdicts(t, dev, hash)) })
	}
}

func TestPSSVerdictsWithEverySalt(t *testing.T) {
	r, key, one := NewRandom(t), fileKey(t, 1024), []byte{1}
	for _, hash := range kernelHashes {
		longest := key.Size() - hash.Size() - 2
		var c claims
		for length := range longest + 1 {
			digest := r.Bytes(hash.Size())
			c.add(key, pssEncoded(key, hash, digest, one, r.Bytes(length)), digest)
		}
		digest := r.Bytes(hash.Size())
		for _, salt := range [][]byte{nil, make([]byte, 32), bytes.Repeat(one, 32), r.Bytes(32)} {
			for _, separator := range [][]byte{one, nil, {2}, {3}, {0x80}, {1, 0}, {1, 1}, {2, 1}} {
				c.add(key, pssEncoded(key, hash, digest, separator, salt), digest)
			}
		}
		valid := map[int]int{rsa.PSSSaltLengthAuto: longest + 5, 32: 4, 1: 1, 31: 1, 33: 1, longest: 1, longest + 1: 0,
			anyLength: 0, math.MaxInt/2 + 33: 0} // on 64 bits, its low word is 32
		valid[rsa.PSSSaltLengthEqualsHash] = map[crypto.Hash]int{crypto.SHA224: 1, crypto.SHA256: 4, crypto.SHA384: 1, crypto.SHA512: 0}[hash]
		Each(t, Auto, func(t *testing.T, dev *device.Device) {
			for length, want := range valid {
				assert.Equal(t, want, c.requireGoVerdicts(t, dev, &rsa.PSSOptions{Hash: hash, SaltLength: length}), "%v, %d", hash, length)
			}
		})
	}
}

func TestPSSVerdictsWithEveryLengthOfKey(t *testing.T) {
	r := NewRandom(t)
	keys := keysOfEveryLength(r)
	for _, hash := range kernelHashes {
		var c claims
		for _, key := range keys {
			bits := key.N.BitLen()
			for _, length := range []int{0, 32, (bits+6)/8 - hash.Size() - 2} {
				var digest []byte
				em := key.N
				for new(big.Int).SetBit(em, bits-1, 1).Cmp(key.N) >= 0 { // so that it can be signed with its top bit set
					digest = r.Bytes(hash.Size())
					em = pssEncoded(key, hash, digest, []byte{1}, r.Bytes(length))
				}
				c.addFlipped(key, em, digest, bits-1, bits-2, 8+8*hash.Size())
			}
		}
		Each(t, Auto, func(t *testing.T, dev *device.Device) {
			assert.Equal(t, 3*len(keys), c.requireGoVerdicts(t, dev, &rsa.PSSOptions{Hash: hash}), hash)
			assert.Equal(t, len(keys), c.requireGoVerdicts(t, dev, &rsa.PSSOptions{Hash: hash, SaltLength: 32}), hash)
		})
	}
}

// An item that the host has failed runs as zeros, and so with the modulus 0.
func TestAFailedItemWithItsOwnKeyDisturbsNoOther(t *testing.T) {
	key, digest := fileKey(t, 1024), NewRandom(t).Bytes(32)
	for _, opts := range []crypto.SignerOpts{crypto.SHA256, &rsa.PSSOptions{Hash: crypto.SHA256}} {
		var c claims
		for _, sig := range [][]byte{nil, key.N.Bytes()} {
			c.keys = append(c.keys, &rsa.PublicKey{N: key.N, E: key.E})
			c.digests.Append(digest)
			c.sigs.Append(sig)
			c.add(key, recovered(t, key, digest, opts), digest)
		}
		Each(t, Auto, func(t *testing.T, dev *device.Device) { assert.Equal(t, 2, c.requireGoVerdicts(t, dev, opts)) })
	}
}

func TestVerdictsWithLargeKeys(t *testing.T) {
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		for _, bits := range Sample(dev, 1, []int{2048, 3072, 4096, 8192}) {
			key := fileKey(t, bits)
			for _, opts := range []crypto.SignerOpts{crypto.SHA256, &rsa.PSSOptions{Hash: crypto.SHA256}, &rsa.PSSOptions{Hash: crypto.SHA384}} {
				var c claims
				digest := NewRandom(t).Bytes(opts.HashFunc().Size())
				c.addFlipped(key, recovered(t, key, digest, opts), digest, bits-9)
				assert.Equal(t, 1, c.requireGoVerdicts(t, dev, opts))
			}
		}
	})
}

func TestOnlyVerdictsComeBack(t *testing.T) {
	key := fileKey(t, 1024)
	for opts, judged := range map[crypto.SignerOpts]bool{
		crypto.SHA256: true, crypto.MD5SHA1: true, crypto.Hash(0): false,
		&rsa.PSSOptions{Hash: crypto.SHA256}: true, &rsa.PSSOptions{Hash: crypto.SHA384}: true, &rsa.PSSOptions{Hash: crypto.SHA512_256}: false,
		&PSSParameters{Hash: crypto.SHA512, NoSalt: true}: true, &PSSParameters{Hash: crypto.SHA256, MGFHash: crypto.SHA512}: false,
	} {
		var trace engine.Trace
		require.Error(t, Verify(engine.WithTrace(t.Context(), &trace), CPU(t), public(key), Batch(nil), Batch(nil), opts))
		shape := trace.Shapes[0].(publicShape)
		p := shape.Typical().Build(shape.Plain(Target(t)))
		assert.Equal(t, judged, p.Output.Words == 0, opts)
	}
}

func TestExponentsAtTheEndsOfEachClass(t *testing.T) {
	r := NewRandom(t)
	var keys []*rsa.PublicKey
	in, want := Batch(), Batch()
	for _, e := range []int64{3, 17, 255, 257, 65537, math.MaxInt32, math.MaxUint32, math.MaxUint32 + 2, math.MaxInt64} {
		if e <= math.MaxInt {
			x, n := r.Exact(1023), r.Exact(1024)
			keys = append(keys, &rsa.PublicKey{N: n, E: int(e)})
			in.Append(x.Bytes())
			want.Append(x.Exp(x, big.NewInt(e), n).FillBytes(make([]byte, 128)))
		}
	}
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		out := Batch()
		require.NoError(t, RawPublic(t.Context(), dev, keys, out, in))
		assert.Equal(t, want.Bytes(), out.Bytes())
		for i, key := range keys { // and as the one key of a call
			require.NoError(t, RawPublic(t.Context(), dev, []*rsa.PublicKey{key}, out, Batch(in.At(i))))
			assert.Equal(t, want.At(i), out.At(0), key.E)
		}
	})
}

func TestPSSParameters(t *testing.T) {
	private, err := rsa.GenerateKey(nil, 1024)
	require.NoError(t, err)
	public, digests := []*rsa.PublicKey{&private.PublicKey}, Batch(NewRandom(t).Bytes(32))
	Each(t, Auto, func(t *testing.T, dev *device.Device) {
		key, err := NewKey(dev, private)
		require.NoError(t, err)
		const h = crypto.SHA256
		all := []*PSSParameters{{Hash: h, NoSalt: true}, {Hash: h, SaltLength: 1}, {Hash: h, MGFHash: crypto.SHA1, SaltLength: 1}, {Hash: h, MGFHash: crypto.SHA512, NoSalt: true}}
		for _, made := range all {
			sigs := Batch()
			require.NoError(t, key.SignBatch(t.Context(), sigs, digests, made))
			assert.Equal(t, made.MGFHash == 0, rsa.VerifyPSS(public[0], h, digests.At(0), sigs.At(0), nil) == nil)
			assert.NoError(t, Verify(t.Context(), dev, public, digests, sigs, &PSSParameters{Hash: h, MGFHash: made.MGFHash}), "any salt")
			for _, read := range all {
				assert.Equal(t, made == read, Verify(t.Context(), dev, public, digests, sigs, read) == nil, "%+v, %+v", made, read)
			}
		}
		for _, bad := range []*PSSParameters{nil, {Hash: h, NoSalt: true, SaltLength: 1}, {Hash: h, SaltLength: -2}, {Hash: h, MGFHash: crypto.MD4}} {
			assert.Error(t, key.SignBatch(t.Context(), Batch(), digests, bad))
		}
	})
}
