// Package helper runs the binding in a child process, so that the program outlives a driver that
// aborts or hangs. The child is the program's own executable, started again.
//
// The child inherits three pipes and some anonymous memory:
//
//	requests   from the parent: the methods of gpu.Device. The parent waits for none to be read
//	events     from the child: the requests that have ended
//	lifeline   the child's standard input. It answers each byte with an event, and exits at its end
//	memory     a pane for each staging buffer
//
// Only the panes carry secrets. The child copies between a pane and the driver's own staging
// buffer, and overwrites the latter before it reports the buffer as mapped. The pane is then the
// stream's staging buffer, which the stream wipes as it would any other.
//
// The child ends at the first error of the device other than a failed compile. So whatever goes
// wrong, the parent sees the same: gpu.ErrLost.
package helper

import (
	"encoding/gob"
	"errors"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
)

// variable tells a process that it is a helper. It holds the version and the inherited handles.
const variable = "PKGPU_HELPER"

// version changes with the protocol. The executable may have been updated since the parent started.
const version = 1

// request is one of the types below. It is answered by an event with the same ticket, if it has one.
type request interface{ serve(*server) error }

// A ticket also names the pipeline or the buffer that its request makes.
type ticket uint64

type (
	listRequest struct {
		Ticket      ticket
		LibraryPath string
	}
	openRequest struct {
		Ticket ticket
		Choice native.Choice
		Panes  Panes
	}
	compileRequest struct {
		Ticket ticket
		Source string
	}
	newBufferRequest struct {
		Buffer     gpu.Buffer
		Usage      gpu.Usage
		Size, Pane int
	}
	freeRequest   struct{ Buffer gpu.Buffer }
	submitRequest struct {
		Ticket   ticket
		Commands []gpu.Command
	}
	mapRequest struct {
		Ticket ticket
		Buffer gpu.Buffer
		Size   int
	}
	unmapRequest struct {
		Buffer  gpu.Buffer
		Written int
	}
	closeRequest struct{ Ticket ticket }
)

func init() {
	for _, sent := range []any{listRequest{}, openRequest{}, compileRequest{}, newBufferRequest{}, freeRequest{}, submitRequest{},
		mapRequest{}, unmapRequest{}, closeRequest{}, gpu.Write{}, gpu.Copy{}, gpu.Clear{}, gpu.Dispatch{}} {
		gob.Register(sent)
	}
}

// event says that some requests have ended. With a failure and no ticket, the child is about to exit.
type event struct {
	Tickets  []ticket
	Failure  *failure
	Adapters []gpu.Info // those that were listed, or the one that was opened
}

// failure is an error on its way between the processes.
type failure struct {
	Text  string
	Kinds [len(kinds)]bool
}

var kinds = [...]error{gpu.ErrLost, gpu.ErrNoLibrary, gpu.ErrNoAdapter, gpu.ErrNotListed}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Text: err.Error()}
	for i, kind := range kinds {
		f.Kinds[i] = errors.Is(err, kind)
	}
	return f
}

func (f *failure) err() error {
	if f == nil {
		return nil
	}
	err := errors.New(f.Text)
	for i, kind := range kinds {
		if f.Kinds[i] {
			err = gpu.Mark(kind, err)
		}
	}
	return err
}

// Panes is the layout of the shared memory: the most staging buffers, and the most bytes in each.
type Panes struct{ Count, Size int }

// total is never 0, which cannot be mapped.
func (w Panes) total() int { return max(w.Count*w.Size, 1) }

func (w Panes) of(memory []byte, pane, size int) []byte {
	return memory[pane*w.Size:][:size:size]
}
