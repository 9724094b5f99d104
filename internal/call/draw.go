package call

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/random"
)

// KeyPairs is what a scheme's GenerateKeys was given, and how it draws a private key.
type KeyPairs struct {
	Device          *device.Device
	Private, Public *device.Batch
	Refusal         error // as in [Call]
	Size            int   // of a private key
	// Draw fills a private key. By default any bytes from crypto/rand are one.
	Draw func(key []byte)
}

// Generate draws n private keys, and then has derive make pairs of them, which none may fail. After any
// error both batches are empty.
func (k KeyPairs) Generate(ctx context.Context, n int, derive func() error) error {
	const mostKeys = math.MaxInt / 256 // so that the size of no batch overflows
	refusal := cmp.Or(k.Refusal, Handle(k.Device).Check(), context.Cause(ctx))
	if refusal == nil && k.Private != nil && (n < 0 || n > mostKeys || k.Private == k.Public) {
		refusal = fmt.Errorf("cannot generate %d keys: the count is out of range, or the two outputs are one batch", n)
	}
	if k.Draw == nil {
		k.Draw = random.Read
	}
	counted := Call{Inputs: []Input{{Name: "keys", Batch: device.Repeat(nil, n)}}, Refusal: refusal}
	err := OnHost(ctx, counted, k.Private, k.Size, func(_ int, key []byte) error {
		k.Draw(key)
		return nil
	})
	if err != nil {
		return Refuse(k.Public, err)
	}
	if err := derive(); err != nil {
		clear(k.Private.Bytes()) // Wipe would take long on a large batch that is used again
		k.Private.Reset()
		return Refuse(k.Public, cmp.Or(Fatal(err), device.ErrFault))
	}
	return nil
}
