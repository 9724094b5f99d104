//go:build js

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

// sign is `demo sign --files`.
func (j *job) sign() (outcome, error) {
	files, err := droppedOf(j.ctx, j.request.Get("files"))
	if err != nil {
		return outcome{}, err
	}
	var manifest command.Manifest
	for _, f := range files.sorted() {
		manifest.AddFile(f.path, f)
	}
	summary, err := j.stream(command.Sign, files, bytes.NewReader(manifest.Rows), output{})
	if summary.Failed > 0 {
		return outcome{bad, fmt.Sprintf("%d of %s could not be signed.", summary.Failed, count(summary.Rows, "file"))}, err
	}
	return outcome{good, fmt.Sprintf("Signed %s %s.", count(summary.Rows, "file"), j.place())}, err
}

// verify is `demo verify`. It also names the files that the manifest leaves out, since the user may
// take all that were dropped to be covered.
func (j *job) verify() (outcome, error) {
	files, err := droppedOf(j.ctx, j.request.Get("files"))
	if err != nil {
		return outcome{}, err
	}
	summary, err := j.stream(command.Verify, files, fileOf(j.request.Get("manifest")).open(j.ctx), rowErrors{})
	switch {
	case err != nil:
		return outcome{}, err
	case summary.Rows == 0:
		return outcome{}, errors.New("the manifest has no rows, so nothing was verified")
	}
	unlisted := 0
	for _, f := range files.sorted() {
		if !f.opened {
			unlisted++
			remark(command.Printable(f.path) + ": not in the manifest")
		}
	}
	if summary.Failed > 0 {
		text := fmt.Sprintf("Not valid: %d of %s.", summary.Failed, count(summary.Rows, "signature"))
		if unlisted == len(files.sorted()) {
			text += " The manifest names none of these files. Its paths must be those that were dropped, so try the folder above, or the folder's contents."
		}
		return outcome{bad, text}, nil
	}
	text := fmt.Sprintf("Valid: %s, verified %s.", count(summary.Rows, "signature"), j.place())
	if unlisted > 0 {
		return outcome{doubt, fmt.Sprintf("%s The manifest leaves out %s.", text, count(unlisted, "file"))}, nil
	}
	return outcome{good, text}, nil
}

// stream runs a command on rows, with the request's key and options.
func (j *job) stream(build func(*device.Device, command.Flags) (*command.Command, error), files *dropped, in io.Reader, out io.Writer) (command.Summary, error) {
	cmd, err := j.command(build)
	if err != nil {
		return command.Summary{}, err
	}
	cmd.Files, cmd.Remark, cmd.Hashing = files, remark, showReading()
	reader, err := rows.NewReader(in, false, cmd.Columns)
	if err != nil {
		return command.Summary{}, fmt.Errorf("the manifest: %w", err)
	}
	return cmd.Stream(j.ctx, reader, out, func(soFar command.Summary) {
		progress(float64(soFar.Rows)/float64(soFar.Read), "%s done", count(soFar.Rows, "file"))
	})
}

func (j *job) command(build func(*device.Device, command.Flags) (*command.Command, error)) (cmd *command.Command, err error) {
	var flags command.Flags
	options := json.NewDecoder(strings.NewReader(j.text("options")))
	options.DisallowUnknownFields()
	if err := options.Decode(&flags); err != nil {
		return nil, err
	}
	// With no device chosen this is the command line's default, which has no use for a GPU until there is much work.
	if j.dev, err = device.Open(j.ctx, &device.Options{ID: j.text("device"), Lazy: true}); err != nil {
		return nil, err
	}
	keys, wipe := j.keyReader()
	defer wipe()
	flags.Key, flags.Keys, flags.Manifest = keyPath, keys, j.text("job") == "sign"
	return build(j.dev, flags)
}

// place says where the signatures were computed.
func (j *job) place() string {
	switch stats := j.dev.Stats(); {
	case stats.GPU == 0:
		return "on the CPU"
	case stats.CPUDevice+stats.CPUSmall+stats.CPUCompiling+stats.CPUFault == 0:
		return "on " + j.dev.Info().Name
	}
	return "on the CPU and " + j.dev.Info().Name
}

func remark(text string) { post("remark", object{"text": text}) }

// showReading returns a function that shows how much of the files has been read, but not too often.
func showReading() func(done, known int64) {
	const interval = 100 * time.Millisecond
	shown := clock.Now()
	return func(done, known int64) {
		if clock.Since(shown) >= interval && known > 0 {
			shown = clock.Now()
			progress(float64(done)/float64(known), "Read %d of %d MB", done/1e6, known/1e6)
		}
	}
}

// rowErrors takes whole lines of verify's output, and passes on the errors of rows. A row that
// is too damaged to name its file would otherwise fail in silence.
type rowErrors struct{}

func (rowErrors) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		var answer struct{ Error string }
		if json.Unmarshal(line, &answer) == nil && answer.Error != "" {
			post("output", object{"text": command.Printable(answer.Error) + "\n"})
		}
	}
	return len(lines), nil
}
