package mutation

import (
	"context"
	"crypto"
	stdrsa "crypto/rsa"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// rsaKeysOfOneClass returns keys of several lengths, whose size class is 1536 bits.
func rsaKeysOfOneClass(r random) (keys []*stdrsa.PrivateKey) {
	const exponent = 65537
	prime := func(bits int) *big.Int {
		p := r.Exact(bits)
		for p.SetBit(p, bits-2, 1); !p.ProbablyPrime(0); {
			p = testenv.Int(p, 2)
		}
		return p
	}
	for _, bits := range []int{513, 514, 520, 529, 540, 1024} {
		p, q := prime(bits), prime(512)
		d := new(big.Int).ModInverse(big.NewInt(exponent), new(big.Int).Mul(testenv.Int(p, -1), testenv.Int(q, -1)))
		key := &stdrsa.PrivateKey{PublicKey: stdrsa.PublicKey{N: new(big.Int).Mul(p, q), E: exponent}, D: d, Primes: []*big.Int{p, q}}
		key.Precompute()
		keys = append(keys, key)
	}
	return keys
}

// rsaVerify signs item i with some options, and verifies all with others. Every second signature is
// that of an encoding with one wrong bit, often near either end.
func rsaVerify(signing func(i int) crypto.SignerOpts, verifying crypto.SignerOpts) func(items int) operation {
	return func(items int) operation {
		r := newRandom("rsa verdicts")
		privates := rsaKeysOfOneClass(r)
		var keys []*stdrsa.PublicKey
		var digests, sigs column
		for i := range items {
			key, digest := privates[i/2%len(privates)], r.Bytes(verifying.HashFunc().Size())
			sig, bits := new(big.Int).SetBytes(must(key.Sign(r, digest, signing(i)))), key.N.BitLen()
			if i%2 == 1 {
				em, bit := sig.Exp(sig, big.NewInt(int64(key.E)), key.N), []int{r.intN(bits), r.intN(bits), r.intN(8), bits - 1 - r.intN(3)}[r.intN(4)]
				sig.Exp(em.SetBit(em, bit, em.Bit(bit)^1), key.D, key.N)
			}
			keys, digests = append(keys, &key.PublicKey), append(digests, digest)
			sigs.add(sig, bits)
		}
		return func(ctx context.Context, dev *device.Device, _ *device.Batch, n int) error {
			return rsa.Verify(ctx, dev, keys[:n], digests.first(n), sigs.first(n), verifying)
		}
	}
}

func salted(hash crypto.Hash, length int) crypto.SignerOpts {
	return &stdrsa.PSSOptions{Hash: hash, SaltLength: length}
}
