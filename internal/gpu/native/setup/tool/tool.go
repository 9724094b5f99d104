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

// Command is a program to run.
type Command struct {
	Args []string // the program, its subcommand, and the rest
	Dir  string   // if "", the working directory
	Env  []string // added to this process's
}

// Output runs the program, and returns its standard output. On Unix the end of ctx also kills what
// the program has started: apt-get, dpkg-deb, conda and `openssl speed` leave their work to children.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, &stdout, &stderr, pipeDelay
	cmd.Env = append(cmd.Environ(), c.Env...)
	killAsGroup(cmd)
	runtime.LockOSThread() // for Linux a child's parent is a thread, so this one has to outlive it
	defer runtime.UnlockOSThread()
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		output := slices.Concat(stdout.Bytes(), stderr.Bytes())
		return stdout.Bytes(), fmt.Errorf("%s %s: %w: %s", c.Args[0], c.Args[1], err, bytes.TrimSpace(output[max(0, len(output)-quoted):]))
	}
	return stdout.Bytes(), nil
}
