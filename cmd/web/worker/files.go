//go:build js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// dropped is the files that the user has given the page, by their paths. It is a command.FileSystem.
type dropped struct {
	ctx   context.Context
	files map[string]*file
}

// droppedOf takes an array of {path, file}.
func droppedOf(ctx context.Context, list js.Value) (*dropped, error) {
	d := &dropped{ctx: ctx, files: map[string]*file{}}
	for i := range list.Length() {
		f := fileOf(list.Index(i))
		if d.files[f.path] != nil {
			return nil, fmt.Errorf("two files are named %q, and a manifest could not tell them apart; give their folders", f.path)
		}
		d.files[f.path] = f
	}
	return d, nil
}

// sorted returns the files in the order in which the command line walks their folders.
func (d *dropped) sorted() []*file {
	return slices.SortedFunc(maps.Values(d.files), func(a, b *file) int {
		return slices.Compare(strings.Split(a.path, "/"), strings.Split(b.path, "/"))
	})
}

func (d *dropped) find(name string) (*file, error) {
	if f := d.files[path.Clean(name)]; f != nil {
		return f, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (d *dropped) Stat(name string) (fs.FileInfo, error) { return d.find(name) }

func (d *dropped) Open(name string) (io.ReadSeekCloser, error) {
	f, err := d.find(name)
	if err != nil {
		return nil, err
	}
	f.opened = true
	return f.open(d.ctx), nil
}

// file is a browser's File, and its own fs.FileInfo.
type file struct {
	path   string
	blob   js.Value
	size   int64
	opened bool
}

func fileOf(entry js.Value) *file {
	blob := entry.Get("file")
	return &file{path: entry.Get("path").String(), blob: blob, size: int64(blob.Get("size").Float())}
}

func (f *file) Name() string     { return path.Base(f.path) }
func (f *file) Size() int64      { return f.size }
func (*file) Mode() fs.FileMode  { return 0o444 }
func (*file) ModTime() time.Time { return time.Time{} }
func (*file) IsDir() bool        { return false }
func (*file) Sys() any           { return nil }

// windowSize is the most that is fetched from the browser at once. Each fetch is a trip to another process.
const windowSize = 4 << 20

// reader reads a file through a window, and leaves no copy of it: the file may be a key.
type reader struct {
	ctx            context.Context
	file           *file
	window, unread []byte
	fetched        int64 // where the window ends in the file
}

func (f *file) open(ctx context.Context) *reader {
	return &reader{ctx: ctx, file: f, window: make([]byte, min(f.size, windowSize))}
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.fetch(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *reader) fetch() error {
	if r.fetched == r.file.size {
		return io.EOF
	}
	length := min(r.file.size-r.fetched, windowSize)
	bytes, err := browser.Await(r.ctx, r.file.blob.Call("slice", r.fetched, r.fetched+length), "arrayBuffer")
	if err == nil && browser.Move(r.window, bytes) != int(length) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return &fs.PathError{Op: "read", Path: r.file.path, Err: fmt.Errorf("the browser cannot read it; choose it again if it has changed (%w)", err)}
	}
	r.unread, r.fetched = r.window[:length], r.fetched+length
	return nil
}

func (r *reader) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekStart {
		return 0, errors.New("a dropped file can only be read again from its start")
	}
	r.unread, r.fetched = nil, 0
	return 0, nil
}

func (r *reader) Close() error {
	clear(r.window)
	return nil
}
