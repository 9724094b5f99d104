package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// A signal cancels the session's context. A command that does not look at it, because it waits in
// a system call or is deep in a calculation, is abandoned: the process exits under it. These
// limits on the steps of that add up to well under a second.
const (
	returnTime = 250 * time.Millisecond // for the command to return by itself, and close the device
	rowTime    = 300 * time.Millisecond // for the reader to take the rest of a row
	noticeTime = 100 * time.Millisecond // for standard error to take the message
)

// catchSignals returns a context that ends with SIGINT or SIGTERM.
func catchSignals() context.Context {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is an error like any other
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return ctx
}

// supervise runs a command and returns its exit status, or abandons it soon after a signal.
func (s *session) supervise(command func() int) int {
	var status int
	running := parallel.Go(func() error {
		status = command()
		return nil
	})
	_ = running.Wait(s.ctx)
	if endsWithin(returnTime, running) {
		if _, panicked := running.Done(); panicked != nil {
			return s.fail(panicked)
		}
		return status
	}

	// The locks are never released, so that nothing new begins before the process exits.
	s.changingFiles.Lock()
	endsWithin(rowTime, inBackground(s.stdout.writing.Lock))
	endsWithin(noticeTime, inBackground(func() { s.fail(context.Cause(s.ctx)) }))
	return exitCannotRun
}

// changeFiles runs work that would leave files half-made if it were abandoned. So work must be
// short, or end with the context. It does not begin after a signal.
func (s *session) changeFiles(work func() error) error {
	s.changingFiles.Lock()
	defer s.changingFiles.Unlock()
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return work()
}

// cancellableWriter lets the work of changeFiles print: a blocked Write returns when ctx ends.
type cancellableWriter struct {
	ctx context.Context
	out io.Writer
}

func (w cancellableWriter) Write(p []byte) (int, error) {
	text := bytes.Clone(p) // the write may outlive this call
	writing := parallel.Go(func() error {
		_, err := w.out.Write(text)
		return err
	})
	if err := writing.Wait(w.ctx); err != nil {
		return 0, err
	}
	return len(p), nil
}

func inBackground(f func()) *parallel.Promise {
	return parallel.Go(func() error {
		f()
		return nil
	})
}

func endsWithin(limit time.Duration, work *parallel.Promise) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_ = work.Wait(ctx)
	ended, _ := work.Done()
	return ended
}
