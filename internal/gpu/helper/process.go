package helper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// process is a helper as the operating system sees it, with the parent's ends of its pipes.
type process struct {
	command          *exec.Cmd
	requests, events *os.File
	lifeline         io.Writer
	lastWords        *tail
}

// startProcess starts a helper that inherits the shared memory.
func startProcess(memory *os.File) (*process, error) {
	path, args, err := executable()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirRequests)
	events, theirEvents, err := os.Pipe()
	if err != nil {
		closeAll(requests)
		return nil, err
	}
	defer closeAll(theirEvents)

	p := &process{requests: requests, events: events, lastWords: new(tail)}
	p.command = &exec.Cmd{Path: path, Args: args, Stderr: p.lastWords, WaitDelay: 100 * time.Millisecond}
	handles := bequeath(p.command, theirRequests, theirEvents, memory)
	// The parent's own GOTRACEBACK might ask for a core dump, which would hold secrets.
	p.command.Env = append(os.Environ(), "GOTRACEBACK=none", fmt.Sprint(variable, "=", version, " ", handles[0], " ", handles[1], " ", handles[2]))
	if p.lifeline, err = p.command.StdinPipe(); err == nil {
		err = p.command.Start()
	}
	if err != nil {
		closeAll(requests, events)
		return nil, err
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// kill ends the process, and any read or write that waits for it.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	closeAll(p.requests, p.events)
}

// wait waits for the process to end, and says how it did.
func (p *process) wait(served bool) error {
	_ = p.command.Wait()
	how := "the helper process ended (" + p.command.ProcessState.String() + ")"
	if !served {
		how += " before it reached device.AllowIsolation"
	}
	if words := strings.Fields(strings.ToValidUTF8(string(p.lastWords.text), "")); len(words) > 0 {
		how += ": " + strings.Join(words, " ")
	}
	return errors.New(how)
}

// tail keeps the end of a helper's standard error, where a panic of wgpu-native says why. It stops
// at Go's traceback, whose registers and arguments may hold secrets.
type tail struct {
	text    []byte
	stopped bool
}

var traceback = regexp.MustCompile(`(?m)^(PC=|goroutine |runtime stack:)`)

func (t *tail) Write(p []byte) (int, error) {
	const kept = 600
	if t.stopped {
		return len(p), nil
	}
	t.text = append(t.text, p...)
	if at := traceback.FindIndex(t.text); at != nil {
		t.text, t.stopped = t.text[:at[0]], true
	}
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}
