package device

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"hash"
	"runtime"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
)

// Hash sets digests[i] to the hash of message(i), for each i below n. It works on all cores, and
// allocates once for all digests, in new memory. After an error digests is empty.
//
// The function message may be the method At of a batch, also of digests. It is called from many goroutines at
// once, and what it returns is only read.
func Hash(ctx context.Context, digests *Batch, h crypto.Hash, n int, message func(i int) []byte) error {
	if digests == nil {
		return errors.New("the output batch is nil")
	}
	hashed, err := hashAll(ctx, h, n, message)
	if err != nil {
		digests.Reset()
		return batch.OfWholeCall(err)
	}
	*digests.inside() = hashed
	return nil
}

// hashAll takes new memory, since the messages may lie in the output's, as in a Merkle tree.
func hashAll(ctx context.Context, h crypto.Hash, n int, message func(i int) []byte) (none batch.Batch, err error) {
	switch {
	case !h.Available():
		return none, fmt.Errorf("crypto.Hash(%d) is unknown, or its package is not imported", h)
	case n < 0 || n > mostMessages:
		return none, fmt.Errorf("%d messages cannot be hashed", n)
	case message == nil:
		return none, errors.New("the function for the messages is nil")
	}

	results := batch.NewResults(nil, n, h.Size())
	grain := min(max(n/(8*runtime.GOMAXPROCS(0)), 1), 1024) // so that the cores end together
	err = parallel.Catch(func() error {
		parallel.BlocksWithin(ctx, n, grain, func(lo, hi int) {
			hasher := h.New()
			for i := lo; i < hi && ctx.Err() == nil; i++ {
				hashInto(ctx, results.Room(i), hasher, message(i))
			}
		})
		return context.Cause(ctx)
	})
	if err != nil {
		return results.Discard(), err
	}
	return results.Pack(), nil
}

const mostMessages = 1<<31 - 1

// hashInto fills digest, unless ctx ends.
func hashInto(ctx context.Context, digest []byte, hasher hash.Hash, message []byte) {
	const piece = 1 << 20
	hasher.Reset()
	for ; len(message) > piece && ctx.Err() == nil; message = message[piece:] {
		hasher.Write(message[:piece])
	}
	hasher.Write(message[:min(len(message), piece)])
	hasher.Sum(digest[:0])
}
