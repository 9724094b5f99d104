package catalog

import (
	"context"
	"crypto"
	stddsa "crypto/dsa" //nolint:staticcheck // the oracle for package dsa
	"crypto/rand"
	"math/big"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/dsa"
)

const dsaPrefix = `dsa-(?P<bits>\d{4})-`

var dsaScheme = scheme{
	allowsBits: func(bits int) bool {
		_, ok := dsaSizes[bits]
		return ok
	},
	entries: []entry{
		{pattern: dsaPrefix + "sign(-deterministic)?", prepare: dsaSign},
		{pattern: dsaPrefix + "verify", prepare: dsaVerify},
	},
}

var (
	// dsaSizes has, for each length of p in FIPS 186-4, section 4.2, the longest q.
	dsaSizes   = map[int]stddsa.ParameterSizes{1024: stddsa.L1024N160, 2048: stddsa.L2048N256, 3072: stddsa.L3072N256}
	dsaKeys    keyCache[*stddsa.PrivateKey]
	dsaOptions = &dsa.Options{P1363: true}
)

func generateDSAKey(bits int) (*stddsa.PrivateKey, error) {
	key := new(stddsa.PrivateKey)
	if err := stddsa.GenerateParameters(&key.Parameters, rand.Reader, dsaSizes[bits]); err != nil {
		return nil, err
	}
	return key, stddsa.GenerateKey(key, rand.Reader)
}

// dsaSign signs digests as long as q.
func dsaSign(_ context.Context, r request) (*Workload, error) {
	private, err := dsaKeys.get(r.bits, generateDSAKey)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(r.name, "-deterministic") { // which Go lacks, so it is timed on random nonces
		options := &dsa.Options{P1363: true, Deterministic: true, Hash: crypto.SHA1}
		if private.Q.BitLen() == 8*crypto.SHA256.Size() {
			options.Hash = crypto.SHA256
		}
		return dsaSigning(private, new(device.Batch), RandomBatch(r.items, options.Hash.Size()), options), nil
	}
	return dsaSigning(private, new(device.Batch), RandomBatch(r.items, private.Q.BitLen()/8), dsaOptions), nil
}

func dsaSigning(private *stddsa.PrivateKey, sigs, digests *device.Batch, options *dsa.Options) *Workload {
	return &Workload{
		Run: WithKey(
			func(dev *device.Device) (*dsa.Key, error) { return dsa.NewKey(dev, private) },
			func(ctx context.Context, key *dsa.Key) error { return key.SignBatch(ctx, sigs, digests, options) }),
		Check: func(i int) error {
			r, s := splitP1363(sigs.At(i))
			return agree(stddsa.Verify(&private.PublicKey, digests.At(i), r, s))
		},
		Go: func(i int) { _, _, _ = stddsa.Sign(rand.Reader, private, digests.At(i)) },
	}
}

func dsaVerify(ctx context.Context, r request) (*Workload, error) {
	private, err := dsaKeys.get(r.bits, generateDSAKey)
	if err != nil {
		return nil, err
	}
	public := []*stddsa.PublicKey{&private.PublicKey}
	sigs, digests := new(device.Batch), RandomBatch(r.items, private.Q.BitLen()/8)
	return verifying(ctx, r, dsaSigning(private, sigs, digests, dsaOptions), func(ctx context.Context, dev *device.Device) error {
		return dsa.Verify(ctx, dev, public, digests, sigs, dsaOptions)
	})
}

// splitP1363 reads a DSA or ECDSA signature r ‖ s.
func splitP1363(sig []byte) (r, s *big.Int) {
	return integer(sig[:len(sig)/2]), integer(sig[len(sig)/2:])
}
