package engine_test

import (
	"context"
	"crypto"
	stdrsa "crypto/rsa"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/rsa"
)

// rsaVerdictsOnTheHost has a hash that no kernel judges.
func (s *suite) rsaVerdictsOnTheHost() []operation {
	digests, opts := s.numbers(48), &stdrsa.PSSOptions{Hash: crypto.SHA3_384}
	sigs := s.spoilt(s.made(func(ctx context.Context, out *device.Batch) error {
		return s.cpu.rsa.SignBatch(ctx, out, digests, opts)
	}))
	return []operation{{name: "rsa-verify-pss-on-the-host", public: true, run: func(ctx context.Context, on *bound, _ *device.Batch) error {
		return rsa.Verify(ctx, on.dev, []*stdrsa.PublicKey{&s.rsa.PublicKey}, digests, sigs, opts)
	}}}
}
