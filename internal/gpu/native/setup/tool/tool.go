// Package tool runs other programs so that they end with their context.
package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"time"
)

const (
	// pipeDelay bounds the wait for output that a program's daemon holds open.
	pipeDelay = 200 * time.Millisecond
	// quoted is how many bytes from the end of a program's output go into its error.
	quoted = 400
)

// Output runs a program's subcommand in dir, or in the working directory if that is "", and returns
// its standard output. On Unix the end of ctx also kills what the program has started: apt-get,
// dpkg-deb, conda and `openssl speed` all leave their work to children.
func Output(ctx context.Context, dir, program, subcommand string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append([]string{subcommand}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, pipeDelay
	killAsGroup(cmd)
	runtime.LockOSThread() // for Linux a child's parent is a thread, so this one has to outlive it
	defer runtime.UnlockOSThread()
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		output := slices.Concat(stdout.Bytes(), stderr.Bytes())
		return stdout.Bytes(), fmt.Errorf("%s %s: %w: %s", program, subcommand, err, bytes.TrimSpace(output[max(0, len(output)-quoted):]))
	}
	return stdout.Bytes(), nil
}
