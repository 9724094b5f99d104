package helper

import (
	"encoding/gob"
	"fmt"
	"os"
	"sync"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// Opener opens an adapter in this process. It is native.Choice.Open, but for tests.
type Opener func(native.Choice) (gpu.Device, gpu.Info, error)

// inheritance is what a helper gets from its parent.
type inheritance struct {
	requests, events, memory *os.File
	err                      error
}

// inherited is nil unless this process is a helper. It is taken before the program's own packages
// are initialised, so that no process that they start gets the files, or takes itself for a helper.
var inherited = takeInheritance()

func takeInheritance() *inheritance {
	value, isHelper := os.LookupEnv(variable)
	if !isHelper {
		return nil
	}
	_ = os.Unsetenv(variable)
	var theirVersion int
	var requests, events, memory uintptr
	if _, err := fmt.Sscan(value, &theirVersion, &requests, &events, &memory); err != nil || theirVersion != version {
		return &inheritance{err: fmt.Errorf("%s=%s is not from this version of the program", variable, value)}
	}
	return &inheritance{requests: inherit(requests), events: inherit(events), memory: inherit(memory)}
}

// Allow lets this process start helpers. In a helper it serves the parent instead, and never returns.
func Allow(open Opener) {
	if inherited == nil {
		allowed.Store(true)
		return
	}
	if inherited.err != nil {
		fmt.Fprintln(os.Stderr, inherited.err)
		os.Exit(1)
	}
	nameProcess()

	c := &child{events: gob.NewEncoder(inherited.events)}
	c.tell(event{}) // that it has come this far
	s := newServer(c, open, inherited.memory)
	c.run(c.answerBeats)
	c.run(s.poll)
	c.fail(parallel.Catch(func() error { return s.serve(inherited.requests) }))
}

// child is the helper's side of the pipes.
type child struct {
	mu     sync.Mutex
	events *gob.Encoder
}

// tell sends an event. If that fails the parent has gone, and the lifeline ends the process.
func (c *child) tell(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.events.Encode(e)
}

// fail ends the process. It releases nothing, since a lost device would abort or hang.
func (c *child) fail(err error) {
	c.tell(event{Failure: failureOf(err)})
	os.Exit(1)
}

// run runs f on a new goroutine. An error ends the process.
func (c *child) run(f func() error) {
	parallel.Go(func() error {
		if err := parallel.Catch(f); err != nil {
			c.fail(err)
		}
		return nil
	})
}

// answerBeats never waits for the driver, so the helper ends with its parent even while that hangs.
func (c *child) answerBeats() error {
	for beat := make([]byte, 1); ; {
		if _, err := os.Stdin.Read(beat); err != nil {
			os.Exit(0)
		}
		c.tell(event{})
	}
}
