package device_test

import (
	"bytes"
	"context"
	"crypto"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestHash(t *testing.T) {
	random, messages, digests := testenv.NewRandom(t), testenv.Batch(nil), testenv.Batch([]byte("stale"))
	for _, size := range []int{1 << 20, 1<<20 + 1, 3 << 20} {
		messages.Append(random.Bytes(size))
	}
	for range 5000 {
		messages.Append(random.Bytes(int(random.Uint64() % 200)))
	}
	require.NoError(t, device.Hash(t.Context(), digests, crypto.SHA384, messages.Len(), messages.At))
	require.Equal(t, messages.Len(), digests.Len())
	for i := range messages.Len() {
		want := sha512.Sum384(messages.At(i))
		require.Equal(t, want[:], digests.At(i), i)
	}
	require.NoError(t, device.Hash(t.Context(), digests, crypto.SHA256, 0, messages.At))
	assert.Zero(t, digests.Len())
}

func TestTheMessagesMayLieInTheOutput(t *testing.T) {
	const n = 1 << 15
	level := new(device.Batch)
	level.Append(testenv.NewRandom(t).Bytes(2 * n * sha256.Size))
	before := bytes.Clone(level.Bytes())
	pairs := device.Wrap(level.Bytes(), 2*sha256.Size)
	backwards := func(i int) []byte { return pairs.At(n - 1 - i) }
	require.NoError(t, device.Hash(t.Context(), level, crypto.SHA256, n, backwards))
	assert.Equal(t, sha256.Sum256(before[:2*sha256.Size]), [sha256.Size]byte(level.At(n-1)))
}

func TestAFailedHashLeavesNoDigests(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	digests, empty := new(device.Batch), func(int) []byte { return nil }
	for cause, hash := range map[string]func() error{
		"not imported": func() error { return device.Hash(t.Context(), digests, 0, 1, empty) },
		"-1 messages":  func() error { return device.Hash(t.Context(), digests, crypto.SHA256, -1, empty) },
		"is nil":       func() error { return device.Hash(t.Context(), digests, crypto.SHA256, 1, nil) },
		"batch of 1":   func() error { return device.Hash(t.Context(), digests, crypto.SHA256, 2, digests.At) },
		"canceled": func() error {
			return device.Hash(ctx, digests, crypto.SHA256, 100, func(int) []byte { cancel(); return nil })
		},
	} {
		digests.Append([]byte("stale"))
		assert.ErrorContains(t, hash(), cause)
		assert.Zero(t, digests.Len(), cause)
	}
	assert.Error(t, device.Hash(t.Context(), nil, crypto.SHA256, 1, empty))
}

func TestBuildingAndHashingAllocateNothingForAnItem(t *testing.T) {
	const n = 100_000
	item, digests := make([]byte, sha256.Size), new(device.Batch)
	assert.Less(t, testing.AllocsPerRun(1, func() {
		var messages device.Batch
		messages.Grow(n, n*len(item))
		for i := range n {
			messages.Append(item[:len(item)-i/(n/2)]) // of two lengths
		}
	}), 8.0)
	assert.Less(t, testing.AllocsPerRun(1, func() {
		assert.NoError(t, device.Hash(t.Context(), digests, crypto.SHA256, n, func(int) []byte { return item }))
	}), n/100.0)
}

func TestGrowKeepsTheItems(t *testing.T) {
	data := []byte("abcd....")
	for _, b := range []*device.Batch{testenv.Batch([]byte("ab"), []byte("cd")), device.Wrap(data[:4], 2), device.Repeat(data[:1], 4)} {
		want := string(b.Bytes()) + "efg"
		b.Grow(-1, -1)
		b.Grow(2, 3)
		first := &b.At(0)[0]
		b.Append([]byte("e"))
		b.Append([]byte("fg"))
		assert.Equal(t, want, string(b.Bytes()))
		assert.Equal(t, "fg", string(b.At(b.Len()-1)))
		assert.Same(t, first, &b.At(0)[0])
	}
	assert.Equal(t, "abcd....", string(data))
}

// spyHash is SHA-256, and keeps the latest digest's memory.
type spyHash struct {
	hash.Hash
	latest *[]byte
}

func (s spyHash) Sum(dst []byte) []byte {
	*s.latest = s.Hash.Sum(dst)
	return *s.latest
}

func TestACancelledHashOverwritesItsDigests(t *testing.T) {
	var digest []byte
	crypto.RegisterHash(crypto.BLAKE2s_256, func() hash.Hash { return spyHash{sha256.New(), &digest} })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := device.Hash(ctx, new(device.Batch), crypto.BLAKE2s_256, 1, func(int) []byte { cancel(); return nil })
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, make([]byte, sha256.Size), digest)
}
