// Package schnorr makes and verifies batches of BIP-340 signatures, on secp256k1.
//
// A private key is a big-endian number, as in package curve. A public key is the 32 bytes of a point's
// x, and a signature has 64 bytes. A message may have any length, and is signed as it is. Items fail
// with the errors of package curve.
//
// No branch or address depends on a private key or a nonce. Messages of 32 bytes are the fastest to
// sign, since a GPU then does the hashing too.
package schnorr

import (
	"context"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
)

// size is the number of bytes in a coordinate, a scalar and a hash.
const size = 32

// PublicKeys sets out[i] to the public key of privateKeys[i]. A key out of range fails with
// [curve.ErrPrivateKey].
func PublicKeys(ctx context.Context, dev *device.Device, out, privateKeys *device.Batch) error {
	return fromPoints(ctx, dev, out, privateKeys, size, func(room, _, point []byte) { copy(room, point[1:]) })
}

// fromPoints multiplies the generator by each private key on dev. Then it has fill make out[i], of
// `width` bytes, from the key and its uncompressed point.
func fromPoints(ctx context.Context, dev *device.Device, out, privateKeys *device.Batch, width int, fill func(room, private, point []byte)) error {
	points := new(device.Batch)
	defer call.Contents(points).Wipe() // the parity of y is not public
	verdicts := curve.Secp256k1().PublicKeys(ctx, dev, points, privateKeys)
	given := call.Call{Inputs: []call.Input{{Name: "private keys", Batch: privateKeys}}, Refusal: call.Fatal(verdicts)}
	return call.OnHost(ctx, given, out, width, func(i int, room []byte) error {
		if len(points.At(i)) == 0 {
			return device.ItemErr(verdicts, i)
		}
		fill(room, privateKeys.At(i), points.At(i))
		return nil
	})
}
