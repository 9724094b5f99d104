package stream

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// endless is a device whose submissions never end, and whose caller cancels as soon as it has to wait.
type endless struct {
	gpu.Device
	submitted int
	cancel    func()
}

func (e *endless) Submit([]gpu.Command) (*gpu.Future, error) {
	e.submitted++
	return new(gpu.Future), nil
}

func (e *endless) Poll() error { return nil }
func (e *endless) Pause()      { e.cancel() }

func TestASubmissionWaitsWhereItCanBeCancelled(t *testing.T) {
	for name, want := range map[string]int{"NVIDIA H200": 2, "llvmpipe (LLVM 23.1.1, 256 bits)": 1} {
		ctx, cancel := context.WithCancel(t.Context())
		device := &endless{cancel: cancel}
		q := NewQueue(Config{GPU: device, Info: gpu.Info{Name: name}, Patience: time.Minute})
		for range want {
			assert.NoError(t, q.submit(ctx, nil, nil), name)
		}
		assert.ErrorIs(t, q.submit(ctx, nil, nil), context.Canceled, name)
		assert.Equal(t, want, device.submitted, name)
	}
}
