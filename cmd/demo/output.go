package main

import (
	"bytes"
	"io"
	"math"
	"os"
	"sync"
)

// pipeBuf is PIPE_BUF on Linux: a pipe takes a write of up to this size whole or not at all.
const pipeBuf = 4096

// output is standard output. It passes on whole lines only, so that the process can exit between
// any two of its writes. It remembers the first that failed, so that no output is lost unnoticed.
type output struct {
	out      io.Writer
	maxWrite int          // unless a single line is longer
	writing  sync.RWMutex // read-locked during each write, so that Lock waits for that one and bars the next
	partial  []byte       // the start of a line whose end has not come yet
	err      error
}

func newOutput(out io.Writer) *output {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() { // no reader can hold it up
			return &output{out: out, maxWrite: math.MaxInt}
		}
	}
	return &output{out: out, maxWrite: pipeBuf}
}

func (o *output) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0 && o.err == nil; {
		end := bytes.IndexByte(rest, '\n') + 1
		switch {
		case end == 0:
			end = len(rest)
			o.partial = append(o.partial, rest...)
		case len(o.partial) > 0:
			o.partial = append(o.partial, rest[:end]...)
			o.flush()
		default:
			end = max(end, bytes.LastIndexByte(rest[:min(len(rest), o.maxWrite)], '\n')+1)
			o.send(rest[:end])
		}
		rest = rest[end:]
	}
	if o.err != nil {
		return 0, o.err
	}
	return len(p), nil
}

// flush writes what Write has held back.
func (o *output) flush() {
	if len(o.partial) > 0 && o.err == nil {
		o.send(o.partial)
	}
	o.partial = o.partial[:0]
}

func (o *output) send(lines []byte) {
	o.writing.RLock()
	defer o.writing.RUnlock()
	_, o.err = o.out.Write(lines)
}
