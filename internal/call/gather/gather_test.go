package gather

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/run/batch"
)

func TestCallersShareBatchesAndGetTheirOwnResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 2000
		var q Queue[byte]
		var batches atomic.Int32
		var group sync.WaitGroup
		busy, unlucky := make(chan struct{}), errors.New("unlucky")
		for i := range callers {
			key, item := byte(i%2), []byte{byte(i), byte(i >> 8)}
			group.Go(func() {
				out, err := q.Do(key, item, func(out, in *batch.Batch) error {
					<-busy
					batches.Add(1)
					results := batch.NewResults(nil, in.Len(), 3)
					for k := range in.Len() {
						if copy(results.Slot(k), append([]byte{key}, in.At(k)...)); in.At(k)[0] == 13 {
							results.Fail(k, unlucky)
						}
					}
					return results.Finish(out, nil)
				})
				if item[0] == 13 {
					assert.Equal(t, unlucky, err)
				} else {
					assert.Equal(t, append([]byte{key}, item...), out)
				}
			})
		}
		synctest.Wait()
		close(busy)
		group.Wait()
		assert.LessOrEqual(t, int(batches.Load()), max(2, runtime.GOMAXPROCS(0))+2)
	})
}
