package catalog

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// longMessage is the length of the messages of a name with -long.
const longMessage = 1024

// RandomBatch returns n random items of width bytes.
func RandomBatch(n, width int) *device.Batch {
	const bytesPerBlock = 1 << 20 // enough to be worth a goroutine
	data := make([]byte, n*width)
	parallel.Blocks(len(data), bytesPerBlock, func(lo, hi int) { _, _ = rand.Read(data[lo:hi]) })
	return device.Wrap(data, width)
}

// keyCache holds one key of each size, since RSA and DSA keys take seconds to generate.
type keyCache[K any] struct {
	mu   sync.Mutex
	keys map[int]K
}

func (c *keyCache[K]) get(bits int, generate func(bits int) (K, error)) (K, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if key, ok := c.keys[bits]; ok {
		return key, nil
	}
	key, err := generate(bits)
	if err != nil {
		return key, err
	}
	if c.keys == nil {
		c.keys = map[int]K{}
	}
	c.keys[bits] = key
	return key, nil
}

// WithKey returns a function that calls use with a key that is bound to the device. It binds the
// key again only when the device changes, so that repeated runs do not time the binding.
func WithKey[K any](bind func(*device.Device) (K, error), use func(context.Context, K) error) RunFunc {
	var boundTo *device.Device
	var key K
	return func(ctx context.Context, dev *device.Device) error {
		if dev != boundTo {
			bound, err := bind(dev)
			if err != nil {
				return err
			}
			boundTo, key = dev, bound
		}
		return use(ctx, key)
	}
}
