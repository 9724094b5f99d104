// Package call is the one driver of every call. It validates the batches, groups the items by
// shape, runs each group on the engine, confirms the results if the scheme asks for that, and
// hands them to the caller. A scheme supplies an [Operation].
package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// Call is what a public function was given.
type Call struct {
	Device *device.Device
	// Inputs must have equally many items.
	Inputs []Input
	// Keys, if set, is the length of a slice of keys. There must be one key, or one for each item.
	Keys *int
	// Refusal is the scheme's own objection to the call as a whole, such as to its options.
	Refusal error
}

// Input is a batch that a call reads, with its name for error messages.
type Input struct {
	Name  string
	Batch *device.Batch
}

// Run computes an output for each item, and leaves them in out. It calls start, with the number
// of items, only once the call has proved valid.
//
// If some items fail, the error is a *device.BatchError and their outputs are empty. After any
// other error out is empty.
func Run[S Shape](ctx context.Context, c Call, out *device.Batch, start func(n int) Operation[S]) error {
	h := Handle(c.Device)
	c.Refusal = cmp.Or(c.Refusal, h.Check(), context.Cause(ctx))
	return c.deliver(out, func(n int, newResults resultsMaker) error {
		op := start(n)
		results := newResults(op.Alike(), op.Room)
		confirmer, confirms := op.(Confirmer)
		confirms = confirms && confirmer.NeedsConfirming()
		stages := 1
		if confirms {
			stages = 2
		}
		return progress.Track(ctx, n, stages, func(ctx context.Context) error {
			sorted := groups(ctx, op, results)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			for _, g := range sorted[min(1, len(sorted)):] {
				h.Expect(g.shape, g.items.Len())
			}
			for _, g := range sorted {
				if err := h.Run(ctx, task(op, g.shape, g.items), results); err != nil {
					return err
				}
			}
			if confirms {
				return confirm(ctx, h, op, confirmer, results)
			}
			return nil
		})
	})
}

// Judge is Run for an operation whose only result is whether each item fails.
func Judge[S Shape](ctx context.Context, c Call, start func(n int) Operation[S]) error {
	return Run(ctx, c, new(device.Batch), start)
}

// OnHost is Run for work that needs no device. It calls compute on all cores, to fill a room of
// `size` bytes for each item.
func OnHost(ctx context.Context, c Call, out *device.Batch, size int, compute func(i int, room []byte) error) error {
	const grain = 32 // the slowest compute takes a square root
	return c.deliver(out, func(n int, newResults resultsMaker) error {
		results := newResults(true, func(int) int { return size })
		parallel.BlocksWithin(ctx, n, grain, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				results.Record(i, size, compute(i, results.Room(i)))
			}
		})
		return context.Cause(ctx)
	})
}

// Refuse empties out, if it is not nil, and returns err. It serves a method whose receiver is so
// wrong that there is no call to describe.
func Refuse(out *device.Batch, err error) error {
	if out != nil {
		out.Reset()
	}
	return err
}

// resultsMaker makes a call's results, given each item's room, and whether all are known to be equal.
type resultsMaker func(alike bool, room func(i int) int) *batch.Results

// deliver validates the call, has its items computed, and hands the outcome to the caller.
func (c Call) deliver(out *device.Batch, compute func(n int, newResults resultsMaker) error) error {
	n, err := c.count()
	if out == nil {
		return cmp.Or(c.Refusal, errors.New("the output batch is nil"))
	}
	output := Contents(out)
	if err := cmp.Or(c.Refusal, err); err != nil || n == 0 {
		return Refuse(out, batch.OfWholeCall(err))
	}

	var results *batch.Results
	err = parallel.Catch(func() error {
		return compute(n, func(alike bool, room func(i int) int) *batch.Results {
			results = c.newResults(output, n, alike, room)
			return results
		})
	})
	switch {
	case err == nil:
		*output = results.Pack()
		return failures(results)
	case results != nil:
		*output = results.Discard()
	default:
		output.Reset()
	}
	return batch.OfWholeCall(err)
}

