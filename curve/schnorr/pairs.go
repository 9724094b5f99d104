package schnorr

import (
	"context"
	"crypto/subtle"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// scalar is a number modulo the order n. Its methods that are used here take constant time, and
// allocate nothing.
type scalar = secp256k1.ModNScalar

// negateIfOdd sets k = n - k if y is odd. For k·G = (x, y), that gives the scalar of the point with
// the same x and an even y. k has 32 bytes, and y may be cut to its last.
func negateIfOdd(k, y []byte) {
	var number scalar
	var negated [size]byte
	defer number.Zero()
	defer clear(negated[:])
	number.SetBytes((*[size]byte)(k))
	number.Negate().PutBytes(&negated)
	subtle.ConstantTimeCopy(int(y[len(y)-1]&1), k, negated[:])
}

// A pair is d ‖ x, where d·G = (x, y) has an even y: what signing makes of a private key before it
// looks at the message.
const pairSize = 2 * size

// setPair fills a pair from a private key in range, and its uncompressed point.
func setPair(pair, private, point []byte) {
	program.Align(pair[:size], private)
	negateIfOdd(pair[:size], point)
	copy(pair[size:], point[1:])
}

// keyPairs holds each item's pair.
type keyPairs struct {
	*batch.Batch
	verdicts error // say why a pair is empty
}

// newKeyPairs multiplies the private keys on dev, but a shared one only once. It returns a function
// that wipes the pairs.
func newKeyPairs(ctx context.Context, dev *device.Device, privateKeys *device.Batch) (_ keyPairs, wipe func(), _ error) {
	distinct, shared := privateKeys, call.Contents(privateKeys).Shared()
	if shared {
		distinct = device.Repeat(privateKeys.At(0), 1)
	}
	pairs := new(device.Batch)
	verdicts := fromPoints(progress.Uncounted(progress.With(ctx, nil)), dev, pairs, distinct, pairSize, setPair)
	wipe = call.Contents(pairs).Wipe
	if err := call.Fatal(verdicts); err != nil {
		return keyPairs{}, wipe, err
	}
	if shared {
		return sharedPair(pairs.At(0), privateKeys.Len(), device.ItemErr(verdicts, 0)), wipe, nil
	}
	return keyPairs{call.Contents(pairs), verdicts}, wipe, nil
}

// sharedPair gives n items one pair, or one failure.
func sharedPair(pair []byte, n int, failure error) keyPairs {
	return keyPairs{call.Contents(device.Repeat(pair, n)), failure}
}

func (k keyPairs) check(i int) error {
	if len(k.At(i)) == 0 {
		return device.ItemErr(k.verdicts, i)
	}
	return nil
}

func (k keyPairs) private(i int) []byte { return k.At(i)[:size] }

// public is empty if the item has no pair.
func (k keyPairs) public(i int) []byte {
	pair := k.At(i)
	return pair[len(pair)/2:]
}
