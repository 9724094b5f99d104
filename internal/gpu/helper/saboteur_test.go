package helper_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/helper"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
)

// The helper's side of the tests. A helper whose LibraryPath is a folder looks there for mishaps.

func TestMain(m *testing.M) {
	_ = os.Unsetenv("PKGPU_TEST_ISOLATE") // or package testenv would serve in the helpers
	if os.Getenv(quitVariable) != "" {
		os.Exit(0)
	}
	helper.Allow(openSabotaged)
	if folder := os.Getenv(parentVariable); folder != "" {
		beAParent(folder)
	}
	os.Exit(m.Run())
}

// mishap is what befalls a helper at a call of its adapter. Each file of one strikes once.
type mishap struct {
	Kind, Stage string
	After       int // calls that pass first
}

const (
	aborts  = "aborts"
	killed  = "is killed"
	freezes = "freezes"
	sticks  = "sticks in the driver"
	reports = "reports a loss"
	// Metal's way, after a reset.
	idles = "runs nothing"
)

const lastWords = "panicked: Parent device is lost"

type saboteur struct {
	gpu.Device
	folder string
	alive  *flock.Flock
	mu     sync.Mutex
	passed int
	after  string // the kind of a mishap that has struck, and that the process has survived
}

func openSabotaged(choice native.Choice) (gpu.Device, gpu.Info, error) {
	if info, err := os.Stat(choice.LibraryPath); err != nil || !info.IsDir() {
		return choice.Open()
	}
	s := &saboteur{folder: choice.LibraryPath}
	s.alive = flock.New(filepath.Join(s.folder, strconv.Itoa(os.Getpid())+".pid"))
	if err := s.alive.Lock(); err != nil {
		return nil, gpu.Info{}, err
	}
	if s.reach("open") == reports {
		return nil, gpu.Info{}, gpu.ErrLost
	}
	choice.LibraryPath = ""
	dev, info, err := choice.Open()
	s.Device = dev
	return s, info, err
}

// reach lets a mishap strike at a stage, and returns the kind of any that has.
func (s *saboteur) reach(stage string) (kind string) {
	switch kind = s.due(stage); kind {
	case aborts:
		fmt.Fprintln(os.Stderr, lastWords)
		abortThisProcess()
	case killed:
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
	case freezes:
		freezeThisProcess()
	case sticks:
	default:
		return kind
	}
	time.Sleep(time.Hour)
	return kind
}

func (s *saboteur) due(stage string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	files, _ := filepath.Glob(filepath.Join(s.folder, "*.mishap"))
	if len(files) == 0 || s.after != "" {
		return s.after
	}
	var m mishap
	if text, _ := os.ReadFile(files[0]); json.Unmarshal(text, &m) != nil || m.Stage != stage {
		return ""
	}
	if s.passed++; s.passed <= m.After {
		return ""
	}
	_ = os.Remove(files[0])
	s.after = m.Kind
	return m.Kind
}

func (s *saboteur) Compile(source string) (gpu.Pipeline, error) {
	if s.reach("compile") == reports {
		return 0, gpu.ErrLost
	}
	return s.Device.Compile(source)
}

func (s *saboteur) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	s.reach("allocate")
	return s.Device.NewBuffer(usage, size)
}

func (s *saboteur) Map(b gpu.Buffer, size int) *gpu.Future {
	s.reach("map")
	return s.Device.Map(b, size)
}

func (s *saboteur) Unmap(b gpu.Buffer, written int) {
	s.reach(map[bool]string{true: "upload", false: "download"}[written > 0])
	s.Device.Unmap(b, written)
}

func (s *saboteur) Submit(commands []gpu.Command) (*gpu.Future, error) {
	if s.reach("submit") == idles {
		commands = nil
	}
	return s.Device.Submit(commands)
}

func (s *saboteur) Poll() error {
	if s.reach("run") == reports {
		return gpu.ErrLost
	}
	return s.Device.Poll()
}

func (s *saboteur) Bytes(b gpu.Buffer) ([]byte, error) {
	s.reach("copy")
	return s.Device.Bytes(b)
}

func (s *saboteur) Close() {
	s.reach("close")
	s.Device.Close()
}
