package parallel

import (
	"context"
	"fmt"
)

// Catch calls f, and returns a panic in it as an error. Every goroutine that the module starts
// runs under it, under [Blocks], or in a [Team].
func Catch(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("stopped by a panic: %v", cause)
		}
	}()
	return f()
}

// Promise is the outcome of work in the background.
type Promise struct {
	settled chan struct{}
	err     error
}

// Go runs f on a new goroutine.
func Go(f func() error) *Promise {
	p := &Promise{settled: make(chan struct{})}
	go func() {
		defer close(p.settled)
		yield()
		p.err = Catch(f)
	}()
	return p
}

// Settled returns a promise whose work has already ended with err.
func Settled(err error) *Promise {
	p := &Promise{settled: make(chan struct{}), err: err}
	close(p.settled)
	return p
}

// Done reports whether the work has ended, and with which error.
func (p *Promise) Done() (bool, error) {
	select {
	case <-p.settled:
		return true, p.err
	default:
		return false, nil
	}
}

// Wait returns the work's error, or the context's cause if that ends first.
func (p *Promise) Wait(ctx context.Context) error {
	select {
	case <-p.settled:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
