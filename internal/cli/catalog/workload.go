package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// RunFunc runs a whole batch on a device.
type RunFunc func(ctx context.Context, dev *device.Device) error

// Workload is a batch of one operation, with its inputs made.
type Workload struct {
	Items int // set by [Op.Prepare]
	Run   RunFunc
	// Check compares item i of the last run with Go's answer.
	Check func(i int) error
	// Go does item i with Go's own packages, to be timed.
	Go func(i int)
}

// checkedItems bounds the time that a check takes: Go is far slower than a GPU on a large batch.
const checkedItems = 16

// CheckSome checks the first item, the last, and some evenly between: all of a small batch.
func (w *Workload) CheckSome() error {
	failures := make([]error, min(w.Items, checkedItems))
	gaps := max(1, len(failures)-1)
	parallel.Each(len(failures), 1, func(k int) {
		i := k * (w.Items - 1) / gaps
		if err := w.Check(i); err != nil {
			failures[k] = fmt.Errorf("item %d: %w", i, err)
		}
	})
	return errors.Join(failures...)
}

var errMismatch = errors.New("the result differs from Go's")

// agree turns the outcome of a comparison with Go into that of a check.
func agree(same bool) error {
	if !same {
		return errMismatch
	}
	return nil
}

// bytesWorkload expects run to set out[i] to what theirs returns.
func bytesWorkload(run RunFunc, out *device.Batch, theirs func(i int) ([]byte, error)) *Workload {
	return &Workload{
		Run: run,
		Check: func(i int) error {
			want, err := theirs(i)
			if err != nil {
				return err
			}
			return agree(bytes.Equal(out.At(i), want))
		},
		Go: func(i int) { _, _ = theirs(i) },
	}
}

// keygenWorkload expects each public key that generate makes to be what publicInGo derives from its private one.
func keygenWorkload(
	r request, generate func(ctx context.Context, dev *device.Device, private, public *device.Batch, n int) error,
	publicInGo func(private []byte) ([]byte, error), generateInGo func(),
) *Workload {
	private, public := new(device.Batch), new(device.Batch)
	run := func(ctx context.Context, dev *device.Device) error {
		return generate(ctx, dev, private, public, r.items)
	}
	w := bytesWorkload(run, public, func(i int) ([]byte, error) { return publicInGo(private.At(i)) })
	w.Go = func(int) { generateInGo() }
	return w
}

// verifying turns a workload that signs into one that verifies, by running it once on r.dev. Its
// Check is a verification by Go, so that is also what Go is timed on.
func verifying(ctx context.Context, r request, signing *Workload, verify RunFunc) (*Workload, error) {
	if err := signing.Run(ctx, r.dev); err != nil {
		return nil, err
	}
	return &Workload{Run: verify, Check: signing.Check, Go: func(i int) { _ = signing.Check(i) }}, nil
}
