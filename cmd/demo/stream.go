package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// rowCommand is a command on rows, as the flags describe it.
type rowCommand struct {
	build        func(*device.Device, command.Flags) (*command.Command, error)
	flags        command.Flags
	path         string            // of the input; "" or "-" is standard input
	lines        bool              // --lines
	manifest     *command.Manifest // if set, it is the input
	unfitMethods []string          // those that can do none of its rows
	ifNoRows     string            // a notice
}

// stream runs a command on rows. What can be refused without a device is refused first, since
// opening one takes time.
func (s *session) stream(c rowCommand) error {
	if slices.Contains(c.unfitMethods, s.Method) {
		return fmt.Errorf("the method %s cannot do this command; see `demo --help`", s.Method)
	}
	in, size, fileBytes := s.stdin, int64(unknownSize), int64(0)
	if c.manifest != nil {
		in, size, fileBytes = bytes.NewReader(c.manifest.Rows), int64(len(c.manifest.Rows)), c.manifest.Bytes
	} else if c.path != "" && c.path != "-" {
		file, err := os.Open(c.path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a folder, and no file of rows; `sign --files` signs a folder, and `verify` takes its manifest", c.path)
		}
		in, size = file, sizeOf(file)
	}
	if s.holdsPassphrase(in) {
		return errors.New("--passphrase-file is also the input of rows; give each a file of its own")
	}
	if c.lines && c.flags.Key == "" {
		return errors.New("--lines needs --key")
	}
	if err := s.openLazily(); err != nil {
		return err
	}
	c.flags.Keys = s.keyReader()
	cmd, err := c.build(s.dev, c.flags)
	if err != nil {
		return err
	}
	bar := &progress{start: clock.Now(), fileBytes: fileBytes}
	reader, err := rows.NewReader(io.TeeReader(in, bar), c.lines, cmd.Columns)
	if err != nil {
		return err
	}

	bar.ProgressBar = s.progressBar(in, size)
	defer context.AfterFunc(s.ctx, func() { _ = bar.Finish() })() // Stream may be abandoned
	cmd.Hashing = bar.showFiles
	cmd.Remark = func(text string) {
		_ = bar.Clear()
		s.notice("%s", text)
	}
	summary, err := cmd.Stream(s.ctx, reader, s.stdout, func(soFar command.Summary) {
		s.noteNoGPU()
		bar.showRows(soFar)
	})
	_ = bar.Finish()

	switch stats := s.dev.Stats(); {
	case stats.CPUFault > 0:
		s.notice("%d items ran on the CPU after the GPU failed: %v", stats.CPUFault, stats.LastFault)
	case err == nil && errors.Is(stats.LastFault, device.ErrLost):
		s.notice("no row was lost, though %v", stats.LastFault)
	}
	switch {
	case err == nil && summary.Failed > 0:
		s.notice("%d of %d rows failed or are not valid", summary.Failed, summary.Rows)
		return errSomeFailed
	case err == nil && summary.Rows == 0 && c.ifNoRows != "":
		s.notice("%s", c.ifNoRows)
	}
	return err
}
