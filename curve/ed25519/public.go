package ed25519

import (
	"context"
	"crypto/ed25519"
	"crypto/subtle"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// publicShape is the one kind of derivation of public keys.
type publicShape struct{}

func (publicShape) Name() string { return "Ed25519 public keys" }

func (publicShape) Variants(_ program.Target, method string) ([]program.Variant, error) {
	return curve25519.Variants(method, program.Window)
}

// publicOperation is a call of RFC 8032, section 5.1.5.
type publicOperation struct {
	key func(i int) []byte // a seed, or a whole private key
}

// derivePublicKeys takes each item's key from a function, which reads the batch `within`.
func derivePublicKeys(ctx context.Context, dev *device.Device, out, within *device.Batch, key func(i int) []byte) error {
	given := call.Call{Device: dev, Inputs: []call.Input{{Name: "private keys", Batch: within}}}
	return call.Run(ctx, given, out, func(int) call.Operation[publicShape] { return publicOperation{key} })
}

func (publicOperation) Alike() bool { return true }

func (publicOperation) Shape(int) (publicShape, error) { return publicShape{}, nil }

func (publicOperation) Room(int) int { return size }

func (o publicOperation) Check(i int) error {
	if length := len(o.key(i)); length != ed25519.SeedSize && length != ed25519.PrivateKeySize {
		return ErrPrivateKey
	}
	return nil
}

func (o publicOperation) seed(i int) []byte { return o.key(i)[:size] }

// release passes a derived key, unless item i came with another.
func (o publicOperation) release(i int, derived []byte) (int, error) {
	if given := o.key(i)[size:]; len(given) > 0 && subtle.ConstantTimeCompare(given, derived) != 1 {
		return 0, ErrPrivateKey
	}
	return size, nil
}

func (o publicOperation) Program(_ publicShape, _ batch.Items, v program.Variant) *program.Program {
	b := curve25519.NewBuilder(v.Target)
	b.Output = expandOnDevice(b, b.Strings(size, o.seed))[0].derivePublic(b)
	b.Take = func(i int, output, room []byte) (int, error) {
		curve25519.Reverse(room, output)
		return o.release(i, room)
	}
	return b.Program
}

func (o publicOperation) CPU(_ context.Context, i int, room []byte) (int, error) {
	var k secret
	defer k.wipe()
	k.expand(o.seed(i))
	copy(room, k.derivePublic())
	return o.release(i, room)
}
