package helper

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// limits says when a helper counts as hung. A submission has a limit of its own, in the stream.
type limits struct {
	beat                 time.Duration
	silentBeats          int
	open, compile, close time.Duration
}

var usualLimits = limits{
	beat: time.Second, silentBeats: 10,
	open:    30 * time.Second,
	compile: 20 * time.Minute, // Direct3D's compiler can take minutes
	close:   time.Second,
}

// connection is the parent's side of the pipes. No method but ask waits for the child.
type connection struct {
	*process
	limits limits
	// Each of these holds one signal at most.
	queued, asked, answered chan struct{}

	life   context.Context // its cause is why the helper has ended, and matches gpu.ErrLost
	end    context.CancelCauseFunc
	reaped *parallel.Promise

	mu         sync.Mutex
	outbox     []request
	lastTicket ticket
	awaited    map[ticket]func(event)
	silence    int  // beats since the last event
	heard      bool // there has been an event
}

func connect(memory *os.File) (*connection, error) {
	p, err := startProcess(memory)
	if err != nil {
		return nil, gpu.Mark(gpu.ErrLost, fmt.Errorf("cannot start the helper process: %w", err))
	}
	c := &connection{process: p, limits: usualLimits, awaited: map[ticket]func(event){},
		queued: make(chan struct{}, 1), asked: make(chan struct{}, 1), answered: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancelCause(context.Background())
	parallel.Go(c.write)
	parallel.Go(c.watch)
	c.reaped = parallel.Go(func() error {
		_ = parallel.Catch(c.read) // it ends with the pipe, after the child's last event
		c.kill()
		c.lose(c.wait(c.heard)) // only this goroutine sets that
		return nil
	})
	return c, nil
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// lose ends the helper. The first reason stands.
func (c *connection) lose(reason error) {
	c.end(gpu.Lost(reason))
	c.kill()
}

// lost returns why the helper has ended, or nil.
func (c *connection) lost() error { return context.Cause(c.life) }

// OnLoss implements gpu.Mortal.
func (c *connection) OnLoss(f func(error)) { context.AfterFunc(c.life, func() { f(c.lost()) }) }

// hangUp ends the helper, and waits until it is gone. One that is stuck in the operating system
// cannot be killed, and is collected whenever it comes free.
func (c *connection) hangUp() {
	c.lose(errors.New("the helper process was ended"))
	ctx, cancel := context.WithTimeout(context.Background(), c.limits.close)
	defer cancel()
	_ = c.reaped.Wait(ctx)
}

// newTicket returns a new ticket. If there is a function, it gets the event that ends the request.
func (c *connection) newTicket(ended func(event)) ticket {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastTicket++
	if ended != nil {
		c.awaited[c.lastTicket] = ended
		signal(c.asked)
	}
	return c.lastTicket
}

// send queues a request. The stream has at most two submissions under way, which bounds the queue.
func (c *connection) send(r request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outbox = append(c.outbox, r)
	signal(c.queued)
}

// ask sends a request and waits for its event. A helper that takes longer than the limit is ended.
func (c *connection) ask(ctx context.Context, what string, limit time.Duration, build func(ticket) request) (event, error) {
	answer := make(chan event, 1)
	c.send(build(c.newTicket(func(e event) { answer <- e })))
	select {
	case e := <-answer:
		return e, e.Failure.err()
	case <-ctx.Done():
		return event{}, context.Cause(ctx)
	case <-time.After(limit):
		c.lose(fmt.Errorf("the helper process could not %s within %v", what, limit))
	case <-c.life.Done():
	}
	return event{}, c.lost()
}

// write sends the queued requests, as many at a time as there are. If that fails the child has
// gone, and read finds out why.
func (c *connection) write() error {
	out := bufio.NewWriterSize(c.requests, 64<<10)
	encoder := gob.NewEncoder(out)
	for {
		select {
		case <-c.queued:
		case <-c.life.Done():
			return nil
		}
		c.mu.Lock()
		requests := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		if err := errors.Join(encoder.Encode(requests), out.Flush()); err != nil {
			return err
		}
	}
}

func (c *connection) read() error {
	decoder := gob.NewDecoder(c.events)
	for {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		if len(e.Tickets) == 0 && e.Failure != nil {
			c.lose(e.Failure.err())
		}
		c.deliver(e)
	}
}

func (c *connection) deliver(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.silence, c.heard = 0, true
	for _, t := range e.Tickets {
		if ended := c.awaited[t]; ended != nil {
			delete(c.awaited, t)
			ended(e)
		}
	}
	signal(c.answered)
}

// watch ends a helper that has work and shows no sign of life. It counts beats and reads no clock,
// so a suspension of both processes is harmless. While the helper is idle, nothing wakes.
func (c *connection) watch() error {
	for {
		select {
		case <-c.asked:
		case <-c.life.Done():
			return nil
		}
		for busy := true; busy; {
			select {
			case <-time.After(c.limits.beat):
			case <-c.life.Done():
				return nil
			}
			busy = c.beat()
		}
	}
}

// beat asks a busy helper for a sign of life, and reports whether it is busy.
func (c *connection) beat() (busy bool) {
	c.mu.Lock()
	busy, silence := len(c.awaited) > 0, c.silence
	if busy {
		c.silence++
	}
	c.mu.Unlock()
	switch {
	case busy && silence >= c.limits.silentBeats:
		c.lose(fmt.Errorf("the helper process has not answered for %v", time.Duration(silence)*c.limits.beat))
	case busy:
		_, _ = c.lifeline.Write([]byte{0})
	}
	return busy
}
