package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/keyfile"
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
	lines := bufio.NewScanner(file)
	if lines.Scan(); lines.Err() != nil {
		return nil, fmt.Errorf("--passphrase-file: %w", lines.Err())
	}
	return []byte(strings.TrimPrefix(lines.Text(), "\ufeff")), nil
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
	_, _ = fmt.Fprintf(s.stderr, "Passphrase for %s: ", command.Printable(path))
	defer func() { _, _ = fmt.Fprintln(s.stderr) }()
	return term.ReadPassword(fd)
}
