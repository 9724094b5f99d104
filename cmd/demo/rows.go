package main

import (
	"cmp"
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
	return s.stream(c.File, c.Lines, nil, command.Sign, flags)
}

type verifyCmd struct{ signatureFlags }

func (c *verifyCmd) Run(s *session) error {
	if c.Lines {
		return errors.New("verify needs the column sig too, so it cannot read --lines; use JSON Lines or CSV")
	}
	return s.stream(c.File, false, nil, command.Verify, c.flags())
}

type modexpCmd struct {
	input
	Mod string `placeholder:"HEX" help:"The modulus for rows that have none."`
	Exp string `placeholder:"HEX" help:"A public exponent for rows that have none. Its use is not constant-time."`
}

func (c *modexpCmd) Run(s *session) error {
	return s.stream(c.File, false, program.CurveMethods, command.ModExp, command.Flags{Mod: c.Mod, Exp: c.Exp})
}

type pubkeyCmd struct {
	input
	Curve string `help:"The curve for rows that name none (default P-224)."`
}

func (c *pubkeyCmd) Run(s *session) error {
	return s.stream(c.File, false, program.ExpMethods, command.PubKey, command.Flags{Curve: c.Curve})
}

type ecdhCmd pubkeyCmd

func (c *ecdhCmd) Run(s *session) error {
	return s.stream(c.File, false, program.ExpMethods, command.ECDH, command.Flags{Curve: c.Curve})
}

type decryptCmd struct {
	input
	keyFlags
	Raw bool `help:"The bare RSA operation, with no padding."`
}

func (c *decryptCmd) Run(s *session) error {
	return s.stream(c.File, false, program.CurveMethods, command.Decrypt, command.Flags{Key: c.Key, Hash: c.Hash, Raw: c.Raw})
}

type encryptCmd struct {
	decryptCmd
	linesFlag
}

func (c *encryptCmd) Run(s *session) error {
	return s.stream(c.File, c.Lines, program.CurveMethods, command.Encrypt, command.Flags{Key: c.Key, Hash: c.Hash, Raw: c.Raw})
}

// stream runs a command on rows. None of the unfit methods can do any of its rows.
func (s *session) stream(path string, lines bool, unfit []string, build func(*device.Device, command.Flags) (*command.Command, error), flags command.Flags) error {
	if slices.Contains(unfit, s.Method) {
		return fmt.Errorf("the method %s cannot do this command; see `demo --help`", s.Method)
	}
	in, size := s.stdin, int64(-1)
	if path != "" && path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
		in = file
	}
	if lines && flags.Key == "" {
		return errors.New("--lines needs --key")
	}
	if err := s.open(); err != nil {
		return err
	}
	cmd, err := build(s.dev, flags)
	if err != nil {
		return err
	}
	read := new(counter)
	reader, err := rows.NewReader(io.TeeReader(in, read), lines, cmd.Columns)
	if err != nil {
		return err
	}
	bar, start := s.progressBar(in, size), time.Now()
	summary, err := cmd.Stream(s.ctx, reader, s.stdout, func(so command.Summary) {
		_ = bar.Set64(int64(float64(read.Load()) * float64(so.Rows) / float64(so.Read)))
		bar.Describe(fmt.Sprintf("%d rows, %s/s", so.Rows, bench.Short(float64(so.Rows)/time.Since(start).Seconds())))
	})
	_ = bar.Finish()
	if stats := s.dev.Stats(); stats.CPUFault > 0 {
		s.notice("%d items ran on the CPU after the GPU failed: %v", stats.CPUFault, stats.LastFault)
	}
	if err == nil && summary.Failed > 0 {
		s.notice("%d of %d rows failed or are not valid", summary.Failed, summary.Rows)
		return errSomeFailed
	}
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar shows on a terminal, unless the rows themselves are typed or printed there.
func (s *session) progressBar(in io.Reader, size int64) *progressbar.ProgressBar {
	visible := isTerminal(s.stderr) && !isTerminal(s.stdout.Writer) && !isTerminal(in)
	return progressbar.NewOptions64(cmp.Or(size, -1), progressbar.OptionSetWriter(s.stderr), progressbar.OptionSetVisibility(visible),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
}

// counter counts the bytes written to it.
type counter struct{ atomic.Int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}
