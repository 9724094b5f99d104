package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/host/clock"
)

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

// progress is a bar of the input's rows, or, once they name files, of those files' bytes.
type progress struct {
	*progressbar.ProgressBar
	start     clock.Instant
	inputRead atomic.Int64

	mu        sync.Mutex
	fileBytes int64 // of all files that are known
}

// Write counts the input.
func (p *progress) Write(data []byte) (int, error) {
	p.inputRead.Add(int64(len(data)))
	return len(data), nil
}

func (p *progress) showRows(soFar command.Summary) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fileBytes > 0 {
		return
	}
	// Reading runs ahead, so the bar counts only the share of it that has been answered.
	answered := float64(soFar.Rows) / float64(soFar.Read)
	_ = p.Set64(int64(answered * float64(p.inputRead.Load())))
	if elapsed := clock.Since(p.start); elapsed > 0 { // a coarse clock may give zero
		p.Describe(fmt.Sprintf("%d rows, %s/s", soFar.Rows, bench.Short(float64(soFar.Rows)/elapsed.Seconds())))
	}
}

func (p *progress) showFiles(done, known int64) {
	if !p.mu.TryLock() { // no core waits for another to draw
		return
	}
	defer p.mu.Unlock()
	// A bar that is full takes no more, and later rows may name more files.
	if p.fileBytes = max(p.fileBytes, known, done); p.GetMax64() != p.fileBytes+1 {
		p.ChangeMax64(p.fileBytes + 1)
		p.Describe(fmt.Sprintf("%sB of files", bench.Short(float64(p.fileBytes))))
	}
	_ = p.Set64(done)
}
