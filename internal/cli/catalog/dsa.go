package catalog

import (
	"context"
	"crypto"
	stddsa "crypto/dsa" //nolint:staticcheck // the oracle for package dsa
	"crypto/rand"
	"encoding/asn1"
	"math/big"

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
		{pattern: dsaPrefix + "sign(-der|-deterministic)?", prepare: dsaSign},
		{pattern: dsaPrefix + "verify(-der)?", prepare: dsaVerify},
		{pattern: `dsa-(?P<bits>2048)-sign-q224`, prepare: dsaSign},
		{pattern: `dsa-(?P<bits>2048)-verify-q224`, prepare: dsaVerify},
		{pattern: dsaPrefix + "verify-mixed", prepare: dsaVerifyMixed},
	},
}

var (
	// dsaSizes has, for each length of p in FIPS 186-4, section 4.2, the longest q.
	dsaSizes = map[int]stddsa.ParameterSizes{1024: stddsa.L1024N160, 2048: stddsa.L2048N256, 3072: stddsa.L3072N256}
	dsaKeys  keyCache[*stddsa.PrivateKey]
)

// dsaKey returns the process's key of the request's sizes.
func dsaKey(r request) (*stddsa.PrivateKey, error) {
	sizes := dsaSizes[r.bits]
	if r.has("q224") {
		sizes = stddsa.L2048N224
	}
	return dsaKeys.get(int(sizes), func(int) (*stddsa.PrivateKey, error) {
		key := new(stddsa.PrivateKey)
		if err := stddsa.GenerateParameters(&key.Parameters, rand.Reader, sizes); err != nil {
			return nil, err
		}
		return key, stddsa.GenerateKey(key, rand.Reader)
	})
}

// dsaSign signs digests as long as q.
func dsaSign(_ context.Context, r request) (*Workload, error) {
	private, err := dsaKey(r)
	if err != nil {
		return nil, err
	}
	return dsaSigning(private, new(device.Batch), RandomBatch(r.items, private.Q.BitLen()/8), dsaOptionsOf(r)), nil
}

// dsaOptionsOf returns the options that the end of a name asks for. Go has no deterministic nonces, so it
// only verifies such signatures, and is timed on random ones.
func dsaOptionsOf(r request) *dsa.Options {
	switch {
	case r.lastWord() != "deterministic":
		return &dsa.Options{P1363: r.lastWord() != "der"}
	case dsaSizes[r.bits] == stddsa.L1024N160:
		return &dsa.Options{P1363: true, Deterministic: true, Hash: crypto.SHA1}
	}
	return &dsa.Options{P1363: true, Deterministic: true, Hash: crypto.SHA256}
}

func dsaSigning(private *stddsa.PrivateKey, sigs, digests *device.Batch, options *dsa.Options) *Workload {
	return &Workload{
		Run: WithKey(
			func(dev *device.Device) (*dsa.Key, error) { return dsa.NewKey(dev, private) },
			func(ctx context.Context, key *dsa.Key) error { return key.SignBatch(ctx, sigs, digests, options) }),
		Check: func(i int) error {
			var sig struct{ R, S *big.Int }
			if options.P1363 {
				sig.R, sig.S = splitP1363(sigs.At(i))
			} else if _, err := asn1.Unmarshal(sigs.At(i), &sig); err != nil {
				return err
			}
			return agree(stddsa.Verify(&private.PublicKey, digests.At(i), sig.R, sig.S))
		},
		Go: func(i int) { _, _, _ = stddsa.Sign(rand.Reader, private, digests.At(i)) },
	}
}

func dsaVerify(ctx context.Context, r request) (*Workload, error) {
	private, err := dsaKey(r)
	if err != nil {
		return nil, err
	}
	public, options := []*stddsa.PublicKey{&private.PublicKey}, dsaOptionsOf(r)
	sigs, digests := new(device.Batch), RandomBatch(r.items, private.Q.BitLen()/8)
	return verifying(ctx, r, dsaSigning(private, sigs, digests, options), func(ctx context.Context, dev *device.Device) error {
		return dsa.Verify(ctx, dev, public, digests, sigs, options)
	})
}

// dsaVerifyMixed has a few keys of one group, which take turns.
func dsaVerifyMixed(ctx context.Context, r request) (*Workload, error) {
	const mostKeys = 16
	group, err := dsaKey(r)
	if err != nil {
		return nil, err
	}
	type signer struct {
		private       stddsa.PrivateKey
		digests, sigs *device.Batch
		signing       *Workload
	}
	signers, options := make([]signer, min(r.items, mostKeys)), dsaOptionsOf(r)
	for k := range signers {
		s := &signers[k]
		s.private.Parameters = group.Parameters
		s.digests, s.sigs = RandomBatch(r.items/len(signers)+1, group.Q.BitLen()/8), new(device.Batch)
		s.signing = dsaSigning(&s.private, s.sigs, s.digests, options)
		if err := stddsa.GenerateKey(&s.private, rand.Reader); err != nil {
			return nil, err
		}
		if err := s.signing.Run(ctx, r.dev); err != nil {
			return nil, err
		}
	}
	public, digests, sigs := make([]*stddsa.PublicKey, r.items), new(device.Batch), new(device.Batch)
	for i := range public {
		s, turn := &signers[i%len(signers)], i/len(signers)
		public[i] = &s.private.PublicKey
		digests.Append(s.digests.At(turn))
		sigs.Append(s.sigs.At(turn))
	}
	check := func(i int) error { return signers[i%len(signers)].signing.Check(i / len(signers)) }
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			return dsa.Verify(ctx, dev, public, digests, sigs, options)
		},
		Check: check,
		Go:    func(i int) { _ = check(i) },
	}, nil
}

// splitP1363 reads a DSA or ECDSA signature r ‖ s.
func splitP1363(sig []byte) (r, s *big.Int) {
	return integer(sig[:len(sig)/2]), integer(sig[len(sig)/2:])
}
