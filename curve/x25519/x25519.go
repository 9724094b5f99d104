// Package x25519 does batches of X25519, the Diffie-Hellman function of RFC 7748.
//
// Private keys, public keys and shared secrets have 32 bytes each, as in the RFC and in crypto/ecdh,
// and an item has the result that crypto/ecdh gives. Any 32 bytes are a private key. A public key's
// top bit is ignored, and the rest is reduced.
//
// No branch or address depends on a private key.
package x25519

import (
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/curve25519"
	"github.com/pkgpu/pkgpu/internal/call"
)

// The ways in which an item can fail.
var (
	ErrPrivateKey = errors.New("the private key does not have 32 bytes")
	ErrPublicKey  = errors.New("the public key does not have 32 bytes")
	ErrLowOrder   = errors.New("the public key has a low order, so the shared secret would be all zeros")
)

const size = curve25519.Size

// ECDH sets out[i] to the secret that privateKeys[i] shares with the public key peers[i]. Pass it
// through a key derivation function before use.
func ECDH(ctx context.Context, dev *device.Device, out, privateKeys, peers *device.Batch) error {
	inputs := []call.Input{{Name: "private keys", Batch: privateKeys}, {Name: "public keys", Batch: peers}}
	return call.Run(ctx, call.Call{Device: dev, Inputs: inputs}, out, func(int) call.Operation[shape] {
		return &operation{keys: call.Contents(privateKeys), peers: call.Contents(peers)}
	})
}

// PublicKeys sets out[i] to the public key of privateKeys[i].
func PublicKeys(ctx context.Context, dev *device.Device, out, privateKeys *device.Batch) error {
	inputs := []call.Input{{Name: "private keys", Batch: privateKeys}}
	return call.Run(ctx, call.Call{Device: dev, Inputs: inputs}, out, func(int) call.Operation[shape] {
		return &operation{shape: shape{basePoint: true}, keys: call.Contents(privateKeys)}
	})
}

// GenerateKeys fills the two batches with n key pairs, drawn from crypto/rand. After any error
// both are empty.
func GenerateKeys(ctx context.Context, dev *device.Device, privateKeys, publicKeys *device.Batch, n int) error {
	pairs := call.KeyPairs{Device: dev, Private: privateKeys, Public: publicKeys, Size: size}
	return pairs.Generate(ctx, n, func() error {
		return PublicKeys(ctx, dev, publicKeys, privateKeys)
	})
}
