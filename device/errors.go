package device

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// ErrClosed is returned by operations on a closed device.
var ErrClosed = errClosed

// ErrFault means that a check caught the GPU computing wrongly. The result was withheld.
var ErrFault = errFault

// ErrLost means that the GPU was reset or stopped answering, or that the helper process ended or
// could not start. With [Options.Isolate] the call has already been tried on a second helper, and
// the next call tries again. Without it, the device must be opened anew.
var ErrLost = errLost

// ErrNoLibrary means that wgpu-native is missing, damaged or of another version. [Install] mends
// that. Under [Auto] it is no error of Open, but [List] returns it.
var ErrNoLibrary = errNoLibrary

// ErrNoAdapter means that no adapter suits the options, or that none of those that do would open.
var ErrNoAdapter = errNoAdapter

// ErrMethod means that a forced method is unknown, or does not suit the device, the operation or
// the size of an item.
var ErrMethod = errMethod

// They arise in the packages below, whose names the documentation should not show.
var (
	errClosed, errFault, errMethod      = engine.ErrClosed, program.ErrFault, program.ErrMethod
	errLost, errNoLibrary, errNoAdapter = gpu.ErrLost, gpu.ErrNoLibrary, gpu.ErrNoAdapter
)

// BatchError is returned by a call in which some items failed. Their outputs are empty, and the
// other items stand. [ItemErr] gives the verdict on one item, and [errors.Is] reports whether
// any failed with a cause.
type BatchError struct {
	// Items lists the items that failed, each once, by rising index.
	Items []ItemError
}

// ItemError is the failure of one item.
type ItemError struct {
	// Index is the item's place in the call's batches.
	Index int
	// Err is the cause.
	Err error
}

// Error names the first item that failed, and says how many did.
func (e *BatchError) Error() string {
	switch len(e.Items) {
	case 0:
		return "no item failed"
	case 1:
		return fmt.Sprintf("item %d: %v", e.Items[0].Index, e.Items[0].Err)
	}
	return fmt.Sprintf("%d items failed, first item %d: %v", len(e.Items), e.Items[0].Index, e.Items[0].Err)
}

// Is reports whether any item failed with target.
func (e *BatchError) Is(target error) bool {
	if target == batch.ErrList {
		return true
	}
	return slices.ContainsFunc(e.Items, func(item ItemError) bool { return errors.Is(item.Err, target) })
}

// ItemErr returns what a call's error means for item i: nil if the item succeeded, its own failure
// if a [BatchError] lists it, and any other error as it is. So a verification that was cancelled
// is valid for no item.
//
// It fails closed. It looks through errors that wrap a BatchError. If errors are joined, an item
// must pass them all, so one that is no BatchError fails every item. An index fails if it is
// negative, or past the batch of a call's BatchError. A nil error cannot say how long its batch
// was, so take indices from the batch.
func ItemErr(err error, i int) error {
	if i < 0 {
		return fmt.Errorf("there is no item %d", i)
	}
	if _, lists := errors.AsType[*BatchError](err); !lists {
		return err
	}
	switch e := err.(type) { //nolint:errorlint // this is the walk through the wrapped errors
	case *BatchError:
		return e.item(i)
	case interface{ Unwrap() error }:
		if inner := e.Unwrap(); inner != nil {
			return ItemErr(inner, i)
		}
	case interface{ Unwrap() []error }:
		for _, part := range e.Unwrap() {
			if failure := ItemErr(part, i); failure != nil {
				return failure
			}
		}
		return nil
	}
	return err
}

func (e *BatchError) item(i int) error {
	if e == nil {
		return errors.New("the error is a nil *BatchError")
	}
	if n, known := e.batchLength(); known && i >= n {
		return fmt.Errorf("there is no item %d in a batch of %d", i, n)
	}
	at, found := slices.BinarySearchFunc(e.Items, i, func(item ItemError, i int) int { return item.Index - i })
	if !found {
		return nil
	}
	if e.Items[at].Err == nil {
		return e
	}
	return e.Items[at].Err
}

// batchLength reads the mark that a call leaves just past the end of Items. It is no member of the
// struct, since programs may build and compare a BatchError by its one member. Theirs have no mark.
func (e *BatchError) batchLength() (n int, known bool) {
	spare := e.Items[len(e.Items):cap(e.Items)]
	if len(spare) == 0 || !errors.Is(spare[len(spare)-1].Err, batch.ErrEnd) {
		return 0, false
	}
	n = spare[len(spare)-1].Index
	renumbered := len(e.Items) > 0 && e.Items[len(e.Items)-1].Index >= n // by a program that joins batches
	return n, !renumbered
}
