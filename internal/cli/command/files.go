package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// FileSystem holds files. Unlike an fs.FS it takes any path that a manifest may have, and its files can seek.
type FileSystem interface {
	Stat(path string) (fs.FileInfo, error)
	Open(path string) (io.ReadSeekCloser, error)
}

type systemFiles struct{}

func (systemFiles) Stat(path string) (fs.FileInfo, error)       { return os.Stat(path) }
func (systemFiles) Open(path string) (io.ReadSeekCloser, error) { return os.Open(path) }

func (c *Command) files() FileSystem { return cmp.Or[FileSystem](c.Files, systemFiles{}) }

// fileBytes counts the bytes of files that a command has read, and of all that it knows of.
type fileBytes struct{ done, known atomic.Int64 }

// readFiles streams the files that a block's items name, one on each core. It fails only if ctx ends.
func (b *block) readFiles(ctx context.Context, c *Command, count *fileBytes) error {
	var items []*item
	for i := range b.items {
		if it := &b.items[i]; it.file != "" && it.err == nil {
			items = append(items, it)
		}
	}
	paths := make([]string, len(items))
	parallel.Each(len(items), grain, func(i int) {
		var size int64
		paths[i], size, items[i].err = findFile(c.files(), items[i].file)
		count.known.Add(size)
	})
	parallel.Each(len(items), 1, func(i int) {
		if it := items[i]; it.err == nil && ctx.Err() == nil {
			it.err = parallel.Catch(func() error { return c.readFile(ctx, it, paths[i], count) })
		}
	})
	return context.Cause(ctx)
}

// findFile returns the path and size of a regular file. If there is none of that very name, it may have
// been written on Windows, or on a system that composes accents otherwise.
func findFile(files FileSystem, name string) (path string, size int64, err error) {
	info, err := files.Stat(name)
	if err == nil {
		return name, info.Size(), refuseIrregular(name, info)
	}
	slashed := strings.ReplaceAll(name, `\`, "/")
	for _, path := range []string{slashed, norm.NFC.String(slashed), norm.NFD.String(slashed)} {
		if other, errOther := files.Stat(path); errOther == nil && errors.Is(err, fs.ErrNotExist) {
			return path, other.Size(), refuseIrregular(path, other)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Op = "open" // as the row's error says
	}
	return "", 0, err
}

// refuseIrregular keeps a row from naming a pipe or a device, whose reading might never end.
func refuseIrregular(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errors.New(path + " is not a regular file")
	}
	return nil
}

func (c *Command) readFile(ctx context.Context, it *item, path string, count *fileBytes) error {
	opened, err := c.files().Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	readings := int64(1)
	if it.scheme == schemeEd25519 && !c.verifies {
		readings = 2
	}
	file := &watchedFile{ReadSeeker: opened, ctx: ctx, advanced: func(n int64) {
		if done := count.done.Add(n / readings); c.Hashing != nil {
			c.Hashing(done, count.known.Load())
		}
	}}
	if it.finished = it.scheme.signsWholeMessages(); it.finished {
		return c.wholeFile(ctx, it, file)
	}
	hasher := it.hash.New()
	_, err = io.Copy(hasher, file)
	it.operands[operandMessage] = hasher.Sum(nil)
	return err
}

// watchedFile ends with a context, and reports the bytes that are read.
type watchedFile struct {
	io.ReadSeeker
	ctx      context.Context
	advanced func(n int64)
}

func (f *watchedFile) Read(p []byte) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	n, err := f.ReadSeeker.Read(p)
	f.advanced(int64(n))
	return n, err
}

// runOnContent makes a call for one item, whose message is a file that must fit in memory.
func (c *Command) runOnContent(ctx context.Context, it *item, file io.Reader) (err error) {
	const largest = 16 << 20
	defer func() { it.operands[operandMessage] = nil }()
	if it.operands[operandMessage], err = io.ReadAll(io.LimitReader(file, largest+1)); err != nil {
		return err
	}
	if len(it.operands[operandMessage]) > largest {
		return fmt.Errorf("--schnorr and --zip215 take files of up to %d MiB", largest>>20)
	}
	var out device.Batch
	if err := device.ItemErr(c.run(ctx, it.shape, []*item{it}, &out), 0); err != nil {
		return err
	}
	it.result = out.Bytes()
	return nil
}

// fileFailure says what is wrong with a file, to follow its name.
func fileFailure(err error) string {
	switch failure, isPath := errors.AsType[*fs.PathError](err); {
	case isInvalid(err):
		return "changed, or signed with another key or other flags"
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	case isPath:
		return failure.Err.Error()
	}
	return Printable(err.Error())
}
