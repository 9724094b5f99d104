package main

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// blockedWriter takes nothing until its channel is closed.
type blockedWriter chan struct{}

func (w blockedWriter) Write(p []byte) (int, error) {
	<-w
	return len(p), nil
}

func TestABlockedStandardErrorDoesNotHoldUpTheExit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Nanosecond)
		defer cancel()
		stderr := make(blockedWriter)
		defer close(stderr)
		s := &session{ctx: ctx, stdout: newOutput(io.Discard), stderr: stderr}
		start := time.Now()
		status := s.supervise(func() int {
			_ = s.changeFiles(func() error {
				_, err := io.WriteString(cancellableWriter{ctx, stderr}, "downloading\n")
				return err
			})
			s.notice("blocked")
			return exitOK
		})
		assert.Equal(t, exitCannotRun, status)
		assert.Less(t, time.Since(start), time.Second, "on the simulated clock")
	})
}

func TestFilesAreFinishedBeforeTheExit(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := &session{ctx: ctx, stdout: newOutput(io.Discard), stderr: io.Discard}
	finished := false
	s.supervise(func() int {
		_ = s.changeFiles(func() error {
			cancel()
			time.Sleep(2 * returnTime)
			finished = true
			return nil
		})
		return exitOK
	})
	assert.True(t, finished)

	late := &session{ctx: ctx}
	assert.ErrorIs(t, late.changeFiles(func() error { return nil }), context.Canceled)
}
