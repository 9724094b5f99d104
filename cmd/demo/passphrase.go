package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"golang.org/x/term"

	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// keyReader opens encrypted keys with --passphrase-file, or else PKGPU_PASSPHRASE, or else by asking.
func (s *session) keyReader() keyfile.Reader {
	fromFile := sync.OnceValues(func() ([]byte, error) { return firstLine(s.PassphraseFile) }) // it may be a pipe
	return keyfile.Reader{Passphrase: func(path string) ([]byte, error) {
		if s.PassphraseFile != "" {
			return fromFile()
		}
		if passphrase, set := os.LookupEnv("PKGPU_PASSPHRASE"); set {
			return []byte(passphrase), nil
		}
		return s.askPassphrase(path)
	}}
}

func firstLine(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--passphrase-file: %w", err)
	}
	defer func() { _ = file.Close() }()
	for line, err := range rows.PlainLines(file) {
		return []byte(line), err
	}
	return nil, nil
}

// holdsPassphrase reports whether an input is also --passphrase-file, whose reading would take rows away.
func (s *session) holdsPassphrase(in io.Reader) bool {
	file, isFile := in.(*os.File)
	passphrase, err := os.Stat(s.PassphraseFile)
	if !isFile || err != nil {
		return false
	}
	input, _ := file.Stat()
	return os.SameFile(input, passphrase)
}

// askPassphrase reads from the terminal itself, since standard input may hold the rows.
func (s *session) askPassphrase(path string) ([]byte, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	errNoTerminal := fmt.Errorf("%w; give --passphrase-file, or set PKGPU_PASSPHRASE", keyfile.ErrEncrypted)
	if !isTerminal(s.stderr) {
		return nil, errNoTerminal
	}
	name := "/dev/tty"
	if runtime.GOOS == "windows" {
		name = "CONIN$"
	}
	terminal, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return nil, errNoTerminal
	}
	defer func() { _ = terminal.Close() }()
	fd := int(terminal.Fd())
	echoing, err := term.GetState(fd)
	if err != nil {
		return nil, errNoTerminal
	}
	defer context.AfterFunc(s.ctx, func() { _ = term.Restore(fd, echoing) })() // a signal abandons the read
	_, _ = fmt.Fprintf(s.stderr, "\rPassphrase for %s: ", command.Printable(path))
	defer func() { _, _ = fmt.Fprintln(s.stderr) }()
	return term.ReadPassword(fd)
}
