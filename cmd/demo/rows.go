package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type input struct {
	File string `arg:"" optional:"" help:"JSON Lines, or CSV or TSV with a header. The default, or -, is standard input."`
}

type keyFlags struct {
	Key  string `placeholder:"FILE" help:"The key for every row: PEM or DER."`
	Hash string `help:"The hash for rows that name none (default SHA-256)."`
}

type linesFlag struct {
	Lines bool `help:"Take each line of the input as a text."`
}

type signatureFlags struct {
	input
	keyFlags
	linesFlag
	PSS   bool `name:"pss" help:"RSA-PSS, not PKCS #1 v1.5."`
	P1363 bool `name:"p1363" help:"ECDSA and DSA signatures as r ‖ s, not DER."`
	LowS  bool `name:"low-s" help:"ECDSA signatures with the smaller of s and n - s."`
}

func (c *signatureFlags) flags() command.Flags {
	return command.Flags{Key: c.Key, Hash: c.Hash, PSS: c.PSS, P1363: c.P1363, LowS: c.LowS}
}

type signCmd struct {
	signatureFlags
	Deterministic bool `help:"RFC 6979 nonces for ECDSA and DSA."`
}

func (c *signCmd) Run(s *session) error {
	flags := c.flags()
	flags.Deterministic = c.Deterministic
	return s.stream(rowCommand{build: command.Sign, flags: flags, path: c.File, lines: c.Lines})
}

type verifyCmd struct{ signatureFlags }

func (c *verifyCmd) Run(s *session) error {
	if c.Lines {
		return errors.New("verify needs the column sig too, so it cannot read --lines; use JSON Lines or CSV")
	}
	return s.stream(rowCommand{build: command.Verify, flags: c.flags(), path: c.File})
}

type modexpCmd struct {
	input
	Mod string `placeholder:"HEX" help:"The modulus for rows that have none."`
	Exp string `placeholder:"HEX" help:"A public exponent for rows that have none. Its use is not constant-time."`
}

func (c *modexpCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.ModExp,
		flags:        command.Flags{Mod: c.Mod, Exp: c.Exp},
		path:         c.File,
		unfitMethods: program.CurveMethods,
	})
}

type pubkeyCmd struct {
	input
	Curve string `help:"The curve for rows that name none (default P-224)."`
}

func (c *pubkeyCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.PubKey,
		flags:        command.Flags{Curve: c.Curve},
		path:         c.File,
		unfitMethods: program.ExpMethods,
	})
}

type ecdhCmd pubkeyCmd

func (c *ecdhCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.ECDH,
		flags:        command.Flags{Curve: c.Curve},
		path:         c.File,
		unfitMethods: program.ExpMethods,
	})
}

type decryptCmd struct {
	input
	keyFlags
	Raw bool `help:"The bare RSA operation, with no padding."`
}

func (c *decryptCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.Decrypt,
		flags:        command.Flags{Key: c.Key, Hash: c.Hash, Raw: c.Raw},
		path:         c.File,
		unfitMethods: program.CurveMethods,
	})
}

type encryptCmd struct {
	decryptCmd
	linesFlag
}

func (c *encryptCmd) Run(s *session) error {
	return s.stream(rowCommand{
		build:        command.Encrypt,
		flags:        command.Flags{Key: c.Key, Hash: c.Hash, Raw: c.Raw},
		path:         c.File,
		lines:        c.Lines,
		unfitMethods: program.CurveMethods,
	})
}

// rowCommand is a command on rows, as the flags describe it.
type rowCommand struct {
	build        func(*device.Device, command.Flags) (*command.Command, error)
	flags        command.Flags
	path         string   // of the input; "" or "-" is standard input
	lines        bool     // --lines
	unfitMethods []string // those that can do none of its rows
}

// stream runs a command on rows. What can be refused without a device is refused first, since
// opening one takes time.
func (s *session) stream(c rowCommand) error {
	if slices.Contains(c.unfitMethods, s.Method) {
		return fmt.Errorf("the method %s cannot do this command; see `demo --help`", s.Method)
	}
	in, size := s.stdin, int64(unknownSize)
	if c.path != "" && c.path != "-" {
		file, err := os.Open(c.path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		in, size = file, sizeOf(file)
	}
	if c.lines && c.flags.Key == "" {
		return errors.New("--lines needs --key")
	}
	if err := s.openLazily(); err != nil {
		return err
	}
	cmd, err := c.build(s.dev, c.flags)
	if err != nil {
		return err
	}
	bytesRead := new(byteCounter)
	reader, err := rows.NewReader(io.TeeReader(in, bytesRead), c.lines, cmd.Columns)
	if err != nil {
		return err
	}

	bar, start := s.progressBar(in, size), clock.Now()
	defer context.AfterFunc(s.ctx, func() { _ = bar.Finish() })() // Stream may be abandoned
	summary, err := cmd.Stream(s.ctx, reader, s.stdout, func(soFar command.Summary) {
		s.noteNoGPU()
		// Reading runs ahead, so the bar counts only the share of it that has been answered.
		answered := float64(soFar.Rows) / float64(soFar.Read)
		_ = bar.Set64(int64(answered * float64(bytesRead.Load())))
		if elapsed := clock.Since(start); elapsed > 0 { // a coarse clock may give zero
			bar.Describe(fmt.Sprintf("%d rows, %s/s", soFar.Rows, bench.Short(float64(soFar.Rows)/elapsed.Seconds())))
		}
	})
	_ = bar.Finish()

	switch stats := s.dev.Stats(); {
	case stats.CPUFault > 0:
		s.notice("%d items ran on the CPU after the GPU failed: %v", stats.CPUFault, stats.LastFault)
	case err == nil && errors.Is(stats.LastFault, device.ErrLost):
		s.notice("no row was lost, though %v", stats.LastFault)
	}
	if err == nil && summary.Failed > 0 {
		s.notice("%d of %d rows failed or are not valid", summary.Failed, summary.Rows)
		return errSomeFailed
	}
	return err
}

// unknownSize makes the progress bar a spinner.
const unknownSize = -1

// sizeOf returns a file's size or unknownSize. A size of zero tells nothing: files under /proc have it.
func sizeOf(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return unknownSize
	}
	return info.Size()
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar shows on a terminal, unless the rows themselves are typed or printed there.
func (s *session) progressBar(in io.Reader, size int64) *progressbar.ProgressBar {
	const redrawInterval = 100 * time.Millisecond
	visible := isTerminal(s.stderr) && !isTerminal(s.stdout.out) && !isTerminal(in)
	return progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(s.stderr),
		progressbar.OptionSetVisibility(visible),
		progressbar.OptionThrottle(redrawInterval),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionSetRenderBlankState(true))
}

// byteCounter counts the bytes written to it.
type byteCounter struct{ atomic.Int64 }

func (c *byteCounter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}
