package call

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math"

	"github.com/pkgpu/pkgpu/device"
)

// DrawKeyPairs fills privateKeys with n strings of `size` bytes from crypto/rand, and then has derive
// make key pairs of them, which no such string may fail. After any error both batches are empty.
func DrawKeyPairs(ctx context.Context, dev *device.Device, privateKeys, publicKeys *device.Batch, n, size int, derive func() error) error {
	const mostKeys = math.MaxInt / 256 // so that the size of no batch overflows
	refusal := cmp.Or(Handle(dev).Check(), context.Cause(ctx))
	if refusal == nil && privateKeys != nil && (n < 0 || n > mostKeys || privateKeys == publicKeys) {
		refusal = fmt.Errorf("cannot generate %d keys: the count is out of range, or the two outputs are one batch", n)
	}
	counted := Call{Inputs: []Input{{Name: "keys", Batch: device.Repeat(nil, n)}}, Refusal: refusal}
	err := OnHost(counted, privateKeys, size, func(_ int, key []byte) error {
		_, _ = rand.Read(key)
		return nil
	})
	if err != nil {
		return Refuse(publicKeys, err)
	}
	if err := derive(); err != nil {
		Contents(privateKeys).Wipe()
		return Refuse(publicKeys, cmp.Or(Fatal(err), device.ErrFault))
	}
	return nil
}
