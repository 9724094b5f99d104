package call

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/device"
)

func TestCallersShareBatchesAndGetTheirOwnResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 2000
		var q Gatherer[byte]
		var batches atomic.Int32
		var group sync.WaitGroup
		busy, unlucky := make(chan struct{}), errors.New("unlucky")
		for i := range callers {
			key, item := byte(i%2), []byte{byte(i), byte(i >> 8)}
			group.Go(func() {
				out, err := q.Do(key, item, func(out, in *device.Batch) error {
					<-busy
					batches.Add(1)
					return OnHost(t.Context(), Call{Inputs: []Input{{Batch: in}}}, out, 3, func(k int, room []byte) error {
						if in.At(k)[0] == 13 {
							return unlucky
						}
						copy(room, append([]byte{key}, in.At(k)...))
						return nil
					})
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

func TestAPanicFailsEveryCallerOfItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Gatherer[byte]
		var group sync.WaitGroup
		busy := make(chan struct{})
		for range 4 * runtime.GOMAXPROCS(0) {
			group.Go(func() {
				_, err := q.Do(0, nil, func(_, _ *device.Batch) error { <-busy; panic("in a batch") })
				assert.ErrorContains(t, err, "in a batch")
			})
		}
		synctest.Wait()
		close(busy)
		group.Wait()
	})
}
