package call

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
)

func TestACancelledDrawStopsAndLeavesNoKey(t *testing.T) {
	const n = 1 << 20
	dev, err := device.Open(t.Context(), &device.Options{Kind: device.CPU})
	require.NoError(t, err)
	defer func() { _ = dev.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	var drawn atomic.Int64
	var first atomic.Pointer[byte]
	pairs := KeyPairs{Device: dev, Private: new(device.Batch), Public: new(device.Batch), Size: 1, Draw: func(key []byte) {
		key[0] = 1
		first.CompareAndSwap(nil, &key[0])
		drawn.Add(1)
		cancel()
	}}
	err = pairs.Generate(ctx, n, func() error { panic("derived") })
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, drawn.Load(), int64(n/4))
	assert.Zero(t, pairs.Private.Len())
	assert.Zero(t, *first.Load())
}