// count returns the number of items.
func (c Call) count() (int, error) {
	first := c.Inputs[0]
	n := first.Batch.Len()
	for _, in := range c.Inputs {
		switch {
		case in.Batch == nil:
			return 0, fmt.Errorf("the batch of %s is nil", in.Name)
		case Contents(in.Batch).Err() != nil:
			return 0, fmt.Errorf("%s: %w", in.Name, Contents(in.Batch).Err())
		case in.Batch.Len() != n:
			return 0, fmt.Errorf("there are %d %s but %d %s", n, first.Name, in.Batch.Len(), in.Name)
		}
	}
	if c.Keys != nil && *c.Keys != 1 && *c.Keys != n {
		return 0, fmt.Errorf("there are %d %s but %d keys; give one key, or one for each", n, first.Name, *c.Keys)
	}
	return n, nil
}

func (c Call) newResults(output *batch.Batch, n int, alike bool, room func(i int) int) *batch.Results {
	var inputs []*batch.Batch
	for _, in := range c.Inputs {
		inputs = append(inputs, Contents(in.Batch))
	}
	first := room(0)
	if alike || parallel.All(n, groupingGrain, func(i int) bool { return room(i) == first }) {
		return batch.NewResults(output, n, first, inputs...)
	}
	return batch.NewMixedResults(output, n, room, inputs...)
}

// failures returns the BatchError that lists the failed items, or nil if there are none.
func failures(results *batch.Results) error {
	if !results.AnyFailed() {
		return nil
	}
	n := results.Len()
	offsets := parallel.Offsets(n, groupingGrain, func(lo, hi int) (count int) {
		for i := lo; i < hi; i++ {
			if results.Err(i) != nil {
				count++
			}
		}
		return count
	})
	count := offsets[len(offsets)-1]
	items := make([]device.ItemError, count+1)
	parallel.Blocks(n, groupingGrain, func(lo, hi int) {
		list := items[offsets[lo/groupingGrain]:][:0]
		for i := lo; i < hi; i++ {
			if err := results.Err(i); err != nil {
				list = append(list, device.ItemError{Index: i, Err: err})
			}
		}
	})
	items[count] = device.ItemError{Index: n, Err: batch.ErrEnd} // for device.ItemErr alone
	return &device.BatchError{Items: items[:count]}
}

// Fatal returns a call's error, unless that only lists failed items.
func Fatal(err error) error {
	if _, onlyItems := err.(*device.BatchError); onlyItems { //nolint:errorlint // one that is wrapped says more
		return nil
	}
	return err
}

// confirm has the scheme check the results, and does again those that it does not accept.
func confirm[S Shape](ctx context.Context, h engine.Handle, op Operation[S], confirmer Confirmer, results *batch.Results) error {
	unconfirmed := BatchOf(results.Copy())
	defer Contents(unconfirmed).Wipe()
	verdicts := confirmer.Confirm(ctx, unconfirmed)
	if verdicts == nil || Fatal(verdicts) != nil {
		return verdicts
	}
	for i := range results.Len() {
		if results.Err(i) == nil && device.ItemErr(verdicts, i) != nil {
			clear(results.Room(i))
			h.Redo(ctx, confirmed(checked(op), confirmer), i, results)
		}
	}
	return context.Cause(ctx)
}

// confirmed returns a CPU function that releases only what the scheme accepts. The first attempt
// may have been the CPU's too, and the second may meet the same fault.
func confirmed(compute program.CPUFunc, confirmer Confirmer) program.CPUFunc {
	return func(ctx context.Context, i int, room []byte) (int, error) {
		n, err := compute(ctx, i, room)
		if err == nil && !confirmer.ConfirmsOnCPU(i, room[:n]) {
			clear(room)
			return 0, program.ErrFault
		}
		return n, err
	}
}
